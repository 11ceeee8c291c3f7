"""Turn one day into a year."""

from typing import Any

import msgspec
from django.db import connection
from django.db.models import QuerySet

from benchmarks.interfaces.clock import COPIED
from benchmarks.interfaces.inserting import insert
from casebase.blast import case as blast
from casebase.blast.schedule import PROVISIONAL_MINUTES, UPDATE_MINUTES, Kind
from casebase.dome import case as dome
from casebase.models import BlastCase, DomeCase, Forecast, Subject
from casebase.publishing import Change, Patch, publish
from casebase.retrieval.attribute import known
from stoveops.alarms.models import AlarmEvent, AlarmMemory
from stoveops.audit.models import AuditEntry
from stoveops.control.models import AdviceRecord, Command, Decision, Recommendation
from stoveops.plant import blocks
from stoveops.plant.models import Battery, Cycle, PhaseSpan, Reading, Rollup
from stoveops.process.periods import DAY_MS, HOUR_MS, MINUTE_MS
from stoveops.process.samples import from_ms
from stoveops.shifts.models import LogEntry, ModeStretch, PairSummary
from tests.support.cases import many_like
from tests.support.copies import copy_back, leave_room_for_copies

# The field that puts a row in a day.
RAW = dict.fromkeys([Reading, AdviceRecord], "time_ms")
LASTING = {
    **dict.fromkeys([Rollup, PhaseSpan, PairSummary, ModeStretch], "start_ms"),
    **dict.fromkeys([Recommendation, Decision, AlarmEvent, LogEntry], "time_ms"),
    Cycle: "gas_start_ms",
    Forecast: "anchor_ms",
    Command: "expires_at",
    AuditEntry: "time",
}
BLAST_CASES_A_DOME_CASE = 10
CASES_AT_ONCE = 5_000


def leave_room() -> None:
    leave_room_for_copies(LASTING)


def copy_day(days: int, raw_days: int) -> None:
    """Older readings and advice are gone, as a retention period would leave them."""
    battery, first_ms = Battery.objects.get(), COPIED.start - (days - 1) * DAY_MS
    *_, quarters, coarsest = blocks.LEVELS
    Rollup.objects.filter(step_ms=coarsest.step_ms).delete()  # a block is longer than a day
    for model, time in (RAW | LASTING).items():
        if (run_up := _during(model, time, range(COPIED.start))).exists():
            run_up.delete()
    copy_back([_during(*it, COPIED) for it in RAW.items()], raw_days - 1)
    copy_back([_during(*it, COPIED) for it in LASTING.items()], days - 1)
    whole = (first_ms, COPIED.stop + DAY_MS)
    for stove in battery.stoves.all():
        buckets = blocks.read(stove, quarters, *whole).widened(coarsest.step_ms)
        blocks.write(stove, blocks.pack(coarsest, *whole, buckets))
    pruned = Rollup.objects.filter(start_ms__lt=COPIED.stop - raw_days * DAY_MS)
    pruned.filter(step_ms=MINUTE_MS).update(sealed=True)
    AlarmMemory.objects.update(since_ms=first_ms)


def _during(model: Any, time: str, period: range) -> QuerySet[Any]:
    stored = int if time.endswith("_ms") else from_ms
    bounds = {f"{time}__gte": stored(period.start), f"{time}__lt": stored(period.stop)}
    return model.objects.filter(**bounds)


def forecast_throughout() -> None:
    """Catching up gives each blow one forecast. Copies fill the slots that live work would."""
    site = Battery.objects.get().site.battery
    burn, blow = round(site.on_gas_minutes), round(site.on_blast_minutes)
    slots = [f"('{Kind.PROVISIONAL}', {at}, {burn})" for at in range(0, burn, PROVISIONAL_MINUTES)]
    slots += [f"('{Kind.UPDATE}', {at}, 0)" for at in range(UPDATE_MINUTES, blow, UPDATE_MINUTES)]
    columns = {it.column: it.column for it in Forecast._meta.concrete_fields if not it.primary_key}
    anchor = f"anchor_ms - column3 * {MINUTE_MS}"
    columns |= {"kind": "column1", "minute": "column2", "anchor_ms": anchor}
    columns["made_ms"] = f"{anchor} + column2 * {MINUTE_MS}"
    with connection.cursor() as cursor:
        cursor.execute(
            "CREATE TEMPORARY TABLE scored AS SELECT * FROM casebase_forecast WHERE NOT pending"
        )
        cursor.execute(
            f"""INSERT INTO casebase_forecast ({", ".join(columns)})
            SELECT {", ".join(columns.values())}
            FROM scored CROSS JOIN (VALUES {", ".join(slots)}) AS slots"""
        )
        cursor.execute("DROP TABLE scored")


def gather_cases(count: int) -> None:
    _add_like(BlastCase, blast.ATTRIBUTES, count)
    _add_like(DomeCase, dome.ATTRIBUTES, count // BLAST_CASES_A_DOME_CASE)
    noted = Patch(Subject.BLAST, BlastCase.objects.latest("pk").pk, {"note": "An odd blow"})
    publish(Change(Battery.objects.get(), "Noted an odd blow", [noted]), "li")


def _add_like(model: Any, attributes: Any, count: int) -> None:
    """Approved cases, one an hour up to the oldest that there is."""
    real, names = list(model.objects.order_by("start_ms")), [it.name for it in attributes]
    table = many_like(real, attributes, count).round(3)
    columns = [it.column for it in model._meta.concrete_fields if not it.primary_key]
    rows = [{name: _stored(getattr(case, name)) for name in columns} for case in real]
    first_ms = real[0].start_ms - count * HOUR_MS

    def row(number: int) -> dict[str, Any]:
        values = known(dict(zip(names, table[number].tolist(), strict=True)))
        own = {"start_ms": first_ms + number * HOUR_MS, "values": _stored(values)}
        return rows[number % len(rows)] | own | {"status": "approved", "cycle_id": None}

    for first in range(0, count, CASES_AT_ONCE):
        insert(model, [row(number) for number in range(first, count)[:CASES_AT_ONCE]])


def _stored(value: Any) -> Any:
    return msgspec.json.encode(value).decode() if isinstance(value, dict) else value
