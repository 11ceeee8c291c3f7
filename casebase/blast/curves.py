"""Bring the curves of blows of unequal length onto one grid."""

from collections.abc import Sequence

import numpy as np

from casebase.blast.mixer import SLOPE_MINUTES
from casebase.retrieval.attribute import Floats


def stack(curves: Sequence[Sequence[float]], length: int) -> Floats:
    """One row per curve, cut to `length` or padded with NaN."""
    table = np.full((len(curves), length), np.nan)
    for row, curve in zip(table, curves, strict=True):
        row[: len(curve)] = curve[:length]
    return table


def extend(table: Floats) -> Floats:
    """Carry each short curve on at its own last slope, bending as the longer curves do."""
    table = table.copy()
    for minute in np.flatnonzero(np.isnan(table).any(axis=0)):
        ended = np.isnan(table[:, minute])
        back = min(SLOPE_MINUTES, minute - 1)
        slopes = (table[:, minute - 1] - table[:, minute - 1 - back]) / max(back, 1)
        straight = table[:, minute - 1] + slopes
        bend = 0.0 if ended.all() else np.median((table[:, minute] - straight)[~ended])
        table[ended, minute] = straight[ended] + bend
    return table
