"""A scratch file that takes readings in any order and gives them back in time order."""

from collections import defaultdict
from typing import IO, NamedTuple

import numpy as np

from stoveops.historian.rows import Piece


class _Entry(NamedTuple):
    position: int
    rows: int
    stove: str
    fields: tuple[str, ...]


class Spool:
    """Keeps memory flat however long the file: only one window of time is ever loaded."""

    def __init__(self, scratch: IO[bytes], window_ms: int) -> None:
        self.window_ms = window_ms
        self._scratch = scratch
        self._end = 0
        self._entries: dict[int, list[_Entry]] = defaultdict(list)

    @property
    def windows(self) -> list[int]:
        """The windows that hold anything. Window n starts at n * window_ms."""
        return sorted(self._entries)

    def add(self, piece: Piece) -> None:
        if not len(piece.time):
            return
        windows = piece.time // self.window_ms
        if (np.diff(windows) < 0).any():
            order = np.argsort(windows, kind="stable")
            piece, windows = piece[order], windows[order]
        starts = [0, *(np.flatnonzero(np.diff(windows)) + 1)]
        self._scratch.seek(self._end)
        for start, stop in zip(starts, [*starts[1:], len(windows)], strict=True):
            part = piece[start:stop]
            entry = _Entry(self._end, len(part.time), part.stove, part.fields)
            self._entries[int(windows[start])].append(entry)
            self._end += self._scratch.write(part.time.tobytes())
            self._end += self._scratch.write(part.values.tobytes())

    def load(self, window: int) -> list[Piece]:
        pieces = []
        for position, rows, stove, fields in self._entries.get(window, ()):
            self._scratch.seek(position)
            time = np.frombuffer(self._scratch.read(8 * rows), np.int64)
            values = np.frombuffer(self._scratch.read(8 * rows * len(fields)), np.float64)
            pieces.append(Piece(stove, fields, time, values.reshape(rows, -1)))
        return pieces
