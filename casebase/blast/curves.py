"""Bring the curves of blows of unequal length onto one grid."""

from collections.abc import Sequence

import numpy as np

from casebase.blast.case import Blow
from casebase.blast.mixer import SLOPE_MINUTES
from casebase.retrieval.attribute import Floats

FIXED_LENGTH_SHARE = 0.9


def stack(curves: Sequence[Sequence[float]], length: int) -> Floats:
    """One row per curve, cut to `length` or padded with NaN."""
    table = np.full((len(curves), length), np.nan)
    for row, curve in zip(table, curves, strict=True):
        row[: len(curve)] = curve[:length]
    return table


def blow_table(cases: Sequence[Blow], curve: str, length: int, *, extended: bool) -> Floats:
    """One row per case. The next stove's arrival disturbs a blow's last minutes, and says nothing
    of a longer blow, so those minutes are kept only if every blow ends at the same time."""
    table = stack([case.alone(curve) for case in cases], length)
    have = np.isfinite(table[:, 0])
    if extended:
        table[have] = _extend(table[have])
    lengths = [len(case.blast_curve) for case in cases]
    if np.mean(lengths == np.median(lengths)) >= FIXED_LENGTH_SHARE:
        whole = stack([getattr(case, curve) for case in cases], length)
        table = np.where(np.isnan(whole), table, whole)
    return table


def _extend(table: Floats) -> Floats:
    """Carry each short curve on at its own last slope, bending as the longer curves do."""
    table = table.copy()
    for minute in np.flatnonzero(np.isnan(table).any(axis=0)).tolist():
        ended = np.isnan(table[:, minute])
        back = min(SLOPE_MINUTES, minute - 1)
        slopes = (table[:, minute - 1] - table[:, minute - 1 - back]) / max(back, 1)
        straight = table[:, minute - 1] + slopes
        bend = 0.0 if ended.all() else np.median((table[:, minute] - straight)[~ended])
        table[ended, minute] = straight[ended] + bend
    return table
