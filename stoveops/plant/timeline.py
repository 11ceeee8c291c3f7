"""Keep a stove's spans and cycles in step with its readings."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain

import numpy as np
from django.db import connection, transaction
from django.utils import timezone
from msgspec.structs import asdict

from stoveops.plant.models import Battery, Cycle, PhaseSpan, Stove
from stoveops.plant.prepared import execute, fetch, locking
from stoveops.plant.readings import END_OF_TIME_MS
from stoveops.plant.staleness import mark_stale, sealed_hours
from stoveops.process.blast_heat import HANDOVER_MS
from stoveops.process.buckets import PHASE_SLOTS, Times
from stoveops.process.cycles import CutCycle, Span, cut_cycles, cut_spans
from stoveops.process.history import PHASE_CODES
from stoveops.process.periods import DAY_MS, HOUR_MS, hours_around
from stoveops.process.signals import Phase, Reading
from stoveops.process.site import Site

PAUSE_SECONDS = 0.03
STAND_IN_MS = 1000  # between the made-up readings of a span whose own are gone

_LOCK = "SELECT latest_ms FROM plant_battery battery WHERE id = %s"
# As one text, because an import reads all of these back and a tuple for each is slow.
_PHASES = f"""
    SELECT {{}}(CAST(time_ms * {PHASE_SLOTS} + phase AS TEXT), ' ') FROM plant_reading
    WHERE stove_id = %s AND time_ms BETWEEN %s AND %s
"""
# A blow's heat depends on the stoves that it overlaps, so this reaches all of the battery's.
_OUTDATE_BLOWS = """
    UPDATE plant_cycle SET outdated = TRUE
    WHERE stove_id IN (SELECT id FROM plant_stove WHERE battery_id = %s)
    AND blast_end_ms >= %s AND blast_start_ms <= %s AND finished AND NOT outdated
"""
_EXTEND = "UPDATE plant_phasespan SET end_ms = %s WHERE end_ms BETWEEN %s AND %s AND ({})"
_NEWEST_SPAN_IN_PHASE = """
    id = (SELECT id FROM plant_phasespan WHERE stove_id = %s ORDER BY end_ms DESC LIMIT 1)
    AND phase = %s
"""


def lock_timeline(battery: Battery) -> int:
    """Hold off other writers of this battery until the transaction ends. Gives `latest_ms`."""
    return fetch(_LOCK + locking("battery"), battery.pk)[0][0]


@contextmanager
def short_transaction(battery: Battery) -> Iterator[None]:
    """Hold the battery's timeline for one piece of batch work, then give live samples a turn."""
    with transaction.atomic():
        lock_timeline(battery)
        yield
    give_way()


def give_way() -> None:
    # SQLite has no queue of writers. One that waits tries again after up to 25 ms, at first.
    if connection.vendor == "sqlite" and not connection.in_atomic_block:  # noqa: SIM102
        if Battery.objects.filter(fresh_until__gt=timezone.now()).exists():
            time.sleep(PAUSE_SECONDS)


def extend(battery: Battery, readings: Sequence[Reading], time_ms: int) -> bool:
    """The usual case: readings that only continue their newest spans. False if any does not."""
    if not readings:
        return True
    earliest = time_ms - round(battery.site.gap_seconds * 1000)
    spans = [(battery.stoves_by_name[it.stove].pk, str(it.phase)) for it in readings]
    statement = _EXTEND.format(" OR ".join([_NEWEST_SPAN_IN_PHASE] * len(spans)))
    return execute(statement, time_ms, earliest, time_ms, *chain(*spans)) == len(spans)


def recut(stove: Stove, first_ms: int, last_ms: int, *, marked: bool = False) -> None:
    """Call after readings between these times were added, changed or removed.

    It goes a day at a time, so that a long import never holds up live samples. `marked` says
    that the caller has seen to the rollups.
    """
    site = stove.battery.site
    for start_ms in range(first_ms, last_ms + 1, DAY_MS):
        end_ms = min(start_ms + DAY_MS - 1, last_ms)
        with transaction.atomic():
            lock_timeline(stove.battery)
            _recut_spans(stove, site, start_ms, end_ms)
            _recut_cycles(stove, site, start_ms, end_ms)
            execute(_OUTDATE_BLOWS, stove.battery_id, start_ms - HANDOVER_MS, end_ms + HANDOVER_MS)
            if not marked:
                mark_stale(stove, start_ms, end_ms)


def _recut_spans(stove: Stove, site: Site, first_ms: int, last_ms: int) -> None:
    # With a margin wider than a gap, a span that crosses its edge has a reading inside it.
    margin = round(site.gap_seconds * 1000) + 1
    low, high = first_ms - margin, last_ms + margin
    outdated = stove.spans.filter(end_ms__gte=low, start_ms__lte=high)
    times_ms, codes = _phases(stove, list(outdated), low, high).T
    spans = cut_spans(times_ms, codes, site)
    for old in outdated:
        if old.start_ms < low and spans:
            spans[0].start_ms = old.start_ms
        if old.end_ms <= high:
            continue
        if spans and spans[-1].phase == old.phase and spans[-1].end_ms > last_ms:
            spans[-1].end_ms = old.end_ms
        else:  # the change goes on into the next day, whose cut will find this rest its start
            spans.append(Span(Phase(old.phase), high + 1, old.end_ms))
    outdated.delete()
    PhaseSpan.objects.bulk_create(PhaseSpan(stove=stove, **asdict(span)) for span in spans)


def _phases(stove: Stove, spans: list[PhaseSpan], low: int, high: int) -> Times:
    """Rows of time and phase code. In a sealed hour, the spans stand in for the readings."""
    joining = "STRING_AGG" if connection.vendor == "postgresql" else "GROUP_CONCAT"
    listed = fetch(_PHASES.format(joining), stove.pk, low, high)[0][0] or ""
    keys = np.sort(np.fromstring(listed, np.int64, sep=" "))
    rows = np.column_stack(np.divmod(keys, PHASE_SLOTS))
    if not (sealed := sealed_hours(stove, *hours_around(low, high))):
        return rows

    def is_sealed(times_ms: Times) -> np.ndarray:
        return np.isin(times_ms // HOUR_MS * HOUR_MS, sealed)

    parts = [rows[~is_sealed(rows[:, 0])]]
    for span in spans:
        last_ms = min(span.end_ms, high)
        times_ms = np.append(np.arange(max(span.start_ms, low), last_ms, STAND_IN_MS), last_ms)
        codes = np.full_like(times_ms, PHASE_CODES[Phase(span.phase)])
        parts.append(np.column_stack([times_ms, codes])[is_sealed(times_ms)])
    rows = np.concatenate(parts)
    return rows[np.argsort(rows[:, 0])]


def _recut_cycles(stove: Stove, site: Site, first_ms: int, last_ms: int) -> None:
    # A change can join or split its neighbours, so work between the light-offs beyond them.
    starts = stove.cycles.values_list("gas_start_ms", flat=True)
    low = next(iter(starts.filter(gas_start_ms__lt=first_ms).reverse()[1:2]), 0)
    high = next(iter(starts.filter(gas_start_ms__gt=last_ms)[1:2]), END_OF_TIME_MS)
    nearby = stove.spans.filter(end_ms__gte=low - site.gap_seconds * 1000, start_ms__lte=high)
    spans = [Span(Phase(span.phase), span.start_ms, span.end_ms) for span in nearby]

    # Cases and forecasts point at cycles, so a cycle keeps its row while its burn overlaps.
    stored = list(stove.cycles.filter(gas_start_ms__gte=low, gas_start_ms__lt=high))
    added, changed = [], []
    for cut in cut_cycles(spans, site):
        if not low <= cut.gas_start_ms < high:
            continue
        if not (kept := next((cycle for cycle in stored if _same_burn(cycle, cut)), None)):
            added.append(Cycle(stove=stove, **asdict(cut)))
            continue
        stored.remove(kept)
        touched = kept.finished and kept.gas_start_ms <= last_ms and first_ms <= kept.end_ms
        if touched or kept.cut != cut:
            changed.append((kept.pk, cut))
    if stored:
        Cycle.objects.filter(pk__in=[cycle.pk for cycle in stored]).delete()
    for pk, cut in changed:
        Cycle.objects.filter(pk=pk).update(outdated=True, **asdict(cut))
    Cycle.objects.bulk_create(added)


def _same_burn(cycle: Cycle, cut: CutCycle) -> bool:
    return cycle.gas_start_ms <= cut.gas_end_ms and cut.gas_start_ms <= cycle.gas_end_ms
