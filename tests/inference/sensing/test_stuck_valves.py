from stoveops.control.loop.orders import Orders
from stoveops.control.loop.setup import Setup
from stoveops.control.loop.state import State
from stoveops.control.loop.step import advance
from stoveops.simulator.battery import SimulatedBattery
from stoveops.simulator.designs import DEMO
from stoveops.simulator.faults import Fault, FaultKind
from stoveops.simulator.recording import drive

AUTO = dict.fromkeys(DEMO.site.battery.stoves, Orders())


def test_a_valve_that_stops_answering_is_stuck_until_it_moves():
    battery, setup, state = SimulatedBattery(DEMO, seed=5), Setup(DEMO.site), State()
    suspects = set()

    def decide(sample):
        outcomes = advance(setup, state, sample, AUTO)
        suspects.clear()
        suspects.update(name for outcome in outcomes.values() for name in outcome.suspect)
        return {stove: outcome.write for stove, outcome in outcomes.items()}

    assert not any(suspects for _ in drive(battery, 0.3, decide))
    battery.inject(Fault(FaultKind.STICKING_VALVE))
    assert any(suspects == {"gas_valve"} for _ in drive(battery, 0.08, decide))
    battery.clear()
    assert any(not suspects for _ in drive(battery, 0.15, decide))


def test_a_replayed_shift_ignores_our_commands_and_is_not_stuck():
    setup, state, writes = Setup(DEMO.site), State(), 0
    for sample in drive(SimulatedBattery(DEMO, seed=5), hours=3):
        for outcome in advance(setup, state, sample, AUTO).values():
            writes += bool(outcome.write)
            assert not outcome.suspect
    assert writes > 100
