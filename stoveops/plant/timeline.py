"""Keep a stove's spans and cycles in step with its readings."""

import numpy as np
from django.db import connection, transaction
from msgspec.structs import asdict

from stoveops.plant.models import Battery, Cycle, PhaseSpan, Stove
from stoveops.plant.readings import END_OF_TIME_MS, load_columns
from stoveops.process.cycles import Span, cut_cycles, cut_spans
from stoveops.process.signals import Phase
from stoveops.process.site import Site

DAY_MS = 86_400_000

_EXTEND_NEWEST_SPAN = """
    UPDATE plant_phasespan SET end_ms = %(time)s
    WHERE stove_id = %(stove)s AND phase = %(phase)s AND end_ms BETWEEN %(earliest)s AND %(time)s
    AND end_ms = (SELECT MAX(end_ms) FROM plant_phasespan WHERE stove_id = %(stove)s)
"""


def lock_timeline(battery: Battery) -> int:
    """Hold off other writers of this battery until the transaction ends. Gives `latest_ms`."""
    locked = Battery.objects.select_for_update(no_key=True).filter(pk=battery.pk)
    return locked.values_list("latest_ms", flat=True).get()


def extend(stove: Stove, phase: Phase | None, time_ms: int) -> bool:
    """The usual case: a reading that only continues the newest span. False if it is not that."""
    earliest = time_ms - round(stove.battery.site.gap_seconds * 1000)
    with connection.cursor() as cursor:
        cursor.execute(
            _EXTEND_NEWEST_SPAN,
            {"stove": stove.pk, "phase": str(phase), "time": time_ms, "earliest": earliest},
        )
        return cursor.rowcount == 1


def recut(stove: Stove, first_ms: int, last_ms: int) -> None:
    """Call after readings between these times were added, changed or removed.

    It goes a day at a time, so that a long import never holds up live samples.
    """
    site = stove.battery.site
    for start_ms in range(first_ms, last_ms + 1, DAY_MS):
        end_ms = min(start_ms + DAY_MS - 1, last_ms)
        with transaction.atomic():
            lock_timeline(stove.battery)
            _recut_spans(stove, site, start_ms, end_ms)
            _recut_cycles(stove, site, start_ms, end_ms)


def _recut_spans(stove: Stove, site: Site, first_ms: int, last_ms: int) -> None:
    # With a margin wider than a gap, a span that crosses its edge has a reading inside it.
    margin = round(site.gap_seconds * 1000) + 1
    low, high = first_ms - margin, last_ms + margin
    times_ms, codes = load_columns(stove, ["phase"], low, high).astype(np.int64).T
    spans = cut_spans(times_ms, codes, site)
    outdated = stove.spans.filter(end_ms__gte=low, start_ms__lte=high)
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


def _recut_cycles(stove: Stove, site: Site, first_ms: int, last_ms: int) -> None:
    # A change can join or split its neighbours, so work between the light-offs beyond them.
    starts = stove.cycles.values_list("gas_start_ms", flat=True)
    low = next(iter(starts.filter(gas_start_ms__lt=first_ms).reverse()[1:2]), 0)
    high = next(iter(starts.filter(gas_start_ms__gt=last_ms)[1:2]), END_OF_TIME_MS)
    nearby = stove.spans.filter(end_ms__gte=low - site.gap_seconds * 1000, start_ms__lte=high)
    spans = [Span(Phase(span.phase), span.start_ms, span.end_ms) for span in nearby]

    # Cases and forecasts point at cycles, so a cycle keeps its row while its burn overlaps.
    stored = list(stove.cycles.filter(gas_start_ms__gte=low, gas_start_ms__lt=high))
    rows = []
    for cut in cut_cycles(spans, site):
        if low <= cut.gas_start_ms < high:
            same = (
                cycle
                for cycle in stored
                if cycle.gas_start_ms <= cut.gas_end_ms and cut.gas_start_ms <= cycle.gas_end_ms
            )
            if kept := next(same, None):
                stored.remove(kept)
            rows.append(Cycle(pk=kept.pk if kept else None, stove=stove, **asdict(cut)))
    Cycle.objects.filter(pk__in=[cycle.pk for cycle in stored]).delete()
    for row in rows:
        row.save()
