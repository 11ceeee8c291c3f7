import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stoveops.process.errors import InputError
from stoveops.process.samples import parse_samples
from stoveops.process.signals import SIGNALS
from stoveops.process.site import parse_site
from tests.support.plant import SITE_FILE

SITE = parse_site(SITE_FILE)


def parse(time="2026-03-14T08:00:03+08:00", **reading):
    text = json.dumps({"time": time, "readings": [{"stove": "S1", **reading}]})
    return parse_samples(text, SITE)[0]


def test_a_time_without_an_offset_is_in_the_plants_zone():
    assert parse("2026-07-01T12:00:00").time.isoformat() == "2026-07-01T12:00:00+02:00"


@pytest.mark.parametrize("time", ["2026-10-25T02:30:00", "2026-03-29T02:30:00"])
def test_a_time_that_daylight_saving_blurs_needs_its_offset(time):
    with pytest.raises(InputError, match="daylight-saving"):
        parse(time)


@pytest.mark.parametrize("dead", [0.0, 3276.7, -3276.8])
def test_a_dead_thermocouple_is_bad_and_not_clamped(dead):
    reading = parse(dome_temp=dead, gas_flow=0, air_flow=None).readings[0]
    assert (reading.dome_temp, reading.gas_flow, reading.bad) == (None, 0, ("dome_temp",))


@pytest.mark.parametrize(
    ("signals", "phase"),
    [
        ({"gas_valve": 50, "blast_flow": 0}, "on_gas"),
        ({"gas_flow": 20_000}, "on_gas"),
        ({"gas_valve": 0, "blast_flow": 70_000}, "on_blast"),
        ({"gas_valve": 0, "blast_temp": 1100}, "on_blast"),
        ({"gas_valve": 0.3, "blast_flow": 40}, "changeover"),
        ({"dome_temp": 1200}, None),
        ({"gas_valve": 50, "phase": "bottled"}, "bottled"),
    ],
)
def test_the_phase_is_inferred_only_when_not_given(signals, phase):
    assert parse(**signals).readings[0].phase == phase


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"stove": "S9"}, "Unknown stove 'S9'"),
        ({"dome": 1200}, "unknown field `dome`"),
        ({"dome_temp": "hot"}, "dome_temp"),
        ({"phase": "burning"}, "phase"),
        ({"bad": ["mood"]}, "mood"),
        ({"time": "0001-01-01T00:00:00Z"}, "not between"),
        ({"time": "yesterday"}, "time"),
    ],
)
def test_a_mistake_is_named(fields, cause):
    with pytest.raises(InputError, match=cause):
        parse(**fields)


def test_deep_nesting_is_refused():
    with pytest.raises(InputError):
        parse_samples("[" * 100_000, SITE)


@given(st.dictionaries(st.sampled_from(list(SIGNALS)), st.floats(allow_nan=False, width=32)))
def test_a_value_is_kept_exactly_or_marked_bad(signals):
    signals = {name: max(-1e30, min(value, 1e30)) for name, value in signals.items()}
    reading = parse(**signals).readings[0]
    for name, value in signals.items():
        assert getattr(reading, name) == (None if name in reading.bad else value)
        assert name in reading.bad or SIGNALS[name].low <= value <= SIGNALS[name].high
