"""Whatever a controller or a supervisor asks for, no write leaves the limits."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stoveops.control.loop.orders import Mode
from stoveops.process.advice import Valves
from tests.support.rig import Rig, Scripted, site_with

TINY = 1e-9
wild = st.none() | st.floats(0, 100) | st.floats()
spells = st.tuples(st.builds(Valves, wild, wild), st.floats(0.8, 1.2), st.integers(1, 40))
envelopes = st.none() | st.tuples(st.floats(40, 58), st.floats(58, 75))


@settings(max_examples=120)
@given(
    script=st.lists(spells, min_size=1, max_size=5),
    step=st.floats(0.2, 3),
    rate=st.floats(1, 60),
    period=st.sampled_from([1, 3, 10]),
    slack=st.sampled_from([0, 0.4]),
    mode=st.sampled_from([Mode.AUTO, Mode.ADVISORY]),
    envelope=envelopes,
    dome=st.sampled_from([1290.0, 1395.0]),
)
def test_every_write_keeps_range_step_rate_and_ratio(
    script, step, rate, period, slack, mode, envelope, dome
):
    site = site_with(
        valve_step_max=step,
        valve_rate_max=rate,
        gas_valve=(45, 70),
        air_valve=(50, 68),
        air_gas_ratio=(0.44, 0.57),
    )
    options = {"mode": mode, "gas_envelope": envelope, "air_envelope": envelope}
    rig = Rig(controller := Scripted(), site=site, period=period, slack=slack, main="rl", **options)
    rig.signals["dome_temp"] = dome
    rig.settled()
    sent = {"gas": [], "air": []}
    for target, pressure, ticks in script:
        controller.target = target
        rig.order(approved=target)
        for _ in range(ticks):
            rig.signals["gas_pressure"] += 0.2 * (5 * pressure - rig.signals["gas_pressure"])
            before, ratio = {"gas": rig.gas, "air": rig.air}, rig.ratio
            write = rig.tick().write
            assert min(ratio, 0.44) * 0.995 <= rig.ratio <= max(ratio, 0.57) * 1.005
            assert dome < 1390 or write.gas is None or write.gas <= before["gas"] + TINY
            for valve, position in before.items():
                if (value := getattr(write, valve)) is None:
                    continue
                low, high = getattr(site.limits, f"{valve}_valve")
                assert low <= value <= high
                assert mode is not Mode.AUTO or not envelope or envelope[0] <= value <= envelope[1]
                assert abs(value - position) <= step + TINY
                sent[valve].append((rig.now, abs(value - position) - slack))
                in_a_minute = sum(size for time, size in sent[valve] if time > rig.now - 60)
                assert in_a_minute <= rate + TINY


@pytest.mark.parametrize(("gas", "bound", "word"), [(90, 0.425, "rich"), (25, 0.575, "lean")])
def test_the_ratio_stops_15_percent_from_the_one_first_found(gas, bound, word):
    rig = Rig(Scripted(target=Valves(gas=gas)), main="rl").settled()
    outcome = rig.run(120)[-1]
    assert rig.ratio == pytest.approx(bound, rel=0.01)
    assert word in str(outcome.limited)


def test_the_bounds_hold_with_no_flow_known_at_all():
    rig = Rig(Scripted(target=Valves(gas=90)), main="rl")
    outcome = rig.run(600, gas_flow=None, air_flow=None)[-1]
    assert outcome.ratio is None
    assert rig.ratio == pytest.approx(0.425, rel=0.01)


def test_gas_is_cut_when_rising_pressure_takes_a_still_valve_past_the_rich_bound():
    rig = Rig(Scripted(), main="rl").settled()
    for _ in range(100):
        rig.signals["gas_pressure"] += 0.04
        rig.tick()
    assert rig.gas < 51 and rig.ratio > 0.42


@pytest.mark.parametrize("target", [math.nan, math.inf])
def test_a_target_that_is_no_number_moves_nothing(target):
    rig = Rig(Scripted(target=Valves(target, target)), main="rl").settled()
    rig.run(30)
    assert not rig.writes


def test_a_valve_far_outside_its_envelope_is_left_alone_and_named():
    rig = Rig(Scripted(target=Valves(gas=50)), main="rl", gas_envelope=(45, 52)).settled()
    assert "45 to 52" in str(rig.tick().limited)
    assert not rig.writes
