from itertools import groupby

import msgspec
import numpy as np
import pytest

from inference.profile import fit_profile
from inference.sensing import SensorMemory, Sensors
from stoveops.simulator.battery import SimulatedBattery
from stoveops.simulator.designs import DEMO
from stoveops.simulator.faults import Fault, FaultKind
from stoveops.simulator.recording import reference_expert
from tests.support.firing import demo_history, demo_profile


class Rig:
    """Faults reach only what the checks see: a twin battery's expert keeps the stove healthy."""

    def __init__(self, profile):
        self.shown, self.healthy = SimulatedBattery(DEMO, seed=5), SimulatedBattery(DEMO, seed=5)
        self.expert = reference_expert(DEMO)
        self.sensors, self.memory = Sensors(DEMO.site, profile), SensorMemory()
        self.stove = "S1"
        self.run(20)
        firing = self.healthy.truth().firing
        self.stove = min(firing, key=lambda name: firing[name].burn_seconds)

    def run(self, minutes):
        """The stove's checked reading at each sample."""
        results = []
        for _ in range(round(minutes * 20)):
            sample, self.true = self.shown.step(), self.healthy.step()
            for stove, valves in self.expert(self.true).items():
                self.shown.move(stove, valves)
                self.healthy.move(stove, valves)
            self.all = self.sensors.check(self.memory, sample.time.timestamp(), sample.readings)
            results.append(self.all[self.stove])
        return results

    def inject(self, kind, signal, **settings):
        self.shown.inject(Fault(kind, self.stove, signal, **settings))


@pytest.fixture(params=["commissioned", "uncommissioned"])
def rig(request):
    return Rig(demo_profile() if request.param == "commissioned" else None)


def spells(results, signal):
    return [flagged for flagged, _ in groupby(signal in each.suspect for each in results)]


@pytest.mark.parametrize(
    ("kind", "signal", "size", "minutes", "words"),
    [
        (FaultKind.DRIFT, "gas_flow", -0.25, 6, "lower"),
        (FaultKind.DRIFT, "gas_flow", 0.25, 6, "higher"),
        (FaultKind.DRIFT, "air_flow", -0.25, 6, "lower"),
        (FaultKind.DEAD, "gas_flow", None, 0.5, "no flow"),
        (FaultKind.FROZEN, "air_flow", None, 2, "frozen"),
        (FaultKind.SPIKES, "gas_flow", None, 6, "spiking"),
        (FaultKind.FROZEN, "gas_pressure", None, 2, "frozen"),
        (FaultKind.DEAD, "gas_pressure", None, 0.5, "gauges"),
        (FaultKind.OPEN_THERMOCOUPLE, "dome_temp", None, 0.1, "impossible"),
        (FaultKind.FROZEN, "dome_temp", None, 2, "frozen"),
        (FaultKind.SPIKES, "dome_temp", 0.04, 6, "spiking"),
    ],
)
def test_a_fault_is_named_in_time_and_forgiven_once(rig, kind, signal, size, minutes, words):
    rig.inject(kind, signal, size=size)
    results = rig.run(minutes)
    assert list(results[-1].suspect) == [signal]
    assert words in str(results[-1].suspect[signal])
    assert getattr(results[-1].reading, signal) is None
    results += rig.run(8)
    rig.shown.clear()
    results += rig.run(8)
    assert spells(results, signal)[-2:] == [True, False]
    assert spells(results, signal).count(True) == 1


def test_the_soft_meter_does_not_learn_a_drift(rig):
    rig.inject(FaultKind.DRIFT, "gas_flow")
    rig.run(20)
    errors = []
    for _ in range(40):
        (checked,) = rig.run(0.05)
        true = next(reading for reading in rig.true.readings if reading.stove == rig.stove)
        errors.append(checked.soft_gas_flow / true.gas_flow - 1)
    assert abs(np.mean(errors)) < 0.015


def test_it_keeps_learning_a_small_lasting_change():
    rig = Rig(demo_profile())
    rig.inject(FaultKind.DRIFT, "gas_flow", size=0.02, ramp=0)
    results = rig.run(50)
    assert not any(each.suspect for each in results)
    errors = [each.reading.gas_flow / each.soft_gas_flow - 1 for each in results]
    assert np.mean(errors[-200:]) < 0.7 * np.mean(errors[:200])


def test_a_drifting_gauge_is_blamed_and_takes_its_soft_meter_with_it():
    rig = Rig(demo_profile())
    rig.inject(FaultKind.DRIFT, "gas_pressure", size=-0.4)
    checked = rig.run(15)[-1]
    assert list(checked.suspect) == ["gas_pressure"]
    assert checked.soft_gas_flow is None


def test_a_dome_that_steps_is_distrusted_until_it_steps_back(rig):
    rig.inject(FaultKind.DRIFT, "dome_temp", size=-0.1, ramp=0)
    assert "jumped" in str(rig.run(5)[-1].suspect["dome_temp"])
    rig.shown.clear()
    assert not rig.run(6)[-1].suspect


def test_an_intermittent_meter_is_trusted_ever_more_slowly():
    rig, results = Rig(demo_profile()), []
    for _ in range(10):
        rig.inject(FaultKind.NO_FLOW_METERS, None, duration=30)
        results += rig.run(3)
    assert spells(results, "gas_flow").count(True) <= 2


def test_one_lost_value_is_dropped_without_a_flag(rig):
    rig.inject(FaultKind.NO_FLOW_METERS, None, duration=3)
    results = rig.run(1)
    assert results[0].reading.gas_flow is None
    assert not any(each.suspect for each in results)


@pytest.mark.parametrize(
    "upset",
    [
        Fault(FaultKind.PRESSURE_DIP, duration=300),
        Fault(FaultKind.PRESSURE_DIP, size=0.7, ramp=0, duration=120),
        Fault(FaultKind.LEAN_GAS, duration=600),
        Fault(FaultKind.FURNACE_STOP, duration=600),
    ],
)
def test_process_upsets_raise_no_flag(rig, upset):
    rig.shown.inject(upset)
    rig.healthy.inject(upset)
    for _ in range(50):
        rig.run(0.5)
        assert not any(each.suspect for each in rig.all.values())


def test_whole_cycles_raise_no_flag(rig):
    assert not any(each.suspect for each in rig.run(190))


def test_a_transferred_stove_takes_its_scale_from_its_own_meter():
    history = demo_history()
    name = Rig(None).stove
    del history[name]
    results = Rig(fit_profile(DEMO.site, history)).run(10)
    assert not any(each.suspect for each in results)
    assert np.mean([r.soft_gas_flow / r.reading.gas_flow for r in results]) == pytest.approx(
        1, 0.01
    )


def test_the_memory_survives_storage(rig):
    rig.inject(FaultKind.DRIFT, "gas_flow")
    rig.run(8)
    stored = msgspec.msgpack.encode(rig.memory)
    assert msgspec.msgpack.decode(stored, type=SensorMemory) == rig.memory
    assert len(stored) < 8000
