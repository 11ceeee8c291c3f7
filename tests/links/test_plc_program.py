import pytest
from hypothesis import given
from hypothesis import strategies as st

from stoveops.links.handshake import (
    APP_HEARTBEAT,
    COUNTER_SIZE,
    Result,
    ahead,
    command_values,
    next_sequence,
)
from stoveops.links.plc.console import HELP, obey
from stoveops.links.plc.program import Plc
from stoveops.links.settings import LinkSettings
from stoveops.process.advice import HOLD, Valves
from stoveops.simulator.battery import SimulatedBattery
from stoveops.simulator.designs import DEMO
from tests.support.plc import BLOWING, BURNING


class Bench:
    def __init__(self):
        self.now = 0.0
        self.plc = Plc(SimulatedBattery(DEMO), DEMO.site.limits, LinkSettings(), lambda: self.now)
        self.valve = self.plc.battery.stoves[BURNING].gas_valve
        self.start = self.valve.target
        self.plc.write({APP_HEARTBEAT: 1})
        assert self.plc.arm(BURNING, BLOWING)

    def send(self, move=0.5, stove=BURNING, sequence=1, expires=5):
        target = HOLD if move is None else Valves(self.start + move)
        self.plc.write(command_values(stove, target, expires, sequence))
        return self.plc.journal[-1].result


@pytest.fixture
def bench():
    return Bench()


def test_a_good_command_moves_the_valve_and_is_acknowledged(bench):
    assert bench.send(sequence=41) is Result.ACCEPTED
    assert bench.valve.target == bench.start + 0.5
    assert bench.plc.image()[f"{BURNING}.ack"] == 41


@pytest.mark.parametrize(
    ("command", "result"),
    [
        ({"stove": BLOWING}, Result.NOT_ON_GAS),
        ({"stove": "S3"}, Result.NOT_REMOTE),
        ({"expires": 0}, Result.EXPIRED),
        ({"expires": 4000}, Result.EXPIRED),
        ({"move": 3}, Result.OUT_OF_LIMITS),
        ({"move": float("nan")}, Result.OUT_OF_LIMITS),
        ({"sequence": 0}, None),
    ],
)
def test_any_other_moves_nothing(bench, command, result):
    assert bench.send(**command) is result
    assert bench.valve.target == bench.start


def test_a_repeated_or_overtaken_command_is_ignored(bench):
    bench.send(0.5, sequence=8)
    assert [bench.send(-0.5, sequence=old) for old in (8, 7)] == [None, None]
    assert bench.valve.target == bench.start + 0.5


def test_the_watchdog_sheds_to_local_until_a_person_arms_again(bench):
    bench.now = 11
    bench.plc.write({APP_HEARTBEAT: 1})  # the same count is no sign of life
    bench.now = 12.1
    assert obey(bench.plc, "remote").startswith("Refused")
    bench.plc.write({APP_HEARTBEAT: 2})
    assert bench.send(expires=15) is Result.NOT_REMOTE
    obey(bench.plc, f"remote {BURNING}")
    assert bench.send(sequence=2, expires=15) is Result.ACCEPTED


def test_a_command_without_targets_returns_the_stove_to_local(bench):
    assert bench.send(None) is Result.ACCEPTED
    assert bench.plc.remote == {BLOWING}


def test_the_console_injects_faults_and_explains_mistakes(bench):
    obey(bench.plc, "fault open_thermocouple S2")
    assert [fault.stove for fault in bench.plc.battery.faults] == ["S2"]
    assert "Unknown stove S9" in obey(bench.plc, "local S9")
    assert "meteor" in obey(bench.plc, "fault meteor")
    assert obey(bench.plc, "help") == HELP


@given(st.integers(0, COUNTER_SIZE - 1), st.integers(0, COUNTER_SIZE - 1))
def test_the_plc_always_takes_the_next_sequence_number_as_new(last_sent, ack):
    sequence = next_sequence(last_sent, ack)
    assert 0 < sequence < COUNTER_SIZE
    assert sequence != last_sent
    assert ack == 0 or ahead(sequence, ack) > 0
