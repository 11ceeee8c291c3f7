"""What a cycle burnt and gave. A figure is None rather than wrong when its instrument failed."""

from collections.abc import Collection, Mapping
from copy import copy
from functools import cached_property

import numpy as np
from msgspec import Struct

from stoveops.process.blast_heat import Blown, blown_by_stove
from stoveops.process.buckets import Buckets
from stoveops.process.cycles import CutCycle
from stoveops.process.history import History
from stoveops.process.periods import MINUTE_MS
from stoveops.process.signals import Phase
from stoveops.process.site import Site
from stoveops.process.soundness import FLOWING, is_frozen

# An instrument must work for this share of a burn or blow. Its mean stands in for the rest.
ENOUGH = 0.95
BURN_SIGNALS = ("gas_flow", "dome_temp", "waste_gas_temp")
BLOW_SIGNALS = ("blast_flow", "blast_temp")


class Figures(Struct):
    burn_seconds: float | None = None  # on gas
    blow_seconds: float | None = None
    coverage: float | None = None  # the share of the cycle that has readings
    gas: float | None = None  # Nm³
    blast_volume: float | None = None  # Nm³
    heat: float | None = None  # GJ
    gas_per_heat: float | None = None  # Nm³/GJ; only of a whole, regular cycle
    dome_peak: float | None = None  # °C, on gas
    waste_gas_peak: float | None = None
    blast_mean: float | None = None
    blast_lowest: float | None = None
    failed: list[str] = []  # signals that were measured, but not well enough


class Ledger:
    """A battery's minutes, ready to give the figures of the cycles that lie within them."""

    def __init__(self, minutes: Mapping[str, Buckets], site: Site) -> None:
        self._minutes, self._site = minutes, site
        self._blown = blown_by_stove(minutes)

    @classmethod
    def of_history(cls, history: History, site: Site) -> "Ledger":
        return cls({name: Buckets.of_history(own, site) for name, own in history.items()}, site)

    def under(self, site: Site) -> "Ledger":
        """The same minutes, judged by another set point."""
        other = copy(self)
        other._site = site
        return other

    def figures(self, stove: str, cycle: CutCycle, distrusted: Collection[str] = ()) -> Figures:
        """`distrusted` names the signals that the sensor checks caught out during the burn."""
        minutes, end_ms = self._minutes[stove], cycle.blast_end_ms or cycle.gas_end_ms
        figures = Figures(coverage=_Stretch(minutes, cycle.gas_start_ms, end_ms).coverage)

        burn = _Stretch(minutes, cycle.gas_start_ms, cycle.gas_end_ms, Phase.ON_GAS)
        sound = self._sound(burn, BURN_SIGNALS, distrusted, figures)
        figures.burn_seconds = burn.seconds
        if "gas_flow" in sound:
            figures.gas = float(burn.whole.mean("gas_flow")[0]) * burn.seconds / 3600
        if "dome_temp" in sound:
            figures.dome_peak = float(burn.whole.high("dome_temp")[0])
        if "waste_gas_temp" in sound:
            figures.waste_gas_peak = float(burn.whole.high("waste_gas_temp")[0])

        if cycle.blast_start_ms is not None:
            blow = _Stretch(minutes, cycle.blast_start_ms, end_ms, Phase.ON_BLAST)
            self._add_blow(figures, blow, self._blown[stove])
        if figures.gas and figures.heat and figures.heat > 0 and not cycle.excluded:
            figures.gas_per_heat = figures.gas / figures.heat
        return figures

    def _add_blow(self, figures: Figures, blow: "_Stretch", blown: Blown) -> None:
        sound = self._sound(blow, BLOW_SIGNALS, (), figures)
        figures.blow_seconds = blow.seconds
        if "blast_temp" in sound:
            figures.blast_mean = float(blow.whole.mean("blast_temp")[0])
            figures.blast_lowest = float(blow.whole.low("blast_temp")[0])
        own = np.isin(blown.start_ms, blow.minutes.start_ms)
        if len(sound) == len(BLOW_SIGNALS) and (seen := blown.seconds[own].sum()):
            figures.blast_volume = float(blown.volume[own].sum() * blow.seconds / seen)
            figures.heat = float(blown.heat[own].sum() * blow.seconds / seen)

    def _sound(
        self,
        stretch: "_Stretch",
        signals: tuple[str, ...],
        distrusted: Collection[str],
        figures: Figures,
    ) -> set[str]:
        """The signals to rely on. Those that were there but failed are noted in `figures`."""
        if stretch.coverage < ENOUGH or not stretch.seconds:
            return set()
        measured = [name for name in signals if stretch.whole.count(name)[0]]
        failed = [n for n in measured if n in distrusted or not stretch.worked(n, self._site)]
        figures.failed += failed
        return set(measured) - set(failed)


class _Stretch:
    """The minutes from one reading to another, in one phase or in all."""

    def __init__(
        self, minutes: Buckets, first_ms: int, last_ms: int, phase: Phase | None = None
    ) -> None:
        every = minutes.between(first_ms // MINUTE_MS * MINUTE_MS, last_ms + 1)
        self.minutes = every.during(phase) if phase else every
        # The first and last minutes reach beyond the stretch, into other phases.
        outside = (every.start_ms <= first_ms) | (every.start_ms > last_ms - MINUTE_MS)
        inner_seconds = max(last_ms // MINUTE_MS - first_ms // MINUTE_MS - 1, 0) * 60
        unseen = max(inner_seconds - float(every.seconds()[~outside].sum()), 0)
        self.coverage = 1 - unseen / max(inner_seconds, 1)
        # A reading of unknown phase, between two of this one, is of this one.
        unknown = float(every.seconds()[~outside & (every.phase == 0)].sum()) if phase else 0
        self.seconds = float(self.minutes.seconds().sum())
        self.seconds += unseen + unknown if self.seconds else 0

    @cached_property
    def whole(self) -> Buckets:
        return self.minutes.whole()

    def worked(self, signal: str, site: Site) -> bool:
        minutes = self.minutes
        alive = minutes.mean(signal) > FLOWING.get(signal, -np.inf)
        if minutes.seconds(signal)[alive].sum() < ENOUGH * self.seconds:
            return False
        low = minutes.low(signal)
        still = np.where(low == minutes.high(signal), low, np.nan)
        return not is_frozen(site, signal, minutes.start_ms / 1000, still)
