"""Forecasts, failover and the Q-network on the screens."""

import msgspec
import pytest
from msgspec.structs import replace

from dashboard.room.blast import Curve
from dashboard.room.frame import render_frame
from dashboard.room.screen import Screen
from stoveops.control.desk import Desk
from stoveops.control.intake import receive
from stoveops.control.models import ControlLoop
from stoveops.process.advice import HOLD, Advice, Valves, say
from stoveops.process.periods import MINUTE_MS
from tests.support.shift import sample_at

STOVE = "/batteries/test/stoves/S1/"
FORECAST = {
    "id": 1,
    "kind": "start",
    "start_ms": 0,
    "step_seconds": 60,
    "blast_temp": [1190 - minute for minute in range(61)],
    "low": [1187 - minute for minute in range(61)],
    "high": [1193 - minute for minute in range(61)],
    "outlet_temp": [],
    "set_point": None,
    "minutes_to_loss": None,
    "warnings": [],
}


@pytest.mark.parametrize(
    ("said", "words"),
    [
        ({}, "Peaks at 1190 °C, ends at 1130 °C"),
        ({"set_point": 1120, "minutes_to_loss": 72}, "Holds 1120 °C to the end of the blow"),
        ({"set_point": 1140, "minutes_to_loss": 52}, "Loses 1140 °C about 8 min before the end"),
        ({"warnings": ["Too few cases."]}, "Too few cases."),
    ],
)
def test_the_overview_says_whether_the_blast_will_hold(room, said, words):
    room.feed()
    assert "No forecast." in room.text()
    ControlLoop.objects.update(forecasts={"S3": FORECAST | said})
    assert words in room.text()
    room.wait(9)
    assert words not in room.text()


def test_a_blow_is_drawn_against_its_forecast_with_a_gap_where_readings_are_missing(room):
    room.feed(180)
    room.wait(180)
    room.feed(60)
    ControlLoop.objects.update(forecasts={"S3": FORECAST})
    frame = render_frame(Screen("test", "S3"), Desk.load(room.battery.pk))
    figure = msgspec.json.decode(frame.as_json())["figures"]["blow"]
    traces = {trace["name"]: trace["y"] for trace in figure["data"]}
    assert traces["Forecast"] == FORECAST["blast_temp"]
    assert (max(traces["90% band"]), min(traces["90% band"])) == (1193, 1127)
    measured = [value and round(value) for value in traces["Measured"]]
    assert measured == [1180, 1180, 1180, 1180, None, None, 1180, 1180]


def test_a_failover_to_rl_is_announced_with_its_q_values_and_attention(room):
    room.feed()
    findings = Desk.load(room.battery.pk).findings
    outcome = findings["S1"].outcome
    detail = {"q": [0.25, -0.5, -1.0], "attention": [0.02] * 14 + [0.72]}
    outcome.controller, outcome.failed_over = "rl", True
    outcome.advice = {
        "expert": Advice(HOLD, say("No meters."), able=False),
        "rl": Advice(Valves(gas=54.5), say("Less gas is best."), detail=detail),
    }
    ControlLoop.objects.update(latest=msgspec.msgpack.encode(findings))
    text = room.text(STOVE)
    assert "Failover: RL has taken over. No meters." in room.text()
    assert "RL in charge Gas valve 55.0 → 54.5 %" in text
    assert "Less gas 0.250 Hold -0.500 More gas -1.000" in text
    assert "2.0% " * 14 + "72.0%" in text


def test_a_forecast_is_doubted_when_the_blast_thermocouple_fails(room):
    room.feed()
    ControlLoop.objects.update(forecasts={"S3": FORECAST})
    assert "cannot be checked" not in room.text()
    room.wait(3)
    sample = sample_at(room.now)
    sample.readings[-1] = replace(sample.readings[-1], blast_temp=None, bad=("blast_temp",))
    receive(room.battery, [sample])
    ControlLoop.objects.update(forecasts={"S3": FORECAST})
    assert "the forecast cannot be checked" in room.text()


def test_coming_blows_are_drawn_from_the_end_of_the_blow_before(room):
    room.feed()
    blow_ms = Desk.load(room.battery.pk).findings["S3"].phase_since_ms
    burn_ends = {"S1": blow_ms + 110 * MINUTE_MS, "S2": blow_ms + 50 * MINUTE_MS}
    coming = {n: FORECAST | {"kind": "provisional", "start_ms": ms} for n, ms in burn_ends.items()}
    ControlLoop.objects.update(forecasts=coming)
    curves = Curve.current(Desk.load(room.battery.pk))
    minutes = {name: (curve.start_ms - blow_ms) / MINUTE_MS for name, curve in curves.items()}
    assert minutes == {"S1": 120, "S2": 60}
