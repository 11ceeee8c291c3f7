from datetime import timedelta

import pytest
from msgspec.structs import replace

from inference.heat import rates, verdict
from inference.heat.planning import OUT_OF_SERVICE
from stoveops.control.loop.state import encode
from stoveops.process.pacing import Demand
from stoveops.simulator.faults import Fault, FaultKind
from tests.support.paced import DESIGN, Paced


@pytest.fixture(scope="module")
def running():
    return Paced().run(20)


def test_the_verdict_tells_now_from_later_from_never_and_changes_nothing(running):
    before = encode(running.state)
    now, later, never = (running.what_if(set_point=each) for each in (1130, 1195, 1300))
    assert (now.met, now.minutes) == (True, 0)
    assert later.met and later.minutes > 30 and later.gas_flow > now.gas_flow
    assert not never.met and never.minutes is None and 1190 < never.best_set_point < 1260
    assert running.what_if(set_point=never.best_set_point - 3).met
    assert encode(running.state) == before


def test_an_allowance_is_judged_by_the_gas_that_the_set_point_needs(running):
    needed = running.what_if().gas_flow
    assert needed == pytest.approx(106_000, rel=0.06)  # what paced runs burn
    assert running.what_if(gas_allowance=1.1 * needed).met
    short = running.what_if(gas_allowance=0.85 * needed)
    assert not short.met and 1000 < short.best_set_point < 1120


def test_two_stoves_hold_less_and_one_holds_nothing(running):
    two = running.what_if(out_of_service=("S3",))
    assert not two.met and two.best_set_point < 1100
    assert running.what_if(out_of_service=("S2", "S3")) == verdict.TOO_FEW


def test_an_allowance_is_kept_and_the_next_stove_comes_first():
    paced, totals = Paced().run(14), []
    wanted = paced.plan.stoves["S3"].firing_rate
    paced.demand = Demand(gas_allowance=82_000)
    paced.run(8).run(20, lambda: totals.append(paced.gas("S1") + paced.gas("S3")))
    assert 75_000 < sum(totals) / len(totals) < 82_000
    assert paced.plan.stoves["S1"].reason == rates.RATIONED and not paced.plan.verdict.met
    assert paced.plan.stoves["S3"].firing_rate == pytest.approx(wanted, abs=0.03)


def test_a_weak_gas_main_cuts_the_stove_that_can_wait():
    paced = Paced().run(14)
    before = paced.plan.stoves
    paced.plant.inject(Fault(FaultKind.PRESSURE_DIP, size=0.42))
    after = paced.run(8).plan.stoves
    assert after["S1"].reason == rates.SHORTAGE
    assert after["S1"].firing_rate < 0.85 * before["S1"].firing_rate
    assert after["S3"].firing_rate >= before["S3"].firing_rate


def test_lean_gas_is_made_up_for():
    usual, lean = Paced().run(70), Paced().run(70)
    lean.plant.inject(Fault(FaultKind.LEAN_GAS, size=0.08))
    rate = [paced.run(30).plan.stoves["S2"].firing_rate for paced in (usual, lean)]
    assert rate[1] > 1.08 * rate[0]


def test_a_furnace_stop_halts_the_timetable():
    paced = Paced().run(20)
    needed = paced.plan.stoves["S3"].needed_minutes
    paced.plant.inject(Fault(FaultKind.FURNACE_STOP, duration=1800))
    assert paced.run(25).plan.furnace_stopped and paced.plan.changeover is None
    assert not paced.run(10).plan.furnace_stopped
    assert paced.plan.stoves["S3"].needed_minutes == pytest.approx(needed - 5, abs=2)


def test_with_a_stove_out_of_service_the_one_after_it_is_needed_sooner():
    paced = Paced().run(14)
    before = paced.plan.stoves["S1"]
    paced.demand = Demand(out_of_service=("S3",))
    plan = paced.run(1).plan
    assert plan.stoves["S3"].reason == OUT_OF_SERVICE and plan.changeover.incoming == "S1"
    assert plan.stoves["S1"].needed_minutes == pytest.approx(before.needed_minutes - 61, abs=2)
    assert plan.stoves["S1"].firing_rate > 1.3 * before.firing_rate


def test_after_a_long_gap_it_starts_again_from_the_usual_rate():
    paced = Paced().run(14)
    paced.plant.time += timedelta(hours=1)
    assert paced.run(2).plan.stoves["S1"].firing_rate == 1


def test_with_no_set_point_it_shows_reserves_and_moves_no_air():
    paced = Paced(replace(DESIGN, site_text=DESIGN.site_text.replace("blast_set_point", "#")))
    paced.plant = Paced().plant  # it has a mixer all the same
    assert paced.run(20).plan.floor == pytest.approx(1170, abs=1)
    assert paced.plan.set_point is None and paced.plan.stoves["S2"].holds_minutes > 20
    assert "firing_rate" not in paced.outcomes["S1"].advice["optimizer"].detail
    assert paced.what_if(set_point=1100) == verdict.NO_SET_POINT
