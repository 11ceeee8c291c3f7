"""Buckets to and from their table, where each row holds a block of them."""

import zlib
from typing import NamedTuple

import numpy as np

from stoveops.plant.models import Stove
from stoveops.plant.prepared import execute, fetch, prepared_cursor
from stoveops.process.buckets import COLUMNS, STATISTICS, Buckets
from stoveops.process.periods import DAY_MS, HOUR_MS, MINUTE_MS


class Level(NamedTuple):
    step_ms: int
    block_ms: int


class Packed(NamedTuple):
    """What is to replace the whole blocks between two times."""

    level: Level
    first_ms: int
    end_ms: int
    blocks: dict[int, bytes]  # by start


# A block has some hundred rows: few reads for a long trend, and little to rewrite for one hour.
MINUTES = Level(MINUTE_MS, HOUR_MS)
LEVELS = (MINUTES, Level(15 * MINUTE_MS, DAY_MS), Level(6 * HOUR_MS, 8 * DAY_MS))

# The stored form: a line each for the buckets' numbers in the block, their phases, and the
# statistics of every column. Single precision keeps seven digits, which no instrument has.
_NUMBER = np.dtype("<f4")
_LINES = 2 + STATISTICS * len(COLUMNS)
_WHERE = "stove_id = %s AND step_ms = %s AND start_ms >= %s AND start_ms < %s"


def read(stove: Stove, level: Level, first_ms: int, end_ms: int) -> Buckets:
    """As stored, whether stale or not."""
    block_ms = first_ms // level.block_ms * level.block_ms
    query = f"SELECT start_ms, packed FROM plant_rollup WHERE {_WHERE} ORDER BY start_ms"
    if not (rows := fetch(query, stove.pk, level.step_ms, block_ms, end_ms)):
        return Buckets.joined([])
    blocks = [np.frombuffer(zlib.decompress(row[1]), _NUMBER).reshape(_LINES, -1) for row in rows]
    starts_ms = np.repeat([row[0] for row in rows], [block.shape[1] for block in blocks])
    lines = np.concatenate(blocks, axis=1)
    return Buckets(
        starts_ms + lines[0].astype(np.int64) * level.step_ms,
        lines[1].astype(np.int8),
        lines[2:].reshape(STATISTICS, len(COLUMNS), -1),
    ).between(first_ms, end_ms)


def pack(level: Level, first_ms: int, end_ms: int, buckets: Buckets) -> Packed:
    starts_ms = np.unique(buckets.start_ms // level.block_ms * level.block_ms).tolist()
    return Packed(level, first_ms, end_ms, {ms: _packed(level, ms, buckets) for ms in starts_ms})


def write(stove: Stove, packed: Packed) -> None:
    """Sealed blocks stay as they are."""
    where = (stove.pk, packed.level.step_ms, packed.first_ms, packed.end_ms)
    execute(f"DELETE FROM plant_rollup WHERE {_WHERE} AND NOT sealed", *where)
    rows = [(stove.pk, packed.level.step_ms, *block) for block in packed.blocks.items()]
    with prepared_cursor() as cursor:
        cursor.executemany(
            """INSERT INTO plant_rollup (stove_id, step_ms, start_ms, packed, sealed)
               VALUES (%s, %s, %s, %s, FALSE) ON CONFLICT DO NOTHING""",
            rows,
        )


def _packed(level: Level, start_ms: int, buckets: Buckets) -> bytes:
    block = buckets.between(start_ms, start_ms + level.block_ms)
    numbers = (block.start_ms - start_ms) // level.step_ms
    lines = np.vstack([numbers, block.phase, block.table.reshape(-1, len(block))])
    return zlib.compress(lines.astype(_NUMBER).tobytes(), level=1)
