"""The controllers that every other is measured against."""

import math

from msgspec import Struct

from stoveops.process.advice import Valves
from stoveops.process.signals import Phase, Reading, Sample
from stoveops.process.site import Site

DEADBAND = 0.008  # share of the ratio
VALVE_STEP = 0.4  # % of travel
CLIMB_SECONDS = 120.0
CLIMB_STEP = 0.013  # share of the ratio
FILTER_SECONDS = 6.0  # on the meters, whose noise is as wide as the deadband


def never_move(sample: Sample) -> dict[str, Valves]:
    return {}


class _Burn(Struct):
    wanted: float  # air/gas
    seconds: float = 0.0
    ratio: float | None = None
    dome: float | None = None
    dome_before: float | None = None
    direction: int = 1
    next_climb: float = CLIMB_SECONDS


class ReferenceExpert:
    """Holds a metered ratio with the gas valve, and climbs toward the hottest dome.

    Each burn starts from the plant's usual best ratio. It trusts its meters, and knows no dome cap.
    """

    def __init__(self, site: Site, usual_ratios: dict[str, float]) -> None:
        self._limits, self._usual = site.limits, usual_ratios
        self._seconds = site.battery.sample_seconds
        self._gain = 1 - math.exp(-self._seconds / FILTER_SECONDS)
        self._burns: dict[str, _Burn] = {}

    def __call__(self, sample: Sample) -> dict[str, Valves]:
        moves = {}
        for reading in sample.readings:
            stove = reading.stove
            if reading.phase is not Phase.ON_GAS:
                self._burns.pop(stove, None)
                continue
            if stove not in self._burns:
                self._burns[stove] = _Burn(self._usual[stove])
            burn = self._burns[stove]
            burn.seconds += self._seconds
            if burn.seconds > self._limits.light_off_seconds:
                self._climb(burn, reading.dome_temp)
                if (gas := self._hold_ratio(burn, reading)) is not None:
                    moves[stove] = Valves(gas)
        return moves

    def _climb(self, burn: _Burn, dome: float | None) -> None:
        if dome is None:
            return
        burn.dome = self._filtered(burn.dome, dome)
        if burn.seconds >= burn.next_climb:
            if burn.dome_before is not None and burn.dome < burn.dome_before:
                burn.direction = -burn.direction
            burn.wanted *= 1 + burn.direction * CLIMB_STEP
            burn.dome_before, burn.next_climb = burn.dome, burn.seconds + CLIMB_SECONDS

    def _hold_ratio(self, burn: _Burn, reading: Reading) -> float | None:
        if not (reading.gas_flow and reading.air_flow) or reading.gas_valve is None:
            return None
        burn.ratio = self._filtered(burn.ratio, reading.air_flow / reading.gas_flow)
        too_lean = burn.ratio / burn.wanted - 1
        if abs(too_lean) <= DEADBAND:
            return None
        low, high = self._limits.gas_valve
        return min(max(reading.gas_valve + math.copysign(VALVE_STEP, too_lean), low), high)

    def _filtered(self, before: float | None, value: float) -> float:
        return value if before is None else before + (value - before) * self._gain
