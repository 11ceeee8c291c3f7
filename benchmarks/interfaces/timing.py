"""What one use of an interface costs."""

import resource
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from django.db import connection

from benchmarks.interfaces.table import Timing


class Interface(NamedTuple):
    part: str
    label: str
    use: Callable[[], str]  # gives a remark on the answer


def time_of(interface: Interface, rounds: int) -> Timing:
    """Medians. The first use also pays for imports and empty caches, so it is given apart."""
    uses = [_time_once(interface) for _ in range(1 + rounds)]
    warm = uses[1:] or uses
    return uses[-1]._replace(
        wall_ms=median(it.wall_ms for it in warm),
        cpu_ms=median(it.cpu_ms for it in warm),
        server_ms=median(it.server_ms for it in warm),
        first_cpu_ms=uses[0].cpu_ms,
    )


def _time_once(interface: Interface) -> Timing:
    queries = 0

    def count(execute: Any, *arguments: Any) -> Any:
        nonlocal queries
        queries += 1
        return execute(*arguments)

    server, cpu, wall = _server_cpu(), _own_cpu(), time.perf_counter()
    with connection.execute_wrapper(count):
        remark = interface.use()
    wall, cpu, server = time.perf_counter() - wall, _own_cpu() - cpu, _server_cpu() - server
    times_ms = (1000 * seconds for seconds in (wall, cpu + server, server, cpu + server))
    return Timing(interface.part, interface.label, *times_ms, queries, remark)


def _own_cpu() -> float:
    commands = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + commands.ru_utime + commands.ru_stime


def _server_cpu() -> float:
    """Of all of PostgreSQL's processes, with those that have ended. Only Linux tells."""
    if connection.vendor != "postgresql":
        return 0.0
    with connection.cursor() as cursor:
        cursor.execute("SELECT pid FROM pg_stat_activity ORDER BY pid = pg_backend_pid() DESC")
        processes = [pid for (pid,) in cursor.fetchall()]
    parent = _status(processes[0])[1]
    seconds = sum(map(int, _status(parent)[13:15])) / 100
    for pid in processes:
        with suppress(OSError):
            seconds += int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e9
    return seconds


def _status(pid: int | str) -> list[str]:
    """The fields that follow the name. Its parent is at 1, and its children's ticks at 13."""
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
