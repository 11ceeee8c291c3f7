"""A cold-air mixer holds the blast flat until the stove's outlet falls to the set point."""

from collections.abc import Sequence

import numpy as np

from casebase.retrieval.attribute import Floats

# Minutes of a blow that show whether it is held: after the changeover, before the reserve is gone.
EARLY, LATER = slice(4, 9), slice(9, 14)
# Unmixed, the blast falls about as fast as the dome. Held, it falls by less than this share of it.
HELD_FALL_SHARE = 0.15
FLAT = 1.0  # °C; no unmixed blast stays within this for long, even if its dome does
SHUT_MINUTES, SHUT_FALL_SHARE = 3, 0.7
LOST_BELOW = 2.0  # °C under the set point: more than a mixer's ripple
SLOPE_MINUTES = 10


def shows_mixer(blast: Sequence[float], dome: Sequence[float]) -> bool:
    """Whether enough of a blow is known to tell if a mixer held it."""
    return min(len(blast), len(dome)) >= LATER.stop


def held_temp(blast: Sequence[float], dome: Sequence[float]) -> float | None:
    """The temperature at which a mixer held this blow, or None if none did."""
    if not shows_mixer(blast, dome):
        return None
    blast_fall, dome_fall = (np.median(c[EARLY]) - np.median(c[LATER]) for c in (blast, dome))
    held = blast[EARLY.start : LATER.stop]
    if abs(blast_fall) < HELD_FALL_SHARE * dome_fall or np.ptp(held) < FLAT:
        return float(np.median(held))
    return None


def drop_to_main(sources: Sequence[Sequence[float]], blasts: Sequence[Sequence[float]]) -> float:
    """How much cooler the main is than a source curve once the mixer has shut. That shows at the
    end of any blow whose blast was falling with its source; with no such blow it is taken as 0."""
    drops = []
    for source, blast in zip(sources, blasts, strict=True):
        last = min(len(source), len(blast)) - 1
        if last >= LATER.stop:
            source_fall, blast_fall = (c[last - SHUT_MINUTES] - c[last] for c in (source, blast))
            if blast_fall > max(SHUT_FALL_SHARE * source_fall, FLAT):
                drops.append(source[last] - blast[last])
    return float(np.median(drops)) if drops else 0.0


def minutes_to_loss(curve: Floats, set_point: float) -> float | None:
    """When the curve leaves the set point for good. Past its end, its last slope is carried on."""
    excess = curve - (set_point - LOST_BELOW)
    holding = np.flatnonzero(excess >= 0)
    if not len(holding):
        return 0.0
    last = int(holding[-1])
    if last < len(curve) - 1:
        return last + float(excess[last] / (excess[last] - excess[last + 1]))
    tail = curve[-SLOPE_MINUTES - 1 :]
    fall = (tail[0] - tail[-1]) / max(len(tail) - 1, 1)
    return last + float(excess[last] / fall) if fall > 0 else None
