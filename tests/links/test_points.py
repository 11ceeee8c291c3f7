import math

import pytest

from stoveops.links.base import Raw
from stoveops.process.signals import Phase
from tests.links.sites import scan_with, site_text, understood

BAD = Raw(1234.0, "BadSensorFailure")


def read(values, options=None):
    options = options or {}
    lines = [f'"{name}" = {{ address = 0 {options.get(name, "")} }}' for name in values]
    return understood(site_text("\n".join(lines)), scan_with(values))


@pytest.mark.parametrize(
    ("signal", "options", "raw", "expected"),
    [
        ("dome_temp", ', unit = "°F"', 2372, 1300),
        ("dome_temp", ', unit = "deg F", scale = 0.1', 23720, 1300),
        ("dome_temp", ', unit = "K"', 1573.15, 1300),
        ("gas_pressure", ', unit = "mbar"', 80, 8),
        ("gas_pressure", ', unit = "mmH₂O"', 1000, 9.8066),
        ("blast_flow", ', unit = "nm3/min"', 3400, 204_000),
        ("gas_valve", ", scale = 0.00625, offset = -25", 12_000, 50),  # 4 to 20 mA, in µA
    ],
)
def test_scaling_comes_first_and_then_the_unit(signal, options, raw, expected):
    _, readings = read({f"S1.{signal}": raw}, {f"S1.{signal}": options})
    assert getattr(readings["S1"], signal) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("raw", [BAD, math.nan, math.inf, 0.0, 3276.7, "Shutdown"])
def test_a_bad_value_is_blank_and_named_never_clamped(raw):
    points, readings = read({"S1.dome_temp": raw, "S1.gas_valve": 50})
    assert (readings["S1"].dome_temp, readings["S1"].bad) == (None, ("dome_temp",))
    assert readings["S1"].gas_valve == 50
    assert points["S1.dome_temp"].quality == "bad"


@pytest.mark.parametrize(("word", "dome"), [(0b0111, 1300), (0b1000, None), (BAD, None)])
def test_a_fault_bit_condemns_its_sensor(word, dome):
    values = {"S1.dome_temp": 1300, "S1.dome_temp_fault": word}
    assert read(values, {"S1.dome_temp_fault": ", bit = 3"})[1]["S1"].dome_temp == dome


@pytest.mark.parametrize(
    ("first", "second", "used", "quality"),
    [
        (1300, 1310, 1310, "good"),
        (1390, 1200, 1390, "uncertain"),
        (0.0, 1310, 1310, "bad"),
        (1300, BAD, 1300, "good"),
        (BAD, 3276.7, None, "bad"),
    ],
)
def test_the_higher_good_one_of_duplicate_sensors_counts(first, second, used, quality):
    points, readings = read({"S1.dome_temp": first, "S1.dome_temp_2": second})
    assert readings["S1"].dome_temp == used
    assert readings["S1"].bad == (() if used else ("dome_temp",))
    assert points["S1.dome_temp"].quality == quality


@pytest.mark.parametrize(
    ("values", "phase"),
    [
        ({"S1.phase": 2, "S1.gas_valve": 50}, Phase.ON_BLAST),
        ({"S1.phase": 1.0}, Phase.ON_GAS),
        ({"S1.phase": "bottled"}, Phase.BOTTLED),
        ({"S1.phase": 7}, None),
        ({"S1.on_gas": 0, "S1.on_blast": 1}, Phase.ON_BLAST),
        ({"S1.on_gas": 0, "S1.on_blast": 0}, Phase.CHANGEOVER),
        ({"S1.on_gas": 1, "S1.on_blast": 1}, None),
        ({"S1.gas_valve": 50}, Phase.ON_GAS),
        ({"S1.gas_valve": 0, "S1.blast_flow": 200_000}, Phase.ON_BLAST),
    ],
)
def test_the_phase_is_read_or_else_inferred(values, phase):
    assert read(values | {"S1.dome_temp": 1300})[1]["S1"].phase == phase


def test_a_header_serves_every_stove_and_the_blast_main_only_the_blowing_one():
    shared = {"gas_pressure": 8, "blast_temp": 1170, "blast_flow": 200_000}
    _, readings = read(shared | {"S1.gas_valve": 50, "S2.phase": 2})
    found = [(r.phase, r.gas_pressure, r.blast_temp) for r in readings.values()]
    assert found == [(Phase.ON_GAS, 8, None), (Phase.ON_BLAST, 8, 1170)]
