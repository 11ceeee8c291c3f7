"""Instruments that stood still. Imported history has met no sensor check, so a report must look."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from stoveops.process.buckets import Buckets
from stoveops.process.periods import MINUTE_MS
from stoveops.process.signals import Phase
from stoveops.process.site import Site
from stoveops.process.soundness import FROZEN_SECONDS, frozen_runs

# A run that only touches a period is found if this much is loaded either side of it.
REACH_MS = max(FROZEN_SECONDS.values()) * 1000 + MINUTE_MS
_WORKING = {
    Phase.ON_GAS: ("gas_flow", "dome_temp", "waste_gas_temp"),
    Phase.ON_BLAST: ("blast_temp",),
}


class Fault(NamedTuple):
    stove: str
    signal: str  # empty for all of them
    period: range


def find_frozen(buckets: Mapping[str, Buckets], site_at: Callable[[int], Site]) -> Iterator[Fault]:
    """By the rule that a cycle's figures use."""
    for stove, own in buckets.items():
        for phase, signals in _WORKING.items():
            for stretch in _unbroken(own.during(phase)):
                start_ms = stretch.start_ms.tolist()
                site = site_at(start_ms[-1])
                for signal in signals:
                    low = stretch.low(signal)
                    still = np.where(low == stretch.high(signal), low, np.nan)
                    for first, last in frozen_runs(site, signal, stretch.start_ms / 1000, still):
                        period = range(start_ms[first], start_ms[last] + MINUTE_MS)
                        yield Fault(stove, signal, period)


def _unbroken(minutes: Buckets) -> list[Buckets]:
    breaks = np.flatnonzero(np.diff(minutes.start_ms) > MINUTE_MS) + 1
    return [minutes.rows(rows) for rows in np.split(np.arange(len(minutes)), breaks) if len(rows)]
