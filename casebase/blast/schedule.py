"""Which forecasts are due, from a stove's phases."""

from collections.abc import Sequence
from enum import StrEnum

from msgspec import Struct

from casebase.blast.case import BURN_STEP_SECONDS
from casebase.blast.stretches import MAX_LATE_START_SECONDS
from stoveops.process.cycles import Span
from stoveops.process.signals import Phase

PROVISIONAL_MINUTES = BURN_STEP_SECONDS // 60
UPDATE_MINUTES = 5


class Kind(StrEnum):
    PROVISIONAL = "provisional"
    START = "start"
    UPDATE = "update"


class Slot(Struct, frozen=True):
    kind: Kind
    anchor_ms: int  # when the burn or the blow began
    minute: int  # into it


class Run(Struct):
    """A burn or a blow, with any short breaks in it."""

    phase: Phase
    start_ms: int
    end_ms: int
    seen_start: bool


def runs_in(spans: Sequence[Span]) -> list[Run]:
    runs: list[Run] = []
    near = MAX_LATE_START_SECONDS * 1000
    for earlier, span in zip([None, *spans], spans, strict=False):
        if span.phase not in (Phase.ON_GAS, Phase.ON_BLAST):
            continue
        same = runs[-1] if runs and runs[-1].phase is span.phase else None
        # A burn that is lit again, however late, still heats the stove for the same blow.
        if same and (span.phase is Phase.ON_GAS or span.start_ms - same.end_ms <= near):
            same.end_ms = span.end_ms
        else:
            seen = earlier is not None and span.start_ms - earlier.end_ms <= near
            runs.append(Run(span.phase, span.start_ms, span.end_ms, seen))
    return runs


def is_over(run: Run, runs: Sequence[Run], now_ms: int) -> bool:
    return run is not runs[-1] or now_ms - run.end_ms > MAX_LATE_START_SECONDS * 1000


def slots_due(runs: Sequence[Run], since_ms: int, now_ms: int) -> list[Slot]:
    """The start of every blow since `since_ms`, and the latest slot of what is going on now."""
    slots = [
        Slot(Kind.START, run.start_ms, 0)
        for run in runs
        if run.phase is Phase.ON_BLAST and run.seen_start and run.start_ms >= since_ms
    ]
    if runs and not is_over(runs[-1], runs, now_ms):
        run = runs[-1]
        minutes = (run.end_ms - run.start_ms) // 60_000
        if run.phase is Phase.ON_GAS:
            slots.append(
                Slot(Kind.PROVISIONAL, run.start_ms, minutes - minutes % PROVISIONAL_MINUTES)
            )
        elif run.seen_start and minutes >= UPDATE_MINUTES:
            slots.append(Slot(Kind.UPDATE, run.start_ms, minutes - minutes % UPDATE_MINUTES))
    return slots
