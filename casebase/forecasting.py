"""Make a battery's forecasts as they fall due, and score them once their blows have ended."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import msgspec
from django.db import transaction
from django.db.models import F

from casebase.blast.case import STEP_SECONDS, Blow
from casebase.blast.describe import OPENING_SAMPLES, describe_blow, describe_burn
from casebase.blast.forecast import forecast
from casebase.blast.library import Library, Method
from casebase.blast.published import published_forecast
from casebase.blast.schedule import Kind, Run, Slot, is_over, runs_in, slots_due
from casebase.blast.scoring import curve_error, score
from casebase.blast.stretches import lookback_seconds
from casebase.learning import collect_candidates
from casebase.loading import blast_library, version_of
from casebase.models import BlastCase, Forecast
from stoveops.plant.models import Battery, Stove
from stoveops.plant.readings import load_history
from stoveops.plant.set_points import SetPoints
from stoveops.process.cycles import Span
from stoveops.process.history import History
from stoveops.process.signals import Phase
from stoveops.process.site import Site

# How far back a stretch that was posted at once is forecast, scored and turned into cases.
CATCH_UP_MS = 2 * 86_400_000


def update_forecasts(battery: Battery, now_ms: int) -> None:
    """Safe to repeat. A forecast made late still sees only what was known when it was due."""
    lookback_ms = round(lookback_seconds(battery.site) * 1000)
    library, since_ms = blast_library(battery), now_ms - CATCH_UP_MS
    runs = {
        stove: _runs(stove, since_ms - lookback_ms, now_ms)
        for stove in battery.stoves_by_name.values()
    }
    due = [
        (stove, slot)
        for stove in runs
        for slot in _unmade(stove, library, slots_due(runs[stove], since_ms, now_ms))
    ]
    if due:
        history = load_history(battery, min(s.anchor_ms for _, s in due) - lookback_ms, now_ms)
        for stove, slot in due:
            _make(stove, library, history, slot, now_ms)
    for stove in runs:
        _score_ended(stove, runs[stove], now_ms)
    collect_candidates(battery, since_ms, now_ms, again=False)


def current_forecasts(battery: Battery) -> dict[str, dict[str, Any]]:
    """The newest forecast of each stove's present or coming blow, for the live panel."""
    current = {}
    for name, stove in battery.stoves_by_name.items():
        if newest := stove.forecasts.filter(pending=True).first():
            current[name] = summary(newest)
    return current


def summary(row: Forecast) -> dict[str, Any]:
    said = row.said
    return {
        "id": row.pk,
        "kind": row.kind,
        "method": said.method.value,
        "start_ms": row.start_ms,
        "step_seconds": STEP_SECONDS,
        "blast_temp": said.blast,
        "low": said.low,
        "high": said.high,
        "outlet_temp": said.outlet,
        "set_point": said.set_point and round(said.set_point, 1),
        "minutes_to_loss": said.minutes_to_loss and round(said.minutes_to_loss, 1),
        "warnings": [str(warning) for warning in said.warnings],
    }


def measured_blast(stove: Stove, start_ms: int, end_ms: int) -> list[float]:
    """A blow's curve between two times, up to where the next stove joined it."""
    history = load_history(stove.battery, start_ms, end_ms)
    site, end = SetPoints(stove.battery).site_at(start_ms), (end_ms + 1) / 1000
    return describe_blow(site, history, stove.name, start_ms / 1000, end).alone()


def _runs(stove: Stove, first_ms: int, last_ms: int) -> list[Run]:
    spans = stove.spans.filter(end_ms__gte=first_ms, start_ms__lte=last_ms)
    rows = spans.values_list("phase", "start_ms", "end_ms")
    return runs_in([Span(Phase(phase), start, min(end, last_ms)) for phase, start, end in rows])


def _unmade(stove: Stove, library: Library, slots: Sequence[Slot]) -> list[Slot]:
    if not slots or not len(library):
        return []
    since_ms = min(slot.anchor_ms for slot in slots)
    stored = stove.forecasts.filter(start_ms__gte=since_ms).order_by()
    made = {
        Slot(Kind(kind), *at) for kind, *at in stored.values_list("kind", "anchor_ms", "minute")
    }
    # A blow that is a case already came in with the history, and was never there to be forecast.
    cases = BlastCase.objects.filter(stove=stove, start_ms__gte=since_ms).order_by()
    known = set(cases.values_list("start_ms", flat=True))
    adapting = library.settings.method is Method.ADAPTED
    return [
        slot
        for slot in slots
        if slot not in made
        and slot.anchor_ms not in known
        and (adapting or slot.kind is Kind.START)
    ]


def _make(stove: Stove, library: Library, history: History, slot: Slot, now_ms: int) -> None:
    set_points, due_ms = SetPoints(stove.battery), slot.anchor_ms + slot.minute * 60_000
    site = set_points.site_at(due_ms)
    query, made_ms = _query(site, history, stove.name, slot)
    # The mixer's level is judged by the last two blows, which may be from before a change.
    earlier = set_points.at(due_ms - round(2 * site.battery.on_blast_minutes * 60_000))
    set_point = site.battery.blast_set_point
    if set_point and set_point != earlier and "mixer_temp" in query.values:
        query.values["mixer_temp"] = set_point
    planned_ms = slot.anchor_ms + round(site.battery.on_gas_minutes * 60_000)
    published = published_forecast(library, query).blast if slot.kind is Kind.START else []
    row = Forecast(
        stove=stove,
        made_ms=min(made_ms, now_ms),
        start_ms=query.start_ms or max(planned_ms, now_ms),
        version=version_of(stove.battery),
        query=msgspec.to_builtins(query),
        prediction=msgspec.to_builtins(forecast(site, library, query)),
        published_curve=published,
        **msgspec.to_builtins(slot),
    )
    Forecast.objects.bulk_create([row], ignore_conflicts=True)


def _query(site: Site, history: History, stove: str, slot: Slot) -> tuple[Blow, int]:
    """What was known when the slot fell due, and that time."""
    start = slot.anchor_ms / 1000
    until = start + slot.minute * 60 + (OPENING_SAMPLES - 0.5) * site.battery.sample_seconds
    if slot.kind is Kind.PROVISIONAL:
        return describe_burn(site, history, stove, until), round(until * 1000)
    return describe_blow(site, history, stove, start, until), round(until * 1000)


def _score_ended(stove: Stove, runs: Sequence[Run], now_ms: int) -> None:
    site = stove.battery.site
    blows = [run for run in runs if run.phase is Phase.ON_BLAST]
    measure = cache(lambda index: _measure(stove, blows[index]) if index >= 0 else [])
    waiting = stove.forecasts.filter(pending=True)
    for pk, anchor_ms in waiting.values_list("pk", "anchor_ms"):
        index = next((i for i, blow in enumerate(blows) if blow.end_ms >= anchor_ms), None)
        # After a long stop or silence, the next blow is not the one that was forecast.
        latest_ms = anchor_ms + lookback_seconds(site) * 1000
        if index is None or blows[index].start_ms > latest_ms:
            if now_ms > latest_ms:
                waiting.filter(pk=pk).update(pending=False)
        elif is_over(blows[index], runs, now_ms):
            _score(Forecast.objects.get(pk=pk), blows[index].start_ms, measure, index)


def _measure(stove: Stove, blow: Run) -> list[float]:
    return measured_blast(stove, blow.start_ms, blow.end_ms) if blow.seen_start else []


@transaction.atomic
def _score(row: Forecast, start_ms: int, measure: Callable[[int], list[float]], index: int) -> None:
    measured = measure(index)
    result = score(row.said, measured, skip=0 if row.kind == Kind.PROVISIONAL else row.minute + 1)
    fields = msgspec.structs.asdict(result) if result else {}
    if row.kind == Kind.START:
        fields["published_error"] = curve_error(row.published_curve, measured, skip=1)
        fields["previous_error"] = curve_error(measure(index - 1), measured, skip=1)
    unclaimed = Forecast.objects.filter(pk=row.pk, pending=True)
    claimed = unclaimed.update(pending=False, start_ms=start_ms, measured=measured, **fields)
    if claimed and result and row.kind == Kind.START:
        cited = BlastCase.objects.filter(pk__in=[cite.case_id for cite in row.said.citations])
        cited.update(uses=F("uses") + 1, error_sum=F("error_sum") + result.error)
