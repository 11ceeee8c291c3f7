import random
from itertools import groupby

import pytest

from stoveops.control.loop.approval import recheck, vet
from stoveops.control.loop.orders import Mode
from stoveops.process.advice import HOLD, Phrase, Valves
from stoveops.process.signals import Phase
from tests.support.plant import reading
from tests.support.rig import SITE, Rig, Scripted, site_with


def advisory(controller=None, **options):
    return Rig(controller or Scripted(), main="rl", mode=Mode.ADVISORY, **options).settled()


def vetted(rig, **target):
    return vet(rig.setup, rig.state, "S1", Valves(**target), rig.now + 1)


def proposals(rig, controller, targets):
    given = []
    for target in targets:
        controller.target = Valves(gas=target)
        given.append(rig.tick().proposal)
    return [proposal for proposal, _ in groupby(given)]


def test_noisy_advice_becomes_one_steady_target():
    rig, noise = advisory(controller := Scripted()), random.Random(1)
    nothing, standing = proposals(rig, controller, [noise.gauss(52, 0.4) for _ in range(100)])
    assert nothing == HOLD and standing.gas in (51.5, 52, 52.5)


def test_a_flicker_of_tiny_steps_asks_for_nothing():
    rig = advisory(controller := Scripted())
    assert proposals(rig, controller, [55.4, 54.6] * 50) == [HOLD]


def test_the_same_tiny_step_again_and_again_asks_for_a_sized_move():
    rig = advisory(controller := Scripted())
    assert proposals(rig, controller, [55.4] * 50) == [HOLD, Valves(gas=56)]


def test_a_proposal_is_withdrawn_when_the_advice_turns():
    rig = advisory(controller := Scripted())
    seen = proposals(rig, controller, [53] * 20 + [57] * 20)
    assert [proposal.gas for proposal in seen] == [None, 53, None, 57]


@pytest.mark.parametrize("slack", [0, 0.4])
def test_an_approved_target_is_reached_in_steps_and_never_passed(slack):
    rig = advisory(slack=slack)
    rig.obey(vetted(rig, gas=51.5))
    rig.order(approved=Valves(gas=51.5))
    outcomes = rig.run(30)
    sent = [write.gas for write in rig.writes]
    assert sent == sorted(set(sent), reverse=True) and (sent[0], sent[-1]) == (54, 51.5)
    assert not outcomes[0].arrived and outcomes[-1].arrived


def test_the_step_sent_at_the_approval_counts_against_the_rate():
    rig = advisory(site=site_with(valve_rate_max=2))
    rig.obey(vetted(rig, gas=50))
    rig.order(approved=Valves(gas=50))
    outcomes = rig.run(57)
    assert rig.gas == pytest.approx(53, abs=0.1)
    assert not any(outcome.arrived for outcome in outcomes)


def test_an_approval_ends_where_the_guard_allows_no_more():
    rig = advisory(approved=Valves(gas=80))
    outcome = rig.run(60)[-1]
    assert outcome.arrived and "rich" in str(outcome.limited) and rig.gas < 63


@pytest.mark.parametrize(
    ("target", "words"),
    [
        ({"gas": 99}, "20 to 95"),
        ({"gas": float("nan")}, "20 to 95"),
        ({"air": 10}, "30 to 90"),
        ({"gas": 70}, "rich"),
        ({"air": 80}, "lean"),
        ({"gas": 55}, "already there"),
    ],
)
def test_a_target_is_refused_with_its_reason(target, words):
    refusal = vetted(advisory(), **target)
    assert isinstance(refusal, Phrase) and words in str(refusal)


def test_both_valves_may_go_far_together():
    assert vetted(advisory(), gas=66, air=72) == Valves(56, 61)


def test_a_hot_or_unread_dome_allows_less_gas_but_not_more():
    hot, blind = advisory(), advisory()
    hot.warm("dome_temp", 1390)
    blind.run(30, dome_temp=None)
    for rig in (hot, blind):
        assert "dome" in str(vetted(rig, gas=57))
        assert vetted(rig, gas=53) == Valves(gas=54)


def test_nothing_is_approved_on_old_readings_or_off_gas():
    rig = advisory()
    assert "not live" in str(vet(rig.setup, rig.state, "S1", Valves(gas=53), rig.now + 30))
    assert "not live" in str(vet(rig.setup, rig.state, "S2", Valves(gas=53), rig.now))
    rig.tick(phase=Phase.ON_BLAST)
    assert "not on gas" in str(vetted(rig, gas=53))


@pytest.mark.parametrize(
    ("now", "words"),
    [
        ({"phase": Phase.CHANGEOVER}, "not on gas"),
        ({"gas_pressure": 1.0}, "below its minimum"),
        ({"gas_valve": None}, "position"),
        ({"gas_valve": 50.0}, "has moved"),
        ({"dome_temp": 1399.0}, "limit"),
        ({"dome_temp": None}, "dome"),
    ],
)
def test_a_step_is_checked_again_as_it_is_written(now, words):
    assert recheck(SITE, reading(gas_valve=54.9), Valves(gas=56)) is None
    assert words in str(recheck(SITE, reading(**now), Valves(gas=56)))


@pytest.mark.parametrize("target", [Valves(gas=58, air=68), Valves(gas=47, air=56)])
def test_toward_an_approved_target_air_leads_up_and_follows_down(target):
    rig = Rig(Scripted(), main="rl", mode=Mode.ADVISORY).settled()
    rig.order(approved=target)
    first, last = next(each.write for each in rig.run(30) if each.write), rig.run(120)[-1]
    assert (first.gas is None, first.air is None) == (target.gas > 55, target.gas < 55)
    assert last.arrived and (rig.gas, rig.air) == pytest.approx((target.gas, target.air), abs=0.2)
