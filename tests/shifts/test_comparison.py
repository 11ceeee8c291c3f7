"""Against sums worked out by hand from `quarrel`."""

import pytest

from stoveops.control.models import AdviceRecord
from stoveops.plant.readings import SIGNAL_BITS
from stoveops.shifts import catch_up as summaries
from stoveops.shifts.agreement import Followed, Outcome, Wish
from stoveops.shifts.catch_up import catch_up, needed_from_ms
from stoveops.shifts.comparison import Comparison
from stoveops.shifts.models import Bookmark, PairSummary
from tests.support.worked import advise, at, quarrel


def compared(battery, period, pair=("expert", "rl")):
    return Comparison(battery, list(battery.stoves.all()), *pair, period)


def test_agreement_and_what_the_dome_did_next(battery):
    advise(battery, range(at(0), at(3)), quarrel)
    found = compared(battery, range(at(0), at(2)))
    total = found.total
    assert total.both.sum() == 7200
    assert (total.agreement, total.both_hold, total.always_hold) == (56 / 60, 50 / 60, 50 / 60)
    assert (total.agreement_on_moves, total.opposed) == (6 / 10, 2 / 60)
    assert Outcome(*total.outcomes[Followed.FIRST, Wish.MORE]) == (2, 240, 2, 0, 10, 50)
    assert total.outcomes[Followed.NEITHER, Wish.HOLD] == pytest.approx([2, 240, 2, -2, -2, 2])
    assert found.by_pair["rl", "cbr"].agreement == 52 / 60
    assert found.by_pair["expert", "optimizer"].agreement is None, "no advice is not agreement"

    swapped = compared(battery, range(at(0), at(2)), ("rl", "expert"))
    assert swapped.total.always_hold == 52 / 60
    newest = swapped.episodes(Followed.SECOND, 0, 1)[0]
    assert newest[:8] == (at(1, 10), 120, Wish.HOLD, Wish.MORE, False, 1, 0, 5)


def test_the_dome_is_not_followed_across_a_gap_or_while_it_is_distrusted(battery):
    advise(battery, range(at(0), at(0, 13)), quarrel)
    distrusted = {"suspect": SIGNAL_BITS["dome_temp"]}
    advise(battery, range(at(1), at(1, 20)), lambda minute: quarrel(minute) | distrusted)
    total = compared(battery, range(at(0), at(2))).total
    sums = Outcome(*total.outcomes[Followed.FIRST, Wish.MORE])
    assert (sums.episodes, sums.measured, sums.dome_next) == (2, 0, 0)
    assert total.both.sum() == 33 * 60 - 2 * 27, "a run's last tick lasts one sample time"


def test_a_flicker_is_no_episode_and_a_short_pause_does_not_end_one(battery):
    def tick(minute):
        return {"expert": int(minute == 0.5 or 2 <= minute < 3 or 3.25 <= minute < 4), "rl": 0}

    advise(battery, range(at(0), at(0, 5)), tick, step_ms=3_000)
    found = compared(battery, range(at(0), at(1)))
    assert [episode[:2] for episode in found.episodes(None, 0, 9)] == [(at(0, 2), 120)]
    assert found.total.agreement == (300 - 3 - 60 - 45) / 300


def test_summaries_say_what_the_raw_log_does_over_any_range(battery, monkeypatch):
    advise(battery, range(at(21), at(27, 30)), quarrel)
    advise(battery, range(at(23), at(24, 30)), quarrel, "S2")
    ranges = [(-300, 300), (0, 48), (21.5, 27.4), (22.1, 22.6), (23, 25), (23.9, 24.25)]

    def findings():
        for first, end in ranges:
            found = compared(battery, range(at(first), at(end)))
            pages = [it for skip in (0, 7, 14) for it in found.episodes(None, skip, 7)]
            assert len(pages) == len(set(pages)) == found.total.episodes()
            yield found.total.flat.round(2).tolist(), pages

    assert compared(battery, range(at(0), at(48))).incomplete
    with monkeypatch.context() as patch:
        patch.setattr(summaries, "RAW_REACH_MS", at(0))
        raw = list(findings())
    catch_up(battery)
    assert not compared(battery, range(at(0), at(48))).incomplete
    assert list(findings()) == raw

    Bookmark.objects.update(until_ms=at(23))  # as if a second worker did those hours again
    catch_up(battery)
    AdviceRecord.objects.filter(time_ms__lt=at(26)).delete()
    assert next(findings()) == raw[0]


def test_raw_rows_are_needed_until_they_are_summarised(battery, django_assert_num_queries):
    advise(battery, range(at(0), at(2, 5)), quarrel)
    stove = battery.stoves_by_name["S1"]
    assert needed_from_ms(stove) == at(0, -10)
    catch_up(battery)
    assert needed_from_ms(stove) == at(1, -10), "the dome after the second hour is not yet known"
    assert PairSummary.objects.filter(hours=1).count() == 6
    with django_assert_num_queries(1):
        catch_up(battery)
