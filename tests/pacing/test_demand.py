import pytest
from django.utils.html import strip_tags

from stoveops.audit.models import AuditEntry
from stoveops.control.summaries import summarise
from stoveops.control.wishes import Wishes
from stoveops.pacing import demand
from stoveops.pacing.models import DemandChange
from stoveops.plant.models import Cycle
from stoveops.plant.set_points import SetPoints
from stoveops.process.pacing import USUAL_DEMAND, Demand
from stoveops.process.soundness import FROZEN_SECONDS

PAGE = "/pacing/test/"


@pytest.fixture
def ask(works, client, supervisor):
    client.force_login(supervisor)

    def ask(form, status=200, **values):
        seen = DemandChange.objects.values_list("pk", flat=True).last() or 0
        response = client.post(f"{PAGE}{form}/", {"seen": seen} | values, follow=True)
        assert response.status_code == status
        return " ".join(strip_tags(response.text).split())

    return ask


def test_a_set_point_is_in_force_only_once_it_is_confirmed(works, ask, client):
    page = ask("set-point", set_point="1150")
    assert "The set point goes from 1180 to 1150 °C." in page
    assert "It is not known whether it can be met." in page, "this battery has no heat model"
    assert works.desk.loop.set_point == 1180

    ask("set-point", set_point="1150", confirm="", reason="<b>wet coke</b>")
    assert works.desk.loop.set_point == 1150
    assert "&lt;b&gt;wet coke" in client.get(PAGE).text
    entry = AuditEntry.objects.get(action="demand")
    assert (entry.user, entry.detail["after"]["set_point"]) == ("supervisor", 1150)
    set_points, now_ms = SetPoints(works.battery), works.battery.latest_ms
    assert (set_points.at(now_ms - 1), set_points.at(now_ms)) == (1180, 1150)


def test_an_allowance_lapses_by_itself_and_leaves_the_rest(works, ask):
    ask("service", out="S2", pacing="on", confirm="")
    assert "until 2026-03-14 09:19" in ask("allowance", flow="30000", hours="0.25", confirm="")
    assert works.desk.loop.demand == Demand(None, 30_000, ("S2",))
    works.feed(15)
    assert works.desk.loop.demand == Demand(None, None, ("S2",))


def test_what_makes_no_sense_is_refused_with_its_cause(works, ask):
    for form, values, cause in [
        ("set-point", {"set_point": "118"}, "greater than or equal to 780"),
        ("set-point", {"set_point": "1500"}, "less than or equal to 1350"),
        ("set-point", {"set_point": "nan"}, "Enter a number"),
        ("set-point", {"set_point": "1180"}, "in force already"),
        ("allowance", {"flow": "30", "hours": "4"}, "greater than or equal to 1000"),
        ("service", {"out": ["S1", "S2", "S3"]}, "At least one stove must stay"),
        ("service", {"out": "S9"}, "not one of the available choices"),
    ]:
        assert cause in ask(form, status=400, confirm="", **values)
    assert works.desk.loop.demand == USUAL_DEMAND


def test_a_change_does_not_overwrite_one_that_the_supervisor_has_not_seen(works, ask):
    ask("set-point", set_point="1150", confirm="")
    assert "changed the demand meanwhile" in ask("set-point", set_point="1200", confirm="", seen=0)
    assert works.desk.loop.set_point == 1150


def test_others_only_read(works, client, operator):
    client.force_login(operator)
    assert "Check the change" not in client.get(PAGE).text
    change = {"seen": 0, "set_point": 1150, "confirm": ""}
    assert client.post(f"{PAGE}set-point/", change).status_code == 403


@pytest.mark.parametrize(("set_point", "failed"), [(1100, []), (1150, ["blast_temp"])])
def test_a_blast_held_exactly_at_a_supervisors_set_point_is_not_taken_for_frozen(
    works, supervisor, monkeypatch, set_point, failed
):
    monkeypatch.setitem(FROZEN_SECONDS, "blast_temp", 300)  # these blows are short
    demand.order(works.battery, supervisor, Wishes(set_point=set_point), seen=0)
    works.held = {"blast_temp": 1100.0}
    works.feed(48)
    summarise(works.battery)
    assert Cycle.objects.filter(finished=True).last().failed == failed
