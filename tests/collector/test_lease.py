import pytest

from stoveops.collector.lease import Leases
from stoveops.collector.ledger import LeaseLostError, Ledger, Look
from stoveops.collector.seat import NOTE_NAME, Note, Seat
from stoveops.plant.sites import save_site
from tests.links.sites import WRITABLE, site_text
from tests.support.plc import Clock


@pytest.fixture
def linked(db):
    return save_site(site_text(WRITABLE), "tests")


def test_a_battery_without_a_link_is_nobodys(battery):
    assert Leases(6).renew() == {}


def test_a_standby_takes_over_only_after_a_whole_silent_lease(linked):
    clock = Clock()
    first, second = Leases(6, clock), Leases(6, clock)
    for clock.now in range(0, 50, 5):
        assert (list(first.renew()), second.renew()) == ([linked.pk], {})
    clock.now += 5.9
    assert second.renew() == {}
    clock.now += 0.1
    assert (list(second.renew()), first.renew()) == ([linked.pk], {})

    overtaken = Ledger(linked, first.holder)
    with pytest.raises(LeaseLostError):
        overtaken.claim(Look({}, {}, {}, [], []))
    with pytest.raises(LeaseLostError):
        overtaken.store(None, None, 0)


def test_a_released_lease_is_taken_at_once(linked):
    first, second = Leases(6), Leases(6)
    first.renew()
    first.release()
    assert list(second.renew()) == [linked.pk]


def test_the_next_collector_in_a_home_succeeds_a_dead_one_at_once(linked, tmp_path):
    first, second = Leases(6), Leases(6)
    seat, next_seat = Seat(tmp_path), Seat(tmp_path)
    held = first.renew(seat.take().holder)
    seat.write(first.holder, held)

    assert next_seat.take() == Note()
    next_seat.write(second.holder, second.renew(next_seat.take().holder))
    seat.leave()  # as the system does for a killed process, whose leases stay
    assert next_seat.take().batteries[linked.pk].site == linked.site
    assert (list(second.renew(next_seat.take().holder)), first.renew()) == ([linked.pk], {})


@pytest.mark.parametrize("content", [b"", b"\xff\xfe", b'{"links": [1]}'])
def test_a_damaged_note_is_no_note(tmp_path, content):
    (tmp_path / NOTE_NAME).write_bytes(content)
    assert Seat(tmp_path).take() == Note()
