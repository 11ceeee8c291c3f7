import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from casebase.blast.backtest import backtest
from casebase.blast.case import Blow
from casebase.blast.describe import describe_burn
from casebase.blast.forecast import forecast
from casebase.blast.library import BlastSettings, Library, Method
from casebase.blast.published import neighbour_count
from casebase.blast.scoring import curve_error, score
from stoveops.process.signals import SIGNALS
from tests.casebase.plants import LEARNED_FROM, recording


def library(plant, count=LEARNED_FROM):
    return Library.of(plant.cases[:count])


def later(plant):
    return plant.cases[LEARNED_FROM:][:8]


def mean_error(plant, queries, skip=1):
    curves = [forecast(plant.site, library(plant), query).blast for query in queries]
    pairs = zip(curves, later(plant), strict=True)
    return np.mean([curve_error(curve, case.alone(), skip) for curve, case in pairs])


def test_the_published_method_averages_the_nearer_cluster_of_seven():
    domes = [1301, 1302, 1303, 1330, 1331, 1332, 1333, *range(1400, 1441)]
    cases = [
        Blow(stove="A", values={"mean_dome": t}, blast_curve=[t - 100, t - 200]) for t in domes
    ]
    published = Library.of(cases, BlastSettings(method=Method.PUBLISHED))
    said = forecast(recording().site, published, Blow(stove="A", values={"mean_dome": 1300}))
    assert neighbour_count(len(cases)) == 7
    assert said.blast == [1202, 1102]
    assert [citation.case_id for citation in said.citations] == [0, 1, 2]


@pytest.mark.parametrize("name", ["plain", "mixer"])
def test_adapting_the_cases_beats_both_baselines_with_an_honest_band(name):
    plant = recording(name)
    result = backtest(plant.site, plant.cases, LEARNED_FROM)
    assert result.adapted < min(result.published, result.previous_blow) / 2
    assert 0.75 < result.covered < 0.99


@pytest.mark.parametrize("outlet_measured", [True, False])
def test_with_a_mixer_the_loss_of_the_set_point_is_foretold(outlet_measured):
    plant = recording("mixer")
    cases = plant.cases if outlet_measured else [replace(c, outlet_curve=[]) for c in plant.cases]
    assert backtest(plant.site, cases, LEARNED_FROM).worst_loss_error < 5


def test_with_a_mixer_the_outlet_is_forecast_and_the_blast_is_held():
    plant = recording("mixer")
    case = later(plant)[0]
    said = forecast(plant.site, library(plant), plant.query(case))
    assert said.set_point == pytest.approx(1210, abs=0.5)
    assert said.blast[5:15] == pytest.approx([1210] * 10, abs=1)
    assert curve_error(said.outlet, case.alone("outlet_curve")) < 6


@pytest.mark.parametrize(
    "fail",
    [lambda f: f * np.nan, lambda f: f * 0, lambda f: f * 0 + 21_000, lambda f: f * 0.75],
    ids=["absent", "dead", "frozen", "drifted"],
)
def test_a_failed_gas_meter_costs_little(fail):
    plant = recording()
    history = plant.copy_of_history()
    for rows in history.values():
        rows["gas_flow"][:] = fail(rows["gas_flow"])
    healthy = mean_error(plant, [plant.query(case) for case in later(plant)])
    assert (
        mean_error(plant, [plant.query(c, history=history) for c in later(plant)]) < 1.5 * healthy
    )


def test_forecasts_sharpen_as_the_burn_and_then_the_blow_go_on():
    plant = recording()

    def provisional(minutes):
        return [
            describe_burn(plant.site, plant.history, c.stove, c.start_ms / 1000 - 60 * minutes)
            for c in later(plant)
        ]

    at_start, updated = ([plant.query(c, minutes) for c in later(plant)] for minutes in (0, 35))
    errors = [
        mean_error(plant, q, skip=36) for q in (provisional(85), provisional(20), at_start, updated)
    ]
    assert errors == sorted(errors, reverse=True)


def test_a_blow_longer_than_every_case_is_still_forecast_to_its_end():
    plant = recording()
    curves = ("blast_curve", "dome_curve")
    short = [
        replace(case, **{name: case.alone(name)[: 25 + rank % 15] for name in curves})
        for rank, case in enumerate(plant.cases[:LEARNED_FROM])
    ]
    case = later(plant)[0]
    said = forecast(plant.site, Library.of(short), plant.query(case))
    assert len(said.blast) > plant.site.battery.on_blast_minutes
    assert score(said, case.alone(), skip=40).error < 6


@pytest.mark.parametrize("count", [0, 1, 2, 6])
@pytest.mark.parametrize("name", ["plain", "mixer"])
def test_it_says_when_the_cases_are_too_few(name, count):
    plant = recording(name)
    said = forecast(plant.site, library(plant, count), plant.query(later(plant)[0]))
    assert str(said.warnings[0]).startswith(f"Too few cases: {count} approved")
    assert bool(said.blast) == bool(count)
    assert np.isfinite([*said.blast, *said.low, *said.high]).all()


def test_it_says_when_the_cases_are_too_far_away():
    plant = recording()
    query = plant.query(later(plant)[0])
    assert forecast(plant.site, library(plant), query).warnings == []
    query.values["heating_minutes"] /= 2
    assert "No similar case" in str(forecast(plant.site, library(plant), query).warnings[0])


def test_a_past_blow_is_forecast_without_its_own_case():
    plant = recording()
    said = forecast(plant.site, library(plant), plant.query(plant.cases[9]))
    assert 9 not in [citation.case_id for citation in said.citations]


@settings(max_examples=25)
@given(
    name=st.sampled_from(["plain", "mixer"]),
    lost=st.sets(st.sampled_from(list(SIGNALS))),
    seen_minutes=st.integers(0, 200),
    minute=st.integers(-60, 70),
)
def test_whatever_is_missing_the_forecast_is_a_plausible_curve(name, lost, seen_minutes, minute):
    plant = recording(name)
    case, history = later(plant)[0], plant.copy_of_history()
    start = case.start_ms / 1000
    for stove, rows in history.items():
        for signal in lost:
            rows[signal][:] = np.nan
        history[stove] = rows.between(start - 60 * seen_minutes, np.inf)
    if minute < 0:
        query = describe_burn(plant.site, history, case.stove, start + 60 * minute)
    else:
        query = plant.query(case, minute, history)
    said = forecast(plant.site, library(plant), query)
    assert curve_error(said.blast, case.alone()) < 40
    assert all(
        a <= b + 0.1 <= c + 0.2 for a, b, c in zip(said.low, said.blast, said.high, strict=True)
    )
