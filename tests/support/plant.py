"""A small battery and hand-made samples, for tests that need no simulator."""

from stoveops.process.signals import Phase, Reading, Sample

SITE_FILE = """
[battery]
slug = "test"
name = "Test furnace"
time_zone = "Europe/Berlin"
stoves = ["S1", "S2", "S3"]
on_gas_minutes = 110
on_blast_minutes = 60

[limits]
dome_target = 1350
dome_max = 1400
waste_gas_max = 400
gas_pressure_min = 2.0
gas_valve = [20, 95]
air_valve = [30, 90]
"""

BURNING = {
    "gas_pressure": 5.0,
    "air_pressure": 4.5,
    "gas_valve": 55.0,
    "air_valve": 60.0,
    "dome_temp": 1290.0,
    "waste_gas_temp": 250.0,
    "gas_flow": 20_000.0,
    "air_flow": 10_000.0,
}


def reading(stove="S1", phase=Phase.ON_GAS, **signals):
    return Reading(stove, phase, **BURNING | signals)


def sample(time, phase=Phase.ON_GAS, **signals):
    """Of S1 alone."""
    return Sample(time, [reading("S1", phase, **signals)])
