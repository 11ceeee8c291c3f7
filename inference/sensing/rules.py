"""What is normal for each kind of signal."""

from dataclasses import replace
from math import inf

from inference.profile.traits import BLAST_SIGNALS, StoveProfile
from inference.sensing.watch import Rules
from stoveops.process.phases import BLAST_FLOWING, GAS_FLOWING
from stoveops.process.signals import Phase

TEMPERATURES = ("dome_temp", "waste_gas_temp")  # watched in every phase
WATCHED: dict[Phase | None, tuple[str, ...]] = {
    Phase.ON_GAS: (*TEMPERATURES, "gas_pressure", "air_pressure", "gas_flow", "air_flow"),
    Phase.ON_BLAST: (*TEMPERATURES, *BLAST_SIGNALS),
}
IDLE_PRESSURE = 0.5  # kPa

# Healthy slow sensors have been seen unchanged for over an hour, but no stove rests for two.
_THERMOCOUPLE = Rules(least_spike=15.0, fastest=3.0, smooth_still_seconds=7200.0)
_BLAST_TEMPERATURE = Rules(least_spike=25.0)
_PRESSURE = Rules(least_spike=1.0, resting_below=IDLE_PRESSURE)
_FLOW = Rules(least_spike=inf, resting_below=GAS_FLOWING)  # the soft meter finds its spikes
KINDS = {
    "dome_temp": _THERMOCOUPLE,
    "waste_gas_temp": _THERMOCOUPLE,
    "blast_temp": _BLAST_TEMPERATURE,
    "outlet_temp": _BLAST_TEMPERATURE,
    "gas_pressure": _PRESSURE,
    "air_pressure": _PRESSURE,
    "gas_flow": _FLOW,
    "air_flow": _FLOW,
    "blast_flow": Rules(least_spike=BLAST_FLOWING, resting_below=BLAST_FLOWING),
}


def stove_rules(sample_seconds: float, profile: StoveProfile | None) -> dict[str, Rules]:
    known = profile.signals if profile else {}
    return {
        name: replace(
            kind,
            sample_seconds=sample_seconds,
            known_still_seconds=known[name].still_seconds if name in known else 0.0,
        )
        for name, kind in KINDS.items()
    }
