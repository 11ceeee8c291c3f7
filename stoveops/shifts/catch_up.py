"""Summarise the advice log, so that any range is quick to read and outlives its raw rows."""

import time
from collections import defaultdict
from itertools import combinations

import numpy as np
from django.db import transaction

from stoveops.control.loop.orders import CONTROLLERS
from stoveops.control.models import ControlLoop
from stoveops.plant.models import Battery, Stove
from stoveops.process.periods import DAY_MS, HOUR_MS, floor_to, hours_of, overlap
from stoveops.shifts.agreement import Tally, compare
from stoveops.shifts.limits import note_limits
from stoveops.shifts.models import Bookmark, ModeStretch, PairSummary
from stoveops.shifts.ticks import MARGIN_MS, first_advice_ms, load_ticks, stretches_in

BUDGET_SECONDS = 30  # of each call, while a long log is summarised for the first time
# A page reads this much of the raw log itself, which is all that waits unless the task has stopped.
RAW_REACH_MS = 3 * HOUR_MS
STORED = np.dtype("<f4")  # whole numbers of seconds in a day fit it exactly
PAIRS = {" ".join(pair): pair for pair in combinations(CONTROLLERS, 2)}  # by their stored names


def catch_up(battery: Battery) -> None:
    """One query when nothing is due. A repeated or concurrent call does no harm."""
    mark = Bookmark.objects.get_or_create(battery=battery)[0]
    if mark.revision != battery.revision:
        note_limits(battery)
        Bookmark.objects.filter(pk=mark.pk).update(revision=battery.revision)
    if _settled_ms(battery.latest_ms) == mark.until_ms:
        return
    ticked = ControlLoop.objects.filter(battery=battery).values_list("time_ms", flat=True)
    settled_ms, stoves = _settled_ms(ticked.first() or 0), list(battery.stoves.all())
    # When the plant's clock has been set back, this moves the bookmark back too.
    deadline = time.monotonic() + BUDGET_SECONDS
    while mark.until_ms != settled_ms and _advance(battery, stoves, mark, settled_ms):
        if time.monotonic() > deadline:
            return


def summarised_until_ms(battery_id: int) -> int:
    marks = Bookmark.objects.filter(battery_id=battery_id)
    return marks.values_list("until_ms", flat=True).first() or 0


def needed_from_ms(stove: Stove) -> int:
    """Readings and advice from this time on have still to be read here, so they must be kept."""
    waiting = range(summarised_until_ms(stove.battery_id), stove.battery.latest_ms + 1)
    first_ms = first_advice_ms([stove], waiting)
    return (stove.battery.latest_ms if first_ms is None else first_ms) - MARGIN_MS


def raw_tail(stoves: list[Stove], period: range, until_ms: int) -> tuple[range, bool]:
    """The part of a period that a page must read raw, and whether later advice is left out."""
    waiting = overlap(period, range(until_ms, period.stop))
    # From its first advice: when a feed stops, its last hour waits for as long as the outage lasts.
    if not waiting or (first_ms := first_advice_ms(stoves, waiting)) is None:
        return range(0), False
    tail = range(first_ms, waiting.stop)[:RAW_REACH_MS]
    skipped = range(tail.stop, waiting.stop)
    return tail, bool(skipped) and first_advice_ms(stoves, skipped) is not None


def _settled_ms(time_ms: int) -> int:
    """The end of the last hour whose every episode has shown what the dome did next."""
    return max(0, floor_to(HOUR_MS, time_ms - MARGIN_MS))


def _advance(battery: Battery, stoves: list[Stove], mark: Bookmark, settled_ms: int) -> bool:
    """Summarise up to the end of the next day with advice. False if another worker got in first."""
    first_ms = first_advice_ms(stoves, range(mark.until_ms, settled_ms))
    period = range(settled_ms, settled_ms)
    if first_ms is not None:
        day_end_ms = floor_to(DAY_MS, first_ms) + DAY_MS
        period = range(floor_to(HOUR_MS, first_ms), min(day_end_ms, settled_ms))
    found = [_summarise(battery, stove, period) for stove in stoves if period]
    with transaction.atomic():
        unmoved = Bookmark.objects.filter(pk=mark.pk, until_ms=mark.until_ms)
        if not unmoved.update(until_ms=period.stop):
            return False
        for stove, (hours, stretches) in zip(stoves, found, strict=False):
            _store(stove, period, hours, stretches)
    mark.until_ms = period.stop
    return True


def _summarise(
    battery: Battery, stove: Stove, period: range
) -> tuple[list[PairSummary], list[ModeStretch]]:
    summaries: list[PairSummary] = []
    stretches: list[ModeStretch] = []
    ticks = load_ticks(stove, battery.site, period)
    for hour in hours_of(period):
        if ticks is None or not len(ticks.within(hour)):
            continue
        stretches += stretches_in(stove, ticks, hour)
        for name, pair in PAIRS.items():
            tally, episodes = compare(ticks, *pair, hour)
            summaries.append(_summary(stove, name, 1, hour.start, tally))
            summaries[-1].episodes = episodes.tobytes()
    return summaries, stretches


def _summary(stove: Stove, pair: str, hours: int, start_ms: int, tally: Tally) -> PairSummary:
    stored = tally.flat.astype(STORED).tobytes()
    return PairSummary(stove=stove, pair=pair, hours=hours, start_ms=start_ms, tally=stored)


def _store(
    stove: Stove, period: range, hours: list[PairSummary], stretches: list[ModeStretch]
) -> None:
    if not hours:
        return
    again = {"stove": stove, "start_ms__range": (period.start, period.stop - 1)}
    ModeStretch.objects.filter(**again).delete()
    ModeStretch.objects.bulk_create(stretches)
    _replace(hours)
    day_ms = floor_to(DAY_MS, period.start)
    of_day = PairSummary.objects.filter(
        stove=stove,
        pair__in={hour.pair for hour in hours},
        hours=1,
        start_ms__range=(day_ms, day_ms + DAY_MS - 1),
    )
    sums: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(1))
    for pair, tally in of_day.values_list("pair", "tally"):
        sums[pair] = sums[pair] + np.frombuffer(tally, STORED)
    _replace([_summary(stove, pair, 24, day_ms, Tally.of(flat)) for pair, flat in sums.items()])


def _replace(summaries: list[PairSummary]) -> None:
    PairSummary.objects.bulk_create(
        summaries,
        update_conflicts=True,
        unique_fields=["stove", "pair", "hours", "start_ms"],
        update_fields=["tally", "episodes"],
    )
