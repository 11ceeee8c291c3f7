"""A battery's rollups laid out as tables, with a line for each stove and a column a minute."""

from collections.abc import Mapping, Sequence
from math import ceil

import numpy as np
from numpy.typing import NDArray

from stoveops.process.blast_heat import blown_by_stove
from stoveops.process.buckets import Buckets, Floats, Times
from stoveops.process.periods import MINUTE_MS
from stoveops.process.phases import BLAST_FLOWING, GAS_FLOWING
from stoveops.process.signals import Phase
from stoveops.process.site import Site
from stoveops.shifts.frozen import Fault

NEARLY_ALL = 0.9  # of a minute's readings: one dropped sample does not spoil it


class Minutes:
    """What is unknown is NaN in a table of values, and 0 in a table of amounts or seconds."""

    def __init__(
        self, buckets: Mapping[str, Buckets], period: range, faults: Sequence[Fault], site: Site
    ) -> None:
        """`buckets` reach some minutes beyond the period, to tell handovers and light-offs."""
        self.stoves, self._faults = list(buckets), faults
        self.start_ms = np.arange(period.start, period.stop, MINUTE_MS)
        every = [own.widened(MINUTE_MS, by_phase=False) for own in buckets.values()]
        self.seconds = self._amounts([(own.start_ms, own.seconds()) for own in every])
        self.dome_high = self._values([(own.start_ms, own.high("dome_temp")) for own in every])
        self.dome_known = ~np.isnan(self.dome_high) & self._trusted("dome_temp")
        self._lay_out_burns([own.during(Phase.ON_GAS) for own in buckets.values()], site)
        self._lay_out_blows(buckets)
        unphased = [own.rows(own.phase == 0) for own in buckets.values()]
        self._phase_unknown = self._amounts([(own.start_ms, own.seconds()) for own in unphased]) > 0

    def columns(self, period: range) -> slice:
        return slice(*np.searchsorted(self.start_ms, (period.start, period.stop)))

    @property
    def metered(self) -> NDArray[np.bool_]:
        """The minutes in which all the gas that was burnt and all the heat given are known."""
        known = (
            (self.seconds > 0)
            & (self.seconds >= NEARLY_ALL * self.seconds.max(axis=0))
            & (self.gas_seconds >= NEARLY_ALL * self.on_gas_seconds)
            & (self.heat_seconds >= NEARLY_ALL * self.on_blast_seconds)
        )
        return (known & ~self._phase_unknown).all(axis=0)

    def _lay_out_burns(self, burns: list[Buckets], site: Site) -> None:
        self.on_gas_seconds = self._amounts([(own.start_ms, own.seconds()) for own in burns])
        flow = self._values([(own.start_ms, own.mean("gas_flow")) for own in burns])
        seconds = self._amounts([(own.start_ms, own.seconds("gas_flow")) for own in burns])
        # A meter that shows no flow through a burner on gas has failed.
        self.gas_seconds = seconds * ((flow > GAS_FLOWING) & self._trusted("gas_flow"))
        self.gas = np.nan_to_num(flow) * self.gas_seconds / 3600
        self.waste_gas_high = self._values([(b.start_ms, b.high("waste_gas_temp")) for b in burns])
        known = self._amounts([(own.start_ms, own.seconds("waste_gas_temp")) for own in burns])
        self.waste_gas_seconds = known * self._trusted("waste_gas_temp")
        # As for the alarm, the pressure does not count until the burner is alight.
        lighting_ms = (ceil(site.limits.light_off_seconds / 60) + 1) * MINUTE_MS
        lit = [own.rows(np.isin(own.start_ms - lighting_ms, own.start_ms)) for own in burns]
        pressure = self._values([(own.start_ms, own.low("gas_pressure")) for own in lit])
        self.gas_pressure_low = np.where(self._trusted("gas_pressure"), pressure, np.nan)

    def _lay_out_blows(self, buckets: Mapping[str, Buckets]) -> None:
        blows = [own.during(Phase.ON_BLAST) for own in buckets.values()]
        self.on_blast_seconds = self._amounts([(own.start_ms, own.seconds()) for own in blows])
        flow = self._values([(own.start_ms, own.mean("blast_flow")) for own in blows])
        # With the furnace off wind, the thermocouple only shows the main cooling.
        counts = self._trusted("blast_temp") & ~(flow <= BLAST_FLOWING)
        seconds = self._amounts([(own.start_ms, own.seconds("blast_temp")) for own in blows])
        self.blast_seconds = seconds * counts
        self.blast_mean = self._values([(own.start_ms, own.mean("blast_temp")) for own in blows])
        lowest = self._values([(own.start_ms, own.low("blast_temp")) for own in blows])
        self.blast_low = np.where(counts, lowest, np.nan)
        blown, counts = blown_by_stove(buckets).values(), counts & self._trusted("blast_flow")
        self.heat = self._amounts([(own.start_ms, own.heat) for own in blown]) * counts
        self.heat_seconds = self._amounts([(own.start_ms, own.seconds) for own in blown]) * counts

    def _trusted(self, signal: str) -> NDArray[np.bool_]:
        trusted = np.ones((len(self.stoves), len(self.start_ms)), bool)
        for stove, bad, period in self._faults:
            if stove in self.stoves and bad in (signal, ""):
                touched = range(period.start - MINUTE_MS + 1, period.stop)
                trusted[self.stoves.index(stove), self.columns(touched)] = False
        return trusted

    def _values(self, lines: list[tuple[Times, Floats]]) -> Floats:
        table = np.full((len(lines), len(self.start_ms)), np.nan)
        for line, (start_ms, values) in zip(table, lines, strict=True):
            inside = np.isin(start_ms, self.start_ms)
            line[np.searchsorted(self.start_ms, start_ms[inside])] = values[inside]
        return table

    def _amounts(self, lines: list[tuple[Times, Floats]]) -> Floats:
        return np.nan_to_num(self._values(lines))
