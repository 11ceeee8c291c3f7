"""Cut a stove's phases into spans, and its spans into cycles."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from stoveops.process.advice import say
from stoveops.process.history import PHASES_BY_CODE, StoveHistory
from stoveops.process.signals import Phase
from stoveops.process.site import Site

# A burn whose light-off was not seen still counts when nearly all of its usual length was.
NEARLY_WHOLE = 0.95
BEGAN_UNSEEN = say("The burn began before the readings do.")


class Span(Struct):
    """An unbroken stretch in one phase, from its first reading to its last."""

    phase: Phase
    start_ms: int
    end_ms: int


class CutCycle(Struct):
    """A burn and the blow that follows it. Ends are the times of their last readings."""

    gas_start_ms: int
    gas_end_ms: int
    blast_start_ms: int | None
    blast_end_ms: int | None
    finished: bool
    excluded: str  # why nothing should be learned from it, or empty


def cut_spans(times_ms: NDArray[np.int64], codes: NDArray[np.integer], site: Site) -> list[Span]:
    """Readings of unknown phase are passed over: a few change nothing, and many make a gap."""
    times_ms, codes = times_ms[codes != 0], codes[codes != 0]
    breaks = np.flatnonzero((np.diff(codes) != 0) | (np.diff(times_ms) > site.gap_seconds * 1000))
    return [
        Span(PHASES_BY_CODE[codes[first]], int(times_ms[first]), int(times_ms[last - 1]))
        for first, last in pairwise([0, *(breaks + 1), len(codes)])
        if last > first
    ]


def cut_cycles(spans: Sequence[Span], site: Site) -> list[CutCycle]:
    starts = [*_light_offs(spans, site), len(spans)]
    return [_cycle(spans, first, last, site) for first, last in pairwise(starts)]


def cycles_in(history: StoveHistory, site: Site) -> list[CutCycle]:
    times_ms = np.rint(history.time * 1000).astype(np.int64)
    return cut_cycles(cut_spans(times_ms, history.phase, site), site)


def _light_offs(spans: Sequence[Span], site: Site) -> Iterator[int]:
    """The spans that begin a cycle: gas after a blow, or after longer than a blow without gas."""
    burn: Span | None = None
    for index, span in enumerate(spans):
        if span.phase is Phase.ON_BLAST:
            burn = None
        elif span.phase is Phase.ON_GAS:
            if burn is None or span.start_ms - burn.end_ms > site.battery.on_blast_minutes * 60_000:
                yield index
            burn = span


def _cycle(spans: Sequence[Span], first: int, last: int, site: Site) -> CutCycle:
    def gap_before(index: int) -> bool:
        if index == 0:
            return True
        return spans[index].start_ms - spans[index - 1].end_ms > site.gap_seconds * 1000

    burns = [i for i in range(first, last) if spans[i].phase is Phase.ON_GAS]
    blows = [i for i in range(first, last) if spans[i].phase is Phase.ON_BLAST]
    finished = last < len(spans) or (bool(blows) and blows[-1] < last - 1)
    # The span after the blow shows that its end was seen.
    through = min(blows[-1] + 1 if blows else last, len(spans) - 1)
    burn_minutes = (spans[burns[-1]].end_ms - spans[first].start_ms) / 60_000

    if any(gap_before(index) for index in range(first + 1, through + 1)):
        excluded = say("The readings have a gap.")
    elif gap_before(first) and burn_minutes < NEARLY_WHOLE * site.battery.on_gas_minutes:
        excluded = BEGAN_UNSEEN
    elif len(burns) > 1:
        excluded = say("The burn was interrupted.")
    elif len(blows) > 1:
        excluded = say("The blow was interrupted.")
    elif finished and not blows:
        excluded = say("No blow followed the burn.")
    else:
        excluded = None
    return CutCycle(
        gas_start_ms=spans[first].start_ms,
        gas_end_ms=spans[burns[-1]].end_ms,
        blast_start_ms=spans[blows[0]].start_ms if blows else None,
        blast_end_ms=spans[blows[-1]].end_ms if blows else None,
        finished=finished,
        excluded=str(excluded or ""),
    )
