"""Readings, cycles, decisions and alarms as files, made a piece at a time."""

import json
from collections.abc import Iterator
from itertools import chain

import polars as pl
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from stoveops.alarms.catalogue import CATALOGUE
from stoveops.alarms.models import AlarmEvent, in_english
from stoveops.control.models import Decision
from stoveops.historian import writers
from stoveops.plant.models import Battery, Cycle, Reading, Stove
from stoveops.process.advice import say
from stoveops.process.errors import InputError
from stoveops.process.history import PHASES_BY_CODE
from stoveops.process.samples import from_ms
from stoveops.process.signals import SIGNALS
from stoveops.transfer.export_choices import Format, Subject

SAMPLES_PER_PIECE = 2_400
RECORDS_PER_PIECE = 5_000

WRITERS = {
    Format.CSV: writers.write_csv,
    Format.XLSX: writers.write_xlsx,
    Format.PARQUET: writers.write_parquet,
}
_INSTANT = pl.Datetime("ms", "UTC")
_Columns = dict[str, tuple[str, pl.DataType | type[pl.DataType]]]  # to their field and type

_READING_COLUMNS: _Columns = {
    "time": ("time_ms", _INSTANT),
    "stove": ("stove_id", pl.Int64),
    "phase": ("phase", pl.Int64),
    **{name: (name, pl.Float64) for name in SIGNALS},
}
_CYCLE_COLUMNS: _Columns = {
    "gas_start": ("gas_start_ms", _INSTANT),
    "stove": ("stove__name", pl.String),
    "gas_end": ("gas_end_ms", _INSTANT),
    "blast_start": ("blast_start_ms", _INSTANT),
    "blast_end": ("blast_end_ms", _INSTANT),
    "finished": ("finished", pl.Boolean),
    "excluded": ("excluded", pl.String),
}
_FIGURE_COLUMNS: _Columns = {
    "coverage": ("coverage", pl.Float64),
    "gas_nm3": ("gas", pl.Float64),
    "blast_nm3": ("blast_volume", pl.Float64),
    "heat_gj": ("heat", pl.Float64),
    "gas_nm3_per_gj": ("gas_per_heat", pl.Float64),
    "dome_peak": ("dome_peak", pl.Float64),
    "waste_gas_peak": ("waste_gas_peak", pl.Float64),
    "blast_mean": ("blast_mean", pl.Float64),
    "blast_lowest": ("blast_lowest", pl.Float64),
}
_DECISION_COLUMNS: _Columns = {
    "time": ("created_at", _INSTANT),
    "stove": ("stove__name", pl.String),
    "user": ("user", pl.String),
    "decision": ("kind", pl.String),
    "reason": ("reason", pl.String),
    "gas_valve": ("gas_valve", pl.Float64),
    "air_valve": ("air_valve", pl.Float64),
    "status": ("status", pl.String),
    "controller": ("recommendation__controller", pl.String),
    "recommended_gas_valve": ("recommendation__gas_valve", pl.Float64),
    "recommended_air_valve": ("recommendation__air_valve", pl.Float64),
}
_ALARM_COLUMNS: _Columns = {
    "time": ("time_ms", _INSTANT),
    "stove": ("alarm__stove", pl.String),
    "alarm": ("alarm__kind", pl.String),
    "signal": ("alarm__signal", pl.String),
    "priority": ("alarm__kind", pl.String),
    "event": ("change", pl.String),
    "state": ("state", pl.String),
    "announced": ("announced", pl.Boolean),
    "user": ("user", pl.String),
    "detail": ("detail_json", pl.String),
}


def export(battery: Battery, subject: Subject, form: Format, period: range) -> Iterator[bytes]:
    """Each piece makes its own queries, so a slow download holds no transaction open."""
    if form is Format.PARQUET and subject is not Subject.READINGS:
        raise InputError(
            say("Only readings come as Parquet. Export {subject} as csv or xlsx.", subject=subject)
        )
    frames = {
        Subject.READINGS: _readings,
        Subject.CYCLES: _cycles,
        Subject.DECISIONS: _decisions,
        Subject.ALARMS: _alarms,
    }[subject](battery, period)
    zone = battery.site.battery.time_zone
    times = pl.col(_INSTANT).dt.convert_time_zone(zone)
    if form is not Format.PARQUET:
        times = times.dt.to_string("%Y-%m-%dT%H:%M:%S%.f%:z")
    return WRITERS[form](frame.with_columns(times) for frame in frames)


def _readings(battery: Battery, period: range) -> Iterator[pl.DataFrame]:
    # Stoves that have left the site file keep their history.
    stoves = list(battery.stoves.order_by("pk"))
    labels = (
        pl.col("stove").replace_strict({s.pk: s.name for s in stoves}, return_dtype=pl.String),
        pl.col("phase").replace_strict(
            {code: str(phase) for code, phase in PHASES_BY_CODE.items()},
            default=None,
            return_dtype=pl.String,
        ),
    )
    piece_ms = round(SAMPLES_PER_PIECE * battery.site.battery.sample_seconds * 1000)
    yield _frame(Reading.objects.none(), _READING_COLUMNS).with_columns(labels)
    start = period.start
    while (start := _next_time(stoves, start, period.stop)) < period.stop:
        stop = min(start + piece_ms, period.stop)
        rows = Reading.objects.filter(stove__in=stoves, time_ms__gte=start, time_ms__lt=stop)
        yield _frame(rows, _READING_COLUMNS).sort("time", "stove").with_columns(labels)
        start = stop


def _next_time(stoves: list[Stove], start: int, stop: int) -> int:
    later = Reading.objects.filter(time_ms__gte=start).order_by("time_ms")
    firsts = (later.filter(stove=stove).values_list("time_ms", flat=True)[:1] for stove in stoves)
    return min(chain(*firsts), default=stop)


def _cycles(battery: Battery, period: range) -> Iterator[pl.DataFrame]:
    cycles = Cycle.objects.filter(
        stove__battery=battery, gas_start_ms__gte=period.start, gas_start_ms__lt=period.stop
    )
    cycles = cycles.annotate(failed_json=Cast("failed", TextField()))
    others: _Columns = {"failed": ("failed_json", pl.String), "outdated": ("outdated", pl.Boolean)}
    # A year has some ten thousand, so they fit in one piece.
    frame = _frame(
        cycles.order_by("gas_start_ms", "stove_id"), _CYCLE_COLUMNS | _FIGURE_COLUMNS | others
    )
    current = pl.when(~pl.col("outdated"))
    failed = pl.col("failed").str.extract_all(r"\w+").list.join(" ").replace("", None)
    yield frame.select(
        *_CYCLE_COLUMNS,
        _minutes("gas").alias("gas_minutes"),
        _minutes("blast").alias("blast_minutes"),
        *(current.then(pl.col(name).round(2)) for name in _FIGURE_COLUMNS),
        current.then(failed),
    )


def _minutes(phase: str) -> pl.Expr:
    length = pl.col(f"{phase}_end") - pl.col(f"{phase}_start")
    return pl.when("finished").then((length.dt.total_seconds() / 60).round(1))


def _decisions(battery: Battery, period: range) -> Iterator[pl.DataFrame]:
    decisions = Decision.objects.filter(
        stove__battery=battery,
        created_at__gte=from_ms(period.start),
        created_at__lt=from_ms(period.stop),
    )
    return _pieces(decisions, _DECISION_COLUMNS)


def _alarms(battery: Battery, period: range) -> Iterator[pl.DataFrame]:
    events = AlarmEvent.objects.filter(
        alarm__battery=battery, time_ms__gte=period.start, time_ms__lt=period.stop
    ).annotate(detail_json=Cast("detail", TextField()))
    priorities = {kind.value: it.priority.name.lower() for kind, it in CATALOGUE.items()}
    for frame in _pieces(events, _ALARM_COLUMNS):
        details = [in_english(json.loads(detail)) or None for detail in frame["detail"]]
        yield frame.with_columns(
            pl.col("priority").replace(priorities), detail=pl.Series(details, dtype=pl.String)
        )


def _pieces(records: QuerySet, columns: _Columns) -> Iterator[pl.DataFrame]:
    last_id = 0
    while True:
        piece = records.filter(pk__gt=last_id).order_by("pk")[:RECORDS_PER_PIECE]
        frame = _frame(piece, columns | {"id": ("pk", pl.Int64)})
        yield frame.drop("id")
        if len(frame) < RECORDS_PER_PIECE:
            return
        last_id = frame["id"][-1]


def _frame(records: QuerySet, columns: _Columns) -> pl.DataFrame:
    rows = list(records.values_list(*(field for field, _ in columns.values())))
    frame = pl.DataFrame(rows, {name: kind for name, (_, kind) in columns.items()}, orient="row")
    return frame.with_columns(pl.col(pl.String).replace("", None))
