"""Merging a file's rows into stored ones, and taking them out again.

What is stored always stays. An import records a claim on each cell that it fills, and shares
the claim on a cell that another import filled with the same value. Undoing it empties the cells
that no other import claims, so it never touches what arrived live.
"""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from msgspec import Struct

from stoveops.historian.rows import Mask, Rows, Times, bits, infer_phases, unpack_bits
from stoveops.historian.tagmap import FIELDS
from stoveops.process.signals import SIGNALS

Claims = np.ndarray  # of int64, one for each row

# A claim has three groups with a bit for each signal, then three single bits.
_EACH_SIGNAL = (1 << len(SIGNALS)) - 1
_SET_BAD = 16
_CLEARED_BAD = 32
_ROW = 1 << 48
_STATED_PHASE = 1 << 49
_IMPORTED_PHASE = 1 << 50  # the phase did not arrive live, so unless stated it was inferred

# The same value after a trip through a PLC's 32-bit float, or a spreadsheet, is no conflict.
SAME_WITHIN = 1e-6


class Conflict(Struct):
    time_ms: int
    field: str
    stored: float
    offered: float
    stove: str = ""


@dataclass(frozen=True, slots=True)
class Merged:
    rows: Rows
    new: Mask
    changed: Mask  # stored rows that gained something
    claims: Claims
    conflict_count: int = 0
    first_conflict: Conflict | None = None


def merge(offered: Rows, stored: Rows, others: Claims) -> Merged:
    """`stored` holds any rows in the same span. `others` has a claim for each offered row."""
    if not len(stored):
        return _all_new(offered)
    old, exists = _at(stored, offered.time)
    had, has = ~np.isnan(old.values), ~np.isnan(offered.values)
    same = np.isclose(old.values, offered.values, rtol=SAME_WITHIN, atol=0)
    values = np.where(had, old.values, offered.values)
    bad = (old.bad | offered.bad & ~bits(had)) & ~bits(has & ~had)

    imported = (old.phase == 0) | (others & _IMPORTED_PHASE > 0)
    open_phase = (old.phase == 0) | imported & (others & _STATED_PHASE == 0)
    stated = offered.phase > 0
    phase = np.where(open_phase, np.where(stated, offered.phase, infer_phases(values)), old.phase)

    claims = (
        bits(has & ~had)
        | bits(same) & others
        | (bad & ~old.bad | offered.bad & others >> _SET_BAD) << _SET_BAD
        | (old.bad & ~bad | bits(same) & others >> _CLEARED_BAD) << _CLEARED_BAD
        | np.where(exists, others & _ROW, _ROW)
        | (imported & stated & (phase == offered.phase)) * _STATED_PHASE
        | imported * _IMPORTED_PHASE
    )
    changed = exists & ((has & ~had).any(axis=1) | (phase != old.phase) | (bad != old.bad))
    clashes = np.column_stack([had & has & ~same, stated & (phase != offered.phase)])
    rows = Rows(offered.time, phase, values, bad)
    return Merged(rows, ~exists, changed, claims, int(clashes.sum()), _first(clashes, old, offered))


def unmerge(stored: Rows, mine: Claims, others: Claims) -> tuple[Rows, Mask]:
    """The stored rows without one import's part in them, and which of them still exist."""
    alone = mine & ~others
    values = np.where(unpack_bits(alone), np.nan, stored.values)
    bad = (stored.bad & ~(alone >> _SET_BAD) | alone >> _CLEARED_BAD) & _EACH_SIGNAL
    # A row that this import made stays if live samples have since added to it.
    remains = (alone & _ROW == 0) | ~np.isnan(values).all(axis=1)
    reopened = (mine & _IMPORTED_PHASE > 0) & (others & _STATED_PHASE == 0)
    phase = np.where(reopened, infer_phases(values), stored.phase)
    return Rows(stored.time, phase, values, bad), remains


def pack_claims(time: Times, claims: Claims) -> bytes:
    # Steps in time and claims both repeat, so a year of them packs into a few megabytes.
    return zlib.compress(np.stack([np.diff(time, prepend=0), claims]).astype("<i8").tobytes(), 1)


def claims_at(time: Times, packed: Iterable[bytes | memoryview]) -> Claims:
    """What all these records claim at each time."""
    total = np.zeros(len(time), np.int64)
    for record in packed:
        steps, claims = np.frombuffer(zlib.decompress(record), "<i8").reshape(2, -1)
        _, mine, theirs = np.intersect1d(time, steps.cumsum(), True, return_indices=True)
        total[mine] |= claims[theirs]
    return total


def _all_new(offered: Rows) -> Merged:
    stated = offered.phase > 0
    phase = np.where(stated, offered.phase, infer_phases(offered.values))
    claims = bits(~np.isnan(offered.values)) | offered.bad << _SET_BAD | stated * _STATED_PHASE
    new = np.ones(len(offered), bool)
    rows = Rows(offered.time, phase, offered.values, offered.bad)
    return Merged(rows, new, ~new, claims | _ROW | _IMPORTED_PHASE)


def _at(stored: Rows, time: Times) -> tuple[Rows, Mask]:
    """The stored row at each time, empty where there is none, and whether there is one."""
    near = stored[np.minimum(np.searchsorted(stored.time, time), len(stored) - 1)]
    exists = near.time == time
    values = np.where(exists[:, None], near.values, np.nan)
    return Rows(time, near.phase * exists, values, near.bad * exists), exists


def _first(clashes: Mask, old: Rows, offered: Rows) -> Conflict | None:
    if not clashes.any():
        return None
    row, column = np.argwhere(clashes)[0]
    stored, given = (np.append(r.values[row], r.phase[row])[column] for r in (old, offered))
    return Conflict(int(old.time[row]), FIELDS[column], float(stored), float(given))
