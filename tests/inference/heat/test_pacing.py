from collections import defaultdict
from statistics import fmean

import pytest

from inference.heat.planning import UNTIMED
from stoveops.control.loop.orders import Mode
from stoveops.control.loop.setup import Setup
from stoveops.control.loop.state import decode, encode
from stoveops.process.pacing import Demand
from stoveops.process.signals import Phase
from stoveops.simulator.faults import Fault, FaultKind
from tests.support.paced import DESIGN, Paced, shipped

USUAL_AIR = 62.0


@pytest.fixture(scope="module")
def day():
    """Without flow meters: the settled part of a run, and what was seen in it."""
    paced, seen = Paced(), defaultdict(list)
    paced.plant.inject(Fault(FaultKind.NO_FLOW_METERS))

    def watch():
        for name, firing in paced.plant.truth().firing.items():
            own = paced.plant.stoves[name]
            seen[name].append(paced.plan.stoves[name].firing_rate)
            if firing.burn_seconds > 150 and paced.outcomes[name].write.air:
                metered = own.air_flow * own.build.air_meter / paced.gas(name)
                seen["lean as air moves"].append(metered / firing.best_ratio - 1)
        for name, own in paced.plant.stoves.items():
            if own.phase is Phase.ON_BLAST:
                seen[f"{name} outlet"].append(own.bricks.outlet_temp)

    return paced.run(8 * 60).run(6 * 60, watch), seen


def test_each_stove_is_just_ready_and_the_weak_one_is_fired_hardest(day):
    paced, seen = day
    assert paced.score.blast_short <= 2 and not paced.score.breaches
    # At the usual rate S1 and S3 end their blows 70 °C over the set point.
    assert all(1155 < min(seen[f"{name} outlet"]) < 1180 for name in ("S1", "S2", "S3"))
    assert fmean(seen["S2"]) > 1.08 * max(fmean(seen["S1"]), fmean(seen["S3"]))


def test_it_burns_lean_and_leaner_still_while_the_rate_moves(day):
    paced, seen = day
    assert paced.score.unburnt < 0.55  # the hottest flame leaves 0.8
    assert len(seen["lean as air moves"]) > 50
    assert min(seen["lean as air moves"]) > -0.03 and fmean(seen["lean as air moves"]) > 0.02


def test_its_state_is_small_and_survives_storage(day):
    paced, _ = day
    stored = encode(paced.state)
    assert decode(paced.setup, stored) == paced.state
    unpaced = decode(Setup(DESIGN.site, shipped().profile), stored)
    assert len(stored) - len(encode(unpaced)) < 3000


def test_joined_in_mid_cycle_it_shows_reserves_and_keeps_the_usual_rate():
    plan = Paced().run(3).plan
    assert plan.stoves["S3"].reason == UNTIMED and plan.stoves["S3"].firing_rate == 1
    assert plan.stoves["S2"].reserve == pytest.approx(1, abs=0.15) and plan.changeover is None


def test_holds_for_foretells_when_the_set_point_is_lost_and_relief_is_advised():
    paced, held = Paced(DESIGN), []
    paced.plant.set_point, paced.demand = 1215, Demand(set_point=1215)
    plan = paced.run(20).plan
    paced.run(44, lambda: held.append(paced.plant.stoves["S2"].bricks.outlet_temp >= 1215))
    assert 10 < sum(held) / 6 < 40
    assert plan.stoves["S2"].holds_minutes == pytest.approx(sum(held) / 6, abs=4)
    advice = plan.changeover
    assert (advice.outgoing, advice.incoming) == ("S2", "S3")
    assert advice.time < advice.usual_time - 300


def test_advice_that_is_taken_does_not_shorten_the_blows_that_are_planned_for():
    paced = Paced()
    paced.plant.set_point, paced.demand = 1215, Demand(set_point=1215)
    advice = paced.run(20).plan.changeover
    minutes = (advice.time - paced.state.time) / 60
    paced.plant.change_over_in(60 * minutes)
    assert paced.run(minutes + 2).plan.stoves["S1"].needed_minutes == pytest.approx(58, abs=1.5)


def test_in_advisory_it_proposes_air_and_gas_together():
    paced = Paced(mode=Mode.ADVISORY).run(25)
    proposal, own = paced.outcomes["S1"].proposal, paced.plant.stoves["S1"]
    assert own.air_valve.position == USUAL_AIR
    assert proposal.air < USUAL_AIR - 3 and proposal.gas < own.gas_valve.position - 3


@pytest.mark.parametrize("how", ["switched off", "another controller"])
def test_when_pacing_ends_the_usual_rate_comes_back(how):
    paced = Paced().run(25)
    air = paced.plant.stoves["S1"].air_valve
    assert air.position < USUAL_AIR - 8
    if how == "switched off":
        paced.demand = Demand(pacing=False)
    else:
        paced.orders = Paced(main="expert").orders
    paced.run(12)
    assert air.position == pytest.approx(USUAL_AIR, abs=4)


def test_it_keeps_under_a_low_waste_gas_limit():
    paced = Paced(DESIGN.with_site(waste_gas_max=315)).run(70)
    assert 285 < paced.run(180).score.waste_gas_peak < 315
