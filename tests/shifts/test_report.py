"""Against figures worked out by hand from `steady_history`.

In every hour the battery burns for 108 minutes at 60,000 Nm³/h and blows 200,000 Nm³ at 1,150 °C.
Air holds (1.28346 + 0.00012003 T) T kJ/Nm³: 1,634.72 at 1,150 °C less 261.49 at 200 °C.
"""

from datetime import UTC, date, datetime

import numpy as np
import pytest

from casebase.models import Forecast
from stoveops.alarms import journal
from stoveops.alarms.catalogue import Kind, Point
from stoveops.alarms.life_cycle import Change
from stoveops.control.models import AdviceRecord
from stoveops.plant.models import Reading
from stoveops.plant.retention import prune_readings
from stoveops.plant.sites import save_site
from stoveops.process.history import StoveHistory
from stoveops.shifts.catch_up import catch_up
from stoveops.shifts.models import calendar_of
from stoveops.shifts.report import Report
from tests.support.history import store_history
from tests.support.plant import SITE_FILE
from tests.support.steady import steady_history
from tests.support.worked import Clock, advise, at

GAS, HEAT = 108_000, 274.645  # Nm³ and GJ, in an hour
PERIOD = range(at(3), at(9))  # two whole cycles of each stove


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    return Clock(monkeypatch, at(24 * 300))


def spoil(history, stove, signal, first, end, value):
    """From one minute of the history to another."""
    history[stove].signals[signal][2 * first : 2 * end] = value


def figures(battery, period=PERIOD, stove=None):
    return Report(battery, period).figures(period, stove and battery.stoves_by_name[stove])


@pytest.mark.parametrize("one_meter", [False, True])
def test_fuel_and_blast(battery, one_meter):
    store_history(battery, steady_history(10, one_meter=one_meter))
    whole, first = figures(battery), figures(battery, stove="S1")
    assert (whole.gas, whole.heat) == pytest.approx((6 * GAS, 6 * HEAT), rel=1e-4)
    assert whole.gas_per_heat == pytest.approx(393.23, abs=0.05)
    assert (whole.blast_mean, whole.blast_lowest) == (1150, 1149)
    assert (whole.dome_highest, whole.waste_gas_highest) == (1400, 313.5)
    assert (whole.coverage, whole.metered, whole.hours_on_gas) == (1, 1, 10.8)
    assert (whole.breaches, whole.auto_share, whole.forecast_error) == (0, None, None)
    assert (first.gas, first.hours_on_gas, first.gas_per_heat) == (2 * GAS, 3.6, None)
    assert (whole.cycles, first.cycles) == (6, 2)
    assert first.cycle_gas_per_heat == pytest.approx(393.23, abs=0.05)


def test_a_gap_counts_for_nothing_and_shows_in_the_coverage(battery):
    kept = np.r_[0 : 4 * 120, 6 * 120 : 10 * 120]
    history = {
        name: StoveHistory(
            own.time[kept], own.phase[kept], {key: it[kept] for key, it in own.signals.items()}
        )
        for name, own in steady_history(10).items()
    }
    store_history(battery, history)
    whole, gap = figures(battery), figures(battery, range(at(4), at(6)))
    assert (whole.gas, whole.coverage) == pytest.approx((4 * GAS, 4 / 6))
    assert whole.gas_per_heat == pytest.approx(393.23, abs=0.05)
    assert figures(battery, range(at(3), at(6))).gas_per_heat == pytest.approx(393.23, abs=0.05)
    assert (gap.coverage, gap.gas, gap.blast_mean, gap.blast_lowest) == (0, None, None, None)


@pytest.mark.parametrize(("month", "day", "hours"), [(3, 28, 7), (10, 24, 9)])
def test_nothing_is_lost_or_doubled_when_the_clocks_change(battery, month, day, hours):
    store_history(battery, steady_history(12, start=datetime(2026, month, day, 19, tzinfo=UTC)))
    night = figures(battery, calendar_of(battery).shifts_of(date(2026, month, day))[-1].period)
    assert (night.coverage, night.gas) == pytest.approx((1, hours * GAS))
    assert night.heat == pytest.approx(hours * HEAT, rel=1e-4)


@pytest.mark.parametrize("fault", ["missing", "zero", "frozen", "alarmed"])
def test_a_failed_gas_meter_never_looks_like_a_saving(battery, fault):
    history = steady_history(10)
    value = {"missing": np.nan, "zero": 0, "frozen": 30_000, "alarmed": np.arange(120) + 30_000}
    spoil(history, "S1", "gas_flow", 200, 260, value[fault])
    store_history(battery, history)
    if fault == "alarmed":
        alarm = journal.locked(battery, Point(Kind.SENSOR, "S1", "gas_flow"))
        journal.apply(alarm, Change.RAISED, time_ms=at(minutes=200))
        journal.apply(alarm, Change.CLEARED, time_ms=at(minutes=260))
    whole = figures(battery)
    assert whole.gas_per_heat == pytest.approx(393.23, abs=0.05)
    assert (whole.gas, whole.metered) == pytest.approx((6 * GAS - 60_000, 5 / 6))
    assert whole.gas_coverage == pytest.approx(1 - 60 / 648)
    assert figures(battery, range(at(3), at(4))).gas_per_heat is None, "under half is metered"


def test_a_frozen_thermocouple_is_named_and_left_out(battery):
    history = steady_history(10)
    spoil(history, "S1", "blast_temp", 310, 340, 900)
    spoil(history, "S2", "dome_temp", 250, 340, 1234)
    store_history(battery, history)
    assert Report(battery, PERIOD).frozen == [
        ("S1", "blast_temp", range(at(minutes=310), at(minutes=340))),
        ("S2", "dome_temp", range(at(minutes=250), at(minutes=340))),
    ]
    whole = figures(battery)
    assert (whole.blast_lowest, whole.dome_coverage) == pytest.approx((1149, 1 - 90 / 1080))


def test_breaches_are_judged_by_the_limits_of_their_time(battery, clock):
    history = steady_history(10)
    spoil(history, "S1", "dome_temp", 200, 203, 1405)
    spoil(history, "S1", "dome_temp", 204, 205, 1412)  # it hovers, so this is the same breach
    spoil(history, "S2", "waste_gas_temp", 300, 302, 410)
    spoil(history, "S2", "gas_pressure", 246, 247, 0.5)  # lighting off
    for stove in ("S1", "S3"):
        spoil(history, stove, "gas_pressure", 400, 401, 1.5)  # one dip of the header
    store_history(battery, history)
    catch_up(battery)
    clock.ms += 1
    battery = save_site(SITE_FILE.replace("dome_max = 1400", "dome_max = 1450"), "tests")
    catch_up(battery)
    assert Report(battery, PERIOD).breaches(PERIOD) == [
        ("S1", "dome_temp", at(minutes=200), 4, 1412, 1400),
        ("S2", "waste_gas_temp", at(minutes=300), 2, 410, 400),
        ("", "gas_pressure", at(minutes=400), 1, 1.5, 2),
    ]
    assert (figures(battery).breach_minutes, figures(battery, stove="S2").breaches) == (7, 1)


def test_time_in_auto_is_of_all_the_time_on_gas_and_outlives_the_raw_rows(battery):
    store_history(battery, steady_history(10))
    burn = range(at(3, 6), at(4, 54))
    advise(battery, burn, lambda minute: {"mode": "auto" if minute < 54 else "advisory"})
    advise(battery, range(at(9, 30), at(9, 40)), lambda minute: {})
    catch_up(battery)
    before = figures(battery)
    assert (before.hours_in_auto, before.auto_share) == pytest.approx((0.9, 54 / 648))
    assert figures(battery, stove="S1").auto_share == 0.25

    AdviceRecord.objects.all().delete()
    for stove in battery.stoves.all():
        while prune_readings(stove, at(9)):
            pass
    assert not Reading.objects.filter(time_ms__lt=at(9)).exists()
    assert figures(battery) == before


def test_forecast_error_is_the_mean_over_the_blows_that_began_in_the_period(battery):
    rows = [
        ("start", 3, 2),
        ("start", 8, 5),
        ("start", 9, 50),
        ("update", 4, 9),
        ("start", 5, None),
    ]
    for kind, hour, error in rows:
        times = dict.fromkeys(("anchor_ms", "made_ms", "start_ms"), at(hour))
        rest = {"minute": 0, "version": 1, "query": {}, "prediction": {}}
        stove = battery.stoves_by_name["S1"]
        Forecast.objects.create(stove=stove, kind=kind, error=error, **times, **rest)
    assert (figures(battery).forecast_error, figures(battery).forecasts) == (3.5, 2)


def test_a_running_shift_is_judged_only_so_far(battery, clock):
    store_history(battery, steady_history(5))
    clock.ms = at(5) - 1
    assert (figures(battery).coverage, figures(battery).gas) == (1, 2 * GAS)
