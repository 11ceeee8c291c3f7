import pytest

from casebase.models import BlastCase, Forecast, KeptOutCycle, Status, Subject
from casebase.publishing import Change, Patch, publish
from casebase.service import current_forecasts, update_forecasts
from stoveops.plant.ingest import store_samples
from tests.casebase.plants import LEARNED_FROM, play, recording, seeded_battery

pytestmark = pytest.mark.django_db
MINUTE = 60_000


@pytest.fixture
def blow():
    return recording().cases[LEARNED_FROM + 6]


def test_a_blow_is_forecast_during_its_burn_at_its_start_and_as_it_goes(blow):
    battery, start = seeded_battery(), blow.start_ms
    kinds, since = [], start - 170 * MINUTE
    for minute in (-30, 0, 21):
        play(battery, since, since := start + minute * MINUTE)
        kinds.append(current_forecasts(battery)[blow.stove]["kind"])
    assert kinds == ["provisional", "start", "update"]
    shown = current_forecasts(battery)[blow.stove]
    assert shown["start_ms"] == start
    assert shown["blast_temp"][:20] == blow.blast_curve[:20]
    assert shown["warnings"] == []

    play(battery, since, start + 70 * MINUTE)
    scored = Forecast.objects.filter(stove__name=blow.stove, start_ms=start, pending=False)
    errors = dict(scored.values_list("kind", "error"))
    assert errors.keys() == set(kinds)
    assert errors["start"] < 5
    assert errors["provisional"] < 15
    at_start = scored.get(kind="start")
    assert at_start.measured == blow.alone()
    assert at_start.published_error > 0
    cited = BlastCase.objects.get(pk=at_start.said.citations[0].case_id)
    assert cited.uses >= 1
    assert cited.error_sum >= errors["start"]


def test_a_stretch_posted_at_once_is_forecast_without_seeing_the_answer(blow):
    battery = seeded_battery()
    play(battery, blow.start_ms - 170 * MINUTE, blow.start_ms + 70 * MINUTE)
    made = Forecast.objects.get(stove__name=blow.stove, kind="start", start_ms=blow.start_ms)
    assert len(made.asked.blast_curve) == 1
    assert 0 < made.error < 5


def test_repeating_the_update_changes_nothing(blow):
    battery = seeded_battery()
    play(battery, blow.start_ms - 170 * MINUTE, blow.start_ms + 70 * MINUTE)
    before = [list(model.objects.values()) for model in (Forecast, BlastCase, KeptOutCycle)]
    update_forecasts(battery, battery.latest_ms)
    assert [list(model.objects.values()) for model in (Forecast, BlastCase, KeptOutCycle)] == before


def test_a_finished_cycle_becomes_a_candidate_that_no_forecast_uses(blow):
    battery = seeded_battery()
    play(battery, blow.start_ms - 170 * MINUTE, blow.start_ms + 70 * MINUTE)
    learned = BlastCase.objects.get(start_ms=blow.start_ms)
    assert (learned.status, learned.origin) == (Status.CANDIDATE, "learned")
    assert learned.cycle.blast_start_ms == blow.start_ms
    assert Forecast.objects.first().said.case_count == LEARNED_FROM


def test_a_cycle_with_a_gap_is_kept_out_until_late_readings_mend_it(blow):
    battery, start = seeded_battery(), blow.start_ms
    play(battery, start - 170 * MINUTE, start - 40 * MINUTE)
    play(battery, start - 20 * MINUTE, start + 70 * MINUTE)
    assert "gap" in KeptOutCycle.objects.get(cycle__blast_start_ms=start).reason

    store_samples(battery, recording().samples_between(start - 40 * MINUTE, start - 20 * MINUTE))
    update_forecasts(battery, battery.latest_ms)
    assert BlastCase.objects.filter(start_ms=start).exists()
    assert not KeptOutCycle.objects.filter(cycle__blast_start_ms=start).exists()


def test_the_next_forecast_uses_a_published_edit(blow):
    battery, start = seeded_battery(), blow.start_ms
    play(battery, start - 170 * MINUTE, start - MINUTE)
    hotter = [
        Patch(
            Subject.BLAST,
            c.pk,
            {"curves": {"blast_curve": [t + 50 for t in c.curves["blast_curve"]]}},
        )
        for c in BlastCase.objects.filter(status=Status.APPROVED)
    ]
    publish(Change(battery, "Fifty hotter", hotter), "tests")
    play(battery, start - MINUTE, start)
    curve = current_forecasts(battery)[blow.stove]["blast_temp"]
    assert curve[10] == pytest.approx(blow.blast_curve[10] + 50, abs=5)


def test_unreviewed_cases_give_no_forecast(blow):
    battery = seeded_battery(approve=False)
    play(battery, blow.start_ms - 170 * MINUTE, blow.start_ms)
    assert current_forecasts(battery) == {}


def test_a_supervisors_set_point_is_forecast_against_before_any_blow_has_shown_it():
    battery, blow = seeded_battery("mixer"), recording("mixer").cases[LEARNED_FROM + 6]
    battery.set_point_changes.create(time_ms=blow.start_ms - 10 * MINUTE, set_point=1290)
    play(battery, blow.start_ms - 170 * MINUTE, blow.start_ms - 30 * MINUTE, "mixer")
    assert current_forecasts(battery)[blow.stove]["set_point"] == pytest.approx(1210, abs=2)
    play(battery, blow.start_ms - 30 * MINUTE, blow.start_ms, "mixer")
    shown = current_forecasts(battery)[blow.stove]
    assert shown["set_point"] == 1290
    assert shown["minutes_to_loss"] < 30
