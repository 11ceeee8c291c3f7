"""What is abnormal is said in words."""

import re

import pytest

from stoveops.control import commands, decisions
from stoveops.control.models import Command, ControlLoop
from stoveops.plant.ingest import store_samples
from stoveops.plant.models import Battery
from stoveops.plant.sites import save_site
from stoveops.process.advice import Valves
from tests.support.plant import SITE_FILE
from tests.support.shift import sample_at


def test_stale_readings_are_marked_and_their_advice_is_withheld(room):
    room.recommend()
    assert "Recommended by Expert" in room.text()
    room.wait(9)
    text = room.text()
    assert "No fresh readings The values shown are stale, from 2026-03-14 09:10:00." in text
    assert "Recommended" not in text
    assert "Normal" not in text
    assert 'class="overview stale"' in room.html()


def test_a_stalled_worker_is_told_from_a_dead_link(room):
    room.feed()
    room.wait(30)
    store_samples(room.battery, [sample_at(room.now)])
    assert "Control loop stalled" in room.text()


def test_before_the_first_tick_no_values_are_called_stale(room):
    store_samples(room.battery, [sample_at(room.now)])
    room.wait(30)
    assert "No fresh readings" in room.text()
    assert "The values shown" not in room.text()


def test_a_stove_that_falls_silent_is_stale_alone(room):
    room.feed()
    room.feed(30, stoves=("S2", "S3"))
    assert room.text().count("No fresh readings from this stove") == 1
    assert room.html().count('class="card stove alarm stale"') == 1


def test_a_link_fault_is_a_banner(room):
    room.feed()
    room.link(problem="The PLC does not answer.")
    assert "Link fault The PLC does not answer." in room.text()


@pytest.mark.parametrize(
    ("signals", "words"),
    [
        ({"dome_temp": 1410.0}, "Dome: over limit"),
        ({"dome_temp": 1390.0}, "Cutback The dome is at 1390 °C"),
        ({"waste_gas_temp": 395.0}, "Waste gas: near limit"),
        ({"gas_pressure": 1.5}, "Gas pressure: low"),
    ],
)
def test_limits(room, signals, words):
    room.feed(**signals)
    assert words in room.text()


def test_dead_meters_are_announced_and_the_ratio_becomes_an_estimate(room):
    room.feed()
    assert "Air/gas 0.500" in room.text("/batteries/test/stoves/S1/")
    room.feed(60, gas_flow=None)
    text = room.text("/batteries/test/stoves/S1/")
    assert "Gas flow suspect" in text
    assert "so the valves are held. The expert needs both flow meters." in text
    assert "Air/gas, est. 0.500" in text
    room.feed(60, gas_flow=None, gas_valve=None)
    assert re.search(r"Air/gas(, est.)? —", room.text("/batteries/test/stoves/S1/"))


def test_notices_beyond_a_panels_room_are_counted_and_named(room):
    room.feed()
    room.feed(60, dome_temp=1410.0, gas_flow=None, air_flow=None, waste_gas_temp=None)
    assert re.search(r"\d more: [^:]*Air flow suspect", room.text())
    assert "more:" not in room.text("/batteries/test/stoves/S1/")


def test_an_overloaded_server_is_said_for_a_minute(room):
    room.feed()
    ControlLoop.objects.update(shed_at=room.now)
    assert "The server is overloaded" in room.text()
    room.feed(63)
    assert "overloaded" not in room.text()


def test_with_writing_off_an_approved_move_is_an_instruction(room, supervisor):
    standing = room.recommend()
    decisions.approve(standing, supervisor)
    text = room.text()
    assert f"Move by hand now 300 s left Gas valve 55.0 → {standing.gas_valve} %" in text
    room.wait(9)
    assert "Move by hand" not in room.text()


@pytest.mark.parametrize("status", Command.Status.values)
def test_each_state_of_a_command_is_shown(room, status):
    link = '[link]\nprotocol = "modbus"\nhost = "127.0.0.1"\nport = 5020\n'
    Battery.objects.update(site_file=SITE_FILE + link)
    room.feed()
    commands.issue(room.control.stove, Valves(gas=54), "expert", {})
    Command.objects.update(status=status, note="A note.")
    assert f"Last command {status} Gas valve 54.0 %. A note." in room.text()


def test_a_stove_that_cannot_be_written_says_why(room):
    room.feed()
    room.link(writes_enabled=True, blocked={"S1": "The PLC has it in local."})
    assert "Cannot write The PLC has it in local." in room.text()


def test_a_blast_below_its_set_point_is_said_without_a_forecast(room):
    set_point = "on_blast_minutes = 60\nblast_set_point = 1200"
    room.battery = save_site(SITE_FILE.replace("on_blast_minutes = 60", set_point), "tests")
    room.feed(300)
    assert "20 °C below the 1200 °C set point" in room.text()
