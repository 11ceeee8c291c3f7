"""Timings side by side, worst first."""

from typing import NamedTuple

TARGET_MS = 200
HELD_TO_TARGET = ("reads", "sockets")


class Timing(NamedTuple):
    part: str
    label: str
    wall_ms: float
    cpu_ms: float  # with the server's
    server_ms: float  # PostgreSQL's own CPU time
    first_cpu_ms: float
    queries: int
    remark: str


def show(database: str, sites: dict[str, list[Timing]], top: int) -> None:
    """The first site is given in full, and any other beside it."""
    (age, timings), *others = sites.items()
    beside = {it.label: it for _, own in others for it in own}
    for part in dict.fromkeys(it.part for it in timings):
        own = sorted((it for it in timings if it.part == part), key=lambda it: -it.cpu_ms)
        print(f"\n{database}, {age} site, {len(own)} {part}{_verdict(own)}")
        heading = "".join(f" |{name:>4} CPU queries" for name, _ in others)
        print(f"wall ms    CPU server  first queries{heading}")
        for it in own[:top]:
            other = beside.get(it.label)
            compared = f" |{other.cpu_ms:8.0f}{_count(other)}" if other else f" |{'':16}"
            times = "".join(f"{ms:7.0f}" for ms in it[2:6])
            print(f"{times}{_count(it)}{compared * len(others)}  {it.label}  {it.remark}")


def _count(timing: Timing) -> str:
    """A command's queries are made in another process, and are not counted."""
    return f"{timing.queries or '':8}"


def _verdict(timings: list[Timing]) -> str:
    if timings[0].part not in HELD_TO_TARGET:
        return ""
    wall = sum(it.wall_ms > TARGET_MS for it in timings)
    cpu = sum(it.cpu_ms > TARGET_MS for it in timings)
    return f". Over {TARGET_MS} ms: {wall} by the wall clock, {cpu} by CPU time"
