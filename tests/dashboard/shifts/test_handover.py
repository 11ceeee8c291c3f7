import re
from html import unescape

import pytest
from django.contrib.auth.models import User

from stoveops.access.models import Grant
from stoveops.alarms import handling, journal
from stoveops.alarms.catalogue import Kind, Point
from stoveops.alarms.life_cycle import Change
from stoveops.audit.models import AuditEntry
from stoveops.control import decisions, modes
from stoveops.control.intake import receive
from stoveops.control.loop.orders import Mode
from stoveops.control.models import Recommendation
from stoveops.plant.sites import save_site
from stoveops.process.advice import Valves, say
from stoveops.process.samples import from_ms
from stoveops.shifts.models import LogEntry
from tests.support.shift import site_named, stretch, upset
from tests.support.worked import at, words

LOG = "/batteries/test/handover/"
EARLY = "?day=2026-03-14&shift=1"


@pytest.fixture
def write(client, battery, operator):
    client.force_login(operator)

    def write(text, query="", **fields):
        return client.post(LOG + query, {"text": text, "token": "form", **fields})

    return write


@pytest.mark.parametrize("path", ["/handover/", "/reports/", "/comparison/", "/queue/"])
def test_every_role_has_the_page_on_a_new_site(client, path, operator, supervisor, engineer):
    assert client.get(path).status_code == 302
    client.force_login(operator)
    assert "load_site" in words(client.get(path))
    save_site(site_named("test"), "tests")
    for user in (operator, supervisor, engineer):
        client.force_login(user)
        assert "Test furnace" in words(client.get(path))


def test_a_viewer_reads_one_battery_and_writes_nothing(client, write, battery):
    write("Burner 2 hums")
    save_site(site_named("other"), "tests")
    viewer = User.objects.create_user("viewer")
    Grant.objects.create(user=viewer, role="viewer", battery=battery)
    client.force_login(viewer)
    page, note = words(client.get("/handover/")), LogEntry.objects.get()
    assert "Burner 2 hums" in page and "Add note" not in page
    for path in ("", "sign/", f"{note.pk}/"):
        assert client.post(LOG + path, {"text": "No", "token": "form"}).status_code == 403
    for path in ("handover/", "reports/", "reports/export/", "comparison/"):
        assert client.get(f"/batteries/other/{path}").status_code == 404
    assert 'id="queue-other"' not in client.get("/queue/").text


def test_a_note_is_stored_once_stays_text_and_is_audited(client, write):
    text = "<b>热风炉</b> & co"
    assert [write(text, stove="S2").status_code for _ in range(2)] == [302, 302]
    assert LogEntry.objects.get().text == text
    assert "&lt;b&gt;热风炉&lt;/b&gt; &amp; co" in client.get(LOG).text
    assert AuditEntry.objects.get(action="shift_log").stove == "S2"


def test_a_refused_note_says_why_and_keeps_its_text(write):
    assert "at most 5000 characters" in (page := words(write("long " * 1001), 400))
    assert page.count("long") >= 1001
    assert "required" in words(write(" "), 400)
    assert "valid choice" in words(write("Hot", stove="S9"), 400)
    assert "has not begun" in words(write("Hot", "?day=2026-03-15"), 400)
    assert not LogEntry.objects.exists()


def test_a_late_note_is_filed_in_its_shift_and_a_standing_one_shows_until_closed(
    client, write, clock
):
    write("Keep S1 lean", standing="on")
    clock.ms = at(14)
    write("Forgot this", EARLY)
    present = words(client.get(LOG))
    assert "Keep S1 lean" in present and "Forgot this" not in present
    assert "Late entry Correct… Forgot this" in words(client.get(LOG + EARLY))
    client.post(f"{LOG}{LogEntry.objects.first().pk}/close/")
    clock.ms = at(22)
    assert "Keep S1 lean" not in words(client.get(LOG))


def test_a_page_left_open_moves_on_to_each_shift_unless_it_names_one(client, write, clock):
    present, named = (
        unescape(re.search(r'data-refresh="([^"]*)"', client.get(path).text)[1])
        for path in ("/handover/", LOG + EARLY)
    )
    clock.ms = at(12 + 26)
    assert words(client.get(present)).startswith("Handover 2026-03-15 · Late")
    assert words(client.get(named)).startswith("Handover 2026-03-14 · Early")


def test_a_correction_keeps_the_old_text_and_both_are_found(client, write, supervisor, engineer):
    write("Valve on S1 sticks")
    address, corrected = f"{LOG}{LogEntry.objects.get().pk}/", {"text": "Damper", "token": "form"}
    for user, status in ((engineer, 403), (supervisor, 302)):
        client.force_login(user)
        assert client.post(address, corrected).status_code == status
    assert "<del>Valve on S1 sticks</del>" in client.get(LOG).text
    for asked, found in (("damper", True), ("VALVE operator", True), ("%", False)):
        assert ("Damper" in words(client.get(f"{LOG}search/", {"words": asked}))) is found


def test_a_shift_is_signed_over_by_one_person_and_taken_by_another(
    client, write, clock, supervisor, engineer
):
    clock.ms = at(13, 2)  # the form was opened before the change of shift
    client.post(f"{LOG}sign/{EARLY}", {"text": "All quiet"})
    assert "already handed" in words(client.post(f"{LOG}sign/{EARLY}", {"text": "More"}), 400)
    take = f"{LOG}{LogEntry.objects.get().pk}/take/"
    assert "under their own name" in words(client.post(take, follow=True))
    client.force_login(supervisor)
    assert "All quiet Taken over by supervisor" in words(client.post(take, follow=True))
    client.force_login(engineer)
    assert "supervisor has already taken" in words(client.post(take, follow=True))


def test_the_summary_tells_of_modes_and_overrides(client, battery, supervisor, clock):
    receive(battery, upset(from_ms(clock.ms)))
    asked = Recommendation.objects.get(stove__name="S1", status="standing")
    decisions.override(asked, supervisor, Valves(54.0, None), "Smoke at the stack")
    modes.set_mode(battery.stoves_by_name["S2"], Mode.SHADOW, supervisor)
    clock.ms = at(12, 3)
    receive(battery, stretch(from_ms(clock.ms), 180))
    client.force_login(supervisor)
    for path in (LOG, "/reports/"):
        page = words(client.get(path))
        assert "Advisory 10 min Shadow 3 min" in page
        assert "13:00 S2 supervisor Set the mode to shadow." in page
        assert "Gas valve 54.0 % supervisor Smoke at the stack" in page
        assert "Overrides 1" in page


def test_a_fast_simulation_files_a_change_of_mode_by_its_own_clock(client, supervisor):
    battery = save_site(site_named("test") + '[link]\nprotocol = "simulated"\n', "tests")
    receive(battery, stretch(from_ms(at(15)), 6))
    modes.set_mode(battery.stoves_by_name["S2"], Mode.OFF, supervisor)
    client.force_login(supervisor)
    assert "16:00 S2 supervisor Set the mode to off." in words(client.get(LOG))
    assert "Set the mode" not in words(client.get(LOG + EARLY))


def test_shelved_alarms_and_bad_instruments_show_in_every_shift_that_they_last(
    client, battery, supervisor, clock
):
    alarm = journal.locked(battery, Point(Kind.SENSOR, "S1", "gas_flow"))
    journal.apply(alarm, Change.RAISED, [say("It reads nothing.")])
    handling.shelve(alarm, 600, "Fitter called", supervisor)
    clock.ms = at(22)
    journal.apply(alarm, Change.CLEARED)
    handling.unshelve(alarm, supervisor)
    clock.ms = at(30)
    client.force_login(supervisor)
    for query, ending in ((EARLY, "Past the end"), ("?day=2026-03-14&shift=3", "23:00")):
        page = words(client.get(LOG + query))
        assert "Fitter called" in page and "It reads nothing." in page
        assert page.count(f"13:00 {ending} S1") == 2
    assert "Fitter called" not in (page := words(client.get(LOG)))
    assert "Bad instruments None" in page
