"""Put recorded history through the sensor checks."""

from collections.abc import Callable, Iterator
from heapq import merge
from itertools import groupby
from operator import itemgetter

import numpy as np

from inference.profile import Profile
from inference.sensing.memory import SensorMemory
from inference.sensing.sensors import Sensors
from stoveops.process.history import PHASES_BY_CODE, History, StoveHistory
from stoveops.process.signals import SIGNALS, Reading
from stoveops.process.site import Site

CHUNK_ROWS = 10_000


def replay(history: History) -> Iterator[tuple[float, list[Reading]]]:
    """Each time in the history, oldest first, with the readings taken then."""
    timed = merge(*(_readings(name, r) for name, r in history.items()), key=itemgetter(0))
    for now, group in groupby(timed, itemgetter(0)):
        yield now, [reading for _, reading in group]


def _readings(stove: str, record: StoveHistory) -> Iterator[tuple[float, Reading]]:
    for first in range(0, len(record), CHUNK_ROWS):
        chunk = record.rows(slice(first, first + CHUNK_ROWS))
        values = np.column_stack([chunk[name] for name in SIGNALS])
        rows = np.where(np.isnan(values), np.array(None), values).tolist()
        for now, code, row in zip(chunk.time.tolist(), chunk.phase.tolist(), rows, strict=True):
            yield now, Reading(stove, PHASES_BY_CODE.get(code), *row)


def trusted_history(
    site: Site,
    profile: Profile | None,
    history: History,
    progress: Callable[[float], object] = lambda share: None,
) -> History:
    """A copy of the history, without the values that the checks would have distrusted."""
    kept = {
        name: StoveHistory(r.time, r.phase, {signal: r[signal].copy() for signal in SIGNALS})
        for name, r in history.items()
    }
    sensors, memory, rows = Sensors(site, profile), SensorMemory(), dict.fromkeys(history, 0)
    total = sum(map(len, history.values()))
    for count, (now, readings) in enumerate(replay(history)):
        checks = sensors.check(memory, now, readings)
        for reading in readings:
            stove, trusted = reading.stove, checks[reading.stove].reading
            if trusted is not reading:
                for signal, column in kept[stove].signals.items():
                    if getattr(trusted, signal) is None:
                        column[rows[stove]] = np.nan
            rows[stove] += 1
        if not count % CHUNK_ROWS:
            progress(sum(rows.values()) / total)
    return kept
