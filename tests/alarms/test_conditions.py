from datetime import timedelta

import pytest

from stoveops.alarms.handling import acknowledge
from stoveops.control.intake import receive
from stoveops.control.models import ControlLoop, StoveControl
from stoveops.plant.sites import save_site
from stoveops.process.advice import Valves
from stoveops.process.signals import Phase
from stoveops.simulator.battery import SimulatedBattery
from stoveops.simulator.designs import DEMO
from stoveops.simulator.faults import Fault, FaultKind
from stoveops.simulator.recording import drive
from tests.support.shift import stretch


def test_a_hot_dome_alarms_with_its_value_and_returns(hot):
    assert hot.announced == ["S1 Dome temperature high"]
    assert hot.alarm().detail[0]["values"]["value"] >= 1400
    hot.cool()
    assert hot.alarm().state == "returned"


def test_a_dome_alarm_stands_when_its_thermocouple_fails(hot):
    hot.feed(120, dome_temp=None)
    assert hot.alarm().active
    assert hot.announced == ["S1 Dome temperature high", "S1 Sensor fault: Dome"]


def test_the_waste_gas_alarm_rests_while_the_stove_is_off_gas(room, operator):
    room.ramp("waste_gas_temp", 250, 404)
    acknowledge(room.alarm("waste_gas"), 1, operator)
    room.now += timedelta(seconds=3)
    [sample] = stretch(room.now, 3, waste_gas_temp=404)
    sample.readings[0].phase = Phase.CHANGEOVER
    receive(room.battery, [sample])
    assert room.alarm("waste_gas").state == "suppressed"


def test_a_dead_meter_and_its_failover_are_one_alarm(room):
    room.feed(300)
    room.feed(300, gas_flow=0.0)
    room.feed(600)
    assert room.announced == ["S1 Sensor fault: Gas flow"]
    assert "valves are held" in room.alarm("sensor").detail[1]["template"]
    assert not room.alarm("sensor").active


def test_a_lost_rack_is_one_alarm(room):
    room.feed(120, dome_temp=None, waste_gas_temp=None, gas_pressure=None, air_pressure=None)
    room.feed(600)
    assert room.announced == ["S1 Instruments lost"]


def test_a_stove_that_falls_silent_alarms(room):
    room.feed(120, stoves=("S1", "S3"))
    assert room.announced == ["S2 Instruments lost"]


def test_a_main_controller_that_cannot_work_alarms(room):
    StoveControl.objects.filter(stove__name="S1").update(main="rl")
    room.feed(120)
    assert room.announced == ["S1 Controller failover"]


def test_a_stopped_fan_is_one_alarm_but_hides_no_other_for_good(room):
    def starved(battery, samples):
        for reading in (reading for sample in samples for reading in sample.readings[:2]):
            reading.air_pressure, reading.air_flow = reading.air_pressure / 25, reading.air_flow / 5
        receive(battery, samples)

    room.feed(300)
    room.feed(300, through=starved)
    assert room.announced == ["Air pressure low"]
    room.now += timedelta(minutes=25)
    room.feed(300, through=starved)
    assert "S1 Firing rich" in room.announced


def test_a_late_changeover_is_one_alarm(room):
    room.feed(77 * 60)
    assert room.announced == []
    room.feed(120)
    assert room.announced == ["Changeover overdue"]


def test_a_long_outage_is_not_taken_for_a_long_phase(room):
    room.now += timedelta(hours=3)
    room.feed(60)
    assert room.announced == []


@pytest.mark.parametrize(("loss", "alarms"), [(58, []), (45, ["S3 Blast shortfall forecast"])])
def test_a_forecast_that_loses_the_set_point_early_alarms(room, loss, alarms):
    forecast = {"blast_temp": [1170] * 61, "step_seconds": 60, "minutes_to_loss": loss}
    ControlLoop.objects.update(forecasts={"S3": forecast})
    room.feed(200)
    assert room.announced == alarms


class TestSimulated:
    @pytest.fixture
    def run(self, room):
        self.plant = SimulatedBattery(DEMO, seed=5)
        battery = save_site(DEMO.site_text, "tests")
        return lambda hours, **how: receive(battery, list(drive(self.plant, hours, **how)))

    def test_a_healthy_hour_and_its_changeover_are_quiet(self, room, run):
        run(1.2)
        assert room.announced == []

    @pytest.mark.parametrize("size", [0.5, 0.8], ids=["below the minimum", "tripping the burners"])
    def test_a_header_dip_is_one_alarm(self, room, run, size):
        run(0.15)
        self.plant.inject(Fault(FaultKind.PRESSURE_DIP, size=size, duration=240))
        run(0.3)
        assert room.announced == ["Gas pressure low"]
        assert not room.alarm("gas_pressure").active

    def test_too_much_gas_is_rich_firing(self, room, run):
        run(0.3)
        burning = next(it for it in self.plant.step().readings if it.phase is Phase.ON_GAS)
        self.plant.move(burning.stove, Valves(gas=burning.gas_valve + 15))
        run(0.1, decide=lambda sample: {})
        assert room.announced == [f"{burning.stove} Firing rich"]
