"""Read a file of cases into one change. Any bad row refuses the whole file."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from difflib import get_close_matches
from typing import Any

from django import forms
from django.utils.translation import gettext as _

from casebase.admin.forms import Layout
from casebase.publishing import Change, Patch
from stoveops.plant.models import Battery
from stoveops.process.advice import say
from stoveops.process.errors import InputError
from stoveops.process.samples import to_ms

KEYS = ("id", "battery", "stove", "start")
EXPORTED_ONLY = ("origin", "uses")
# A spreadsheet would run such text, so it is exported behind an apostrophe.
FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")
MISSPELT = 0.85  # a title this like that of a missing column is a mistake, not a column to ignore
SAME_START_MS = 60_000  # a spreadsheet may drop a time's seconds


@dataclass
class Imported:
    change: Change
    ignored: list[str]  # columns
    problems: list[str] = field(default_factory=list)
    added: int = 0
    unchanged: int = 0
    edited: list[tuple[int, int, list[str]]] = field(default_factory=list)  # line, id, columns


def read_cases(data: bytes, name: str, battery: Battery, layout: Layout) -> Imported:
    """A row edits the case that has its id or its start, and otherwise adds one. A column that
    the file lacks keeps its stored values. Raises InputError if the file is no table of cases."""
    fields = layout.fields()
    rows, ignored = _rows(data, battery, fields)
    cases, starts = _stored(layout, battery, [row for _line, row in rows])
    imported = Imported(Change(battery, say("Imported {file}", file=name[:100]), []), ignored)
    lines: dict[object, int] = {}
    for line, row in rows:
        try:
            case = _target(row, battery, cases, starts) or layout.model(
                stove=row["stove"], start_ms=row.get("start")
            )
            identity = case.pk or (case.stove_id, case.start_ms or -line)
            if lines.setdefault(identity, line) != line:
                raise InputError(_("It is the same case as line %d.") % lines[identity])
            _take(imported, layout, line, case, _clean(row, fields))
        except InputError as error:
            imported.problems.append(_("Line %(line)d: %(why)s") % {"line": line, "why": error})
    return imported


def _stored(
    layout: Layout, battery: Battery, rows: list[dict[str, Any]]
) -> tuple[dict[int, Any], dict[tuple[int, int], int]]:
    """The cases that the rows may speak of by id, and every case's id by stove and start."""
    stored = layout.model.objects.filter(battery=battery)
    keys = stored.values_list("pk", "stove_id", "start_ms")
    starts = {(stove, start_ms): pk for pk, stove, start_ms in keys if start_ms}
    wanted = {row.get("id") for row in rows}
    wanted |= {starts.get((getattr(row["stove"], "pk", 0), row.get("start", 0))) for row in rows}
    return stored.in_bulk([pk for pk, *_key in keys if pk in wanted]), starts


def _take(imported: Imported, layout: Layout, line: int, case: Any, cells: dict[str, Any]) -> None:
    old = layout.flatten(case)
    columns = layout.columns(old | cells)
    if case.pk is None:
        columns |= {"stove_id": case.stove_id, "start_ms": case.start_ms}
        imported.added += 1
    elif different := [name for name, new in cells.items() if _blank(new) != _blank(old[name])]:
        imported.edited.append((line, case.pk, different))
    else:
        imported.unchanged += 1
        return
    imported.change.patches.append(Patch(layout.subject, case.pk, columns))


def _blank(value: Any) -> Any:
    return None if value in ("", []) else value


def _target(
    row: dict[str, Any], battery: Battery, cases: dict[int, Any], starts: dict[tuple[int, int], int]
) -> Any:
    """The stored case that a row speaks of. An id alone may come from another installation."""
    stove, start = row["stove"], row.get("start")
    if row.get("battery") and row["battery"].casefold() != battery.slug.casefold():
        told = {"theirs": row["battery"][:50], "ours": battery.slug}
        raise InputError(_("It is for battery %(theirs)s, not %(ours)s.") % told)
    if isinstance(stove, str):
        told = {"stove": stove[:40], "known": ", ".join(battery.stoves_by_name)}
        raise InputError(_("Unknown stove “%(stove)s”. This battery has %(known)s.") % told)
    if isinstance(start, str):
        raise InputError(
            _("start: “%s” is not a time such as 2026-03-14 08:00+08:00.") % start[:40]
        )
    if isinstance(row.get("id"), str):
        raise InputError(_("id: “%s” is not a number.") % row["id"][:40])
    case = cases.get(row.get("id") or 0)
    if (
        case
        and case.stove_id == stove.pk
        and ("start" not in row or abs((start or 0) - (case.start_ms or 0)) < SAME_START_MS)
    ):
        return case
    return cases.get(starts.get((stove.pk, start or 0), 0))


def _clean(row: dict[str, Any], fields: dict[str, forms.Field]) -> dict[str, Any]:
    cells, faults = {}, []
    for name in (name for name in row if name in fields):
        cell, checker = row[name], fields[name]
        if isinstance(checker, forms.ChoiceField):
            if not cell:
                continue
            by_label = {str(label).casefold(): key for key, label in checker.choices}  # type: ignore[misc, union-attr]
            cell = by_label.get(cell.casefold(), re.sub(r"[.,]0+$", "", cell))
        try:
            cells[name] = checker.clean(cell)
        except forms.ValidationError as error:
            faults.append(f"{name}: {error.messages[0]}")
    if faults:
        raise InputError(" ".join(faults))
    return cells


def _rows(
    data: bytes, battery: Battery, fields: dict[str, forms.Field]
) -> tuple[list[tuple[int, dict[str, Any]]], list[str]]:
    """Each row by column name, and the titles that were passed over. A number, time or stove that
    cannot be read stays as its text."""
    from stoveops.historian.numbers import read_numbers  # these import polars, which is slow
    from stoveops.historian.table import read_table

    header, lines = read_table(data)
    if not lines:
        raise InputError(_("The file has no rows under its header."))
    cells = zip(*(row for _line, row in lines), strict=True)
    columns, ignored = _named(
        header, [list(column) for column in cells], [*KEYS, *EXPORTED_ONLY, *fields]
    )
    numeric = [n for n in columns if n == "id" or isinstance(fields.get(n), forms.FloatField)]
    read: dict[str, Sequence[Any]] = {**read_numbers({name: columns[name] for name in numeric})}
    if "start" in columns:
        read["start"] = _times(columns["start"], battery)
    stoves = {name.casefold(): stove for name, stove in battery.stoves_by_name.items()}
    read["stove"] = [stoves.get(name.casefold(), name) for name in columns["stove"]]
    for name, values in read.items():
        pairs = zip(values, columns[name], strict=True)
        columns[name] = [(text or None) if value is None else value for value, text in pairs]
    rows = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    return [(line, row) for (line, _cells), row in zip(lines, rows, strict=True)], ignored


def _named(
    header: list[str], cells: list[list[str]], known: list[str]
) -> tuple[dict[str, list[Any]], list[str]]:
    """The known columns by name, and the titles of the others."""
    columns: dict[str, list[Any]] = {}
    names, ignored = [re.sub(r"[\s_-]+", "_", title.strip().casefold()) for title in header], []
    for title, name, column in zip(header, names, cells, strict=True):
        if name in columns:
            raise InputError(_("Two columns are called “%s”.") % name)
        if name in known:
            columns[name] = [c[1:] if c[:1] == "'" and FORMULA.match(c, 1) else c for c in column]
        elif meant := get_close_matches(name, set(known) - set(names), n=1, cutoff=MISSPELT):
            told = {"title": title[:40], "meant": meant[0]}
            raise InputError(_("Unknown column “%(title)s”. Did you mean “%(meant)s”?") % told)
        elif any(column):
            ignored.append(title[:40])
    if "stove" not in columns:
        raise InputError(_("The file needs a column called “stove”."))
    return columns, ignored


def _times(texts: list[str], battery: Battery) -> list[int | None]:
    import polars as pl

    from stoveops.historian.dates import DateReader
    from stoveops.historian.times import read_times

    dates, column = DateReader(), pl.Series([text or None for text in texts], dtype=pl.String)
    if column.null_count() == len(column):
        return [None] * len(texts)
    times = read_times(column, dates)
    while not dates.guessed_right():
        times = read_times(column, dates)
    midnight = datetime(1970, 1, 1, tzinfo=battery.site.zone)  # adding to it counts wall time
    return [
        wall
        and (to_ms(midnight + timedelta(milliseconds=wall)) if offset is None else wall - offset)
        for wall, offset in times.iter_rows()
    ]
