import msgspec
import pytest

from dashboard.room.panel import StovePanel
from dashboard.supervision.poll import poll_of
from stoveops.access.models import Grant
from stoveops.control.commands import link_panel
from stoveops.control.desk import Desk
from stoveops.control.intake import receive
from stoveops.control.models import Recommendation
from stoveops.plant.sites import save_site
from stoveops.process.advice import HOLD, Advice, Phrase, Valves, say
from stoveops.process.samples import from_ms
from tests.support.shift import site_named, upset
from tests.support.worked import Clock, at, words


@pytest.fixture
def clock(monkeypatch):
    return Clock(monkeypatch, at(12))


def recommend(battery, clock):
    receive(battery, upset(from_ms(clock.ms)))
    return Recommendation.objects.get(stove__battery=battery, stove__name="S1", status="standing")


def test_all_batteries_wait_in_one_queue_with_buttons_only_where_one_supervises(
    client, battery, operator, clock
):
    own, other = recommend(battery, clock), recommend(save_site(site_named("b"), "tests"), clock)
    Grant.objects.create(user=operator, role="supervisor", battery=battery)
    client.force_login(operator)
    standing = Recommendation.objects.filter(status="standing").count()
    clock.ms += 5_000
    response = client.get("/queue/")
    page = words(response)
    assert page.count("Recommended by Expert 115 s left") == standing
    assert str(msgspec.convert(own.reason, Phrase)) in page
    assert f"/{own.pk}/approve/" in response.text and f"/{other.pk}/approve/" not in response.text

    clock.ms += 10_000
    stale = words(client.get("/queue/"))
    assert "Recommended by" not in stale and "Less gas" not in stale


def test_the_verdict_counts_only_the_other_controllers_that_can_advise(battery, clock):
    recommend(battery, clock)  # of less gas
    desk = Desk.load(battery.pk)
    panel = StovePanel(desk, "S1", link_panel(battery))
    advice = panel.finding.outcome.advice
    less, more = (Advice(Valves(gas, None), say("Why")) for gas in (54, 56))
    hold, unable = Advice(HOLD, say("Why")), Advice(HOLD, say("Why"), able=False)
    for rl, cbr, verdict in (
        (unable, unable, ("normal", "No second opinion")),
        (less, unable, ("normal", "Others that agree: 1 of 1.")),
        (less, hold, ("normal", "Others that agree: 1 of 2.")),
        (less, more, ("normal", "Others that agree: 1 of 2. Opposed: 1.")),
        (hold, more, ("warning", "Others that agree: 0 of 2. Opposed: 1.")),
    ):
        advice.update(rl=rl, cbr=cbr, optimizer=unable)
        found = poll_of(panel).verdict
        assert (found.tone.name.lower(), found.title) == verdict
