"""Working out which column of a table holds what."""

import re
from collections import Counter
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise

import polars as pl

from stoveops.historian import limits, times
from stoveops.historian.names import fold, name_key, shown, split_note
from stoveops.historian.table import Table
from stoveops.historian.time_columns import TIME_WORDS, TimeColumn, find_times, mostly
from stoveops.historian.units import find_unit
from stoveops.process.advice import say
from stoveops.process.errors import InputError

SAMPLED_CELLS = 25

_VALUE = "value ?y?|val|wert|数?值"
_QUALITY = "quality|validity|status|qual|质量戳?|品质"
# Header words, as `name_key` spells them, best first.
_ROLES = {
    "tag": "tagname tag varname variablename variable valuename pointname point itemid item "
    "nodeid signal parameter sensor name tagid 变量名称 变量名 变量 位号 标签名 标签 测点名称 测点 "
    "点名 名称",
    "value": "value varvalue realvalue tagvalue valuey val pv reading wert 数值 值 变量值 测量值",
    "quality": "opcquality qualitydetail quality qualitycode dataquality validity valid isgood "
    "statuscode status questionable qual q qualität 质量 质量戳 质量码 品质 状态",
    "stove": "stove stovename stoveid stoveno 炉号 热风炉",
    "unit": "unit units uom engunits engunit einheit 单位",
}


class Kind(StrEnum):
    STANDARD = "standard"  # a row for each stove and time
    WIDE = "wide"  # a row for each time, and a column for each tag
    PAIRED = "paired"  # a time column beside each tag's column
    LONG = "long"  # a row for each tag and time


@dataclass(frozen=True)
class ValueColumn:
    index: int
    names: list[str]  # everything the header calls it, best first
    unit: str | None
    time: TimeColumn
    quality: int | None


@dataclass(frozen=True)
class Layout:
    kind: Kind
    values: list[ValueColumn]
    stove: int | None = None
    tag: int | None = None
    unit: int | None = None
    day_count: int | None = None  # WinCC's Time_ms, which tells what its written dates mean


def tag_names(name: str) -> list[str]:
    """A tag's name, then the same without its unit, its "Value" and its archive or server."""
    name = name[: limits.MAX_NAME_CHARACTERS]
    bare = _without(_VALUE, split_note(name)[0])
    return [n for n in dict.fromkeys([name, bare, re.split(r"[\\/]|::", bare)[-1]]) if n]


def find_layout(table: Table, head: pl.DataFrame) -> Layout:
    samples = [_sample(head[str(index)]) for index in range(len(table.header))]
    names = _column_names(table)
    time_columns, time_parts = find_times(names, samples)
    if not time_columns:
        listed = ", ".join(shown(name) for name in table.header[:8] if name)
        first = shown(samples[0][0] if samples[0] else "")
        raise InputError(
            say(
                "No column holds both a date and a time of day in a form that is known. The "
                "columns are {listed}, and the first begins {first}.",
                listed=listed,
                first=first,
            )
        )
    free = [i for i in range(len(names)) if i not in time_parts]
    roles = {role: _find_role(role, names, free) for role in _ROLES}
    day_count = next((i for i in time_parts if name_key(table.header[i]) == "timems"), None)

    if len(time_columns) == 1 and (long := _find_long(roles, free, samples)):
        tag, value = long
        column = ValueColumn(value, names[value], None, time_columns[0], roles["quality"])
        return Layout(Kind.LONG, [column], roles["stove"], tag, roles["unit"], day_count)
    free = [index for index in free if index != roles["stove"]]
    values = _value_columns(table, names, free, time_columns)
    if roles["stove"] is not None:
        return Layout(Kind.STANDARD, values, roles["stove"])
    return Layout(Kind.PAIRED if len(time_columns) > 1 else Kind.WIDE, values)


def _sample(cells: pl.Series) -> list[str]:
    return [fold(cell) for cell in times.tidy(cells.drop_nulls().head(SAMPLED_CELLS)) if cell]


def _column_names(table: Table) -> list[list[str]]:
    """For each column, its cells in every header row, alone and after the merged cell above."""
    rows = [table.above, table.header, *table.below]
    joined = [_under_groups(upper, row) for upper, row in pairwise(rows)]
    uses = Counter(table.header)
    names = []
    for index, cell in enumerate(table.header):
        others = [row[index] for row in (*joined, *table.below, table.above)]
        if table.sheet and cell:
            others.append(f"{table.sheet}.{cell}")
        ordered = [cell, *others] if uses[cell] == 1 else [*others, cell]
        names.append(list(dict.fromkeys(filter(None, ordered))))
    return names


def _under_groups(upper: list[str], row: list[str]) -> list[str]:
    names, group = [], ""
    for above, cell in zip(upper, row, strict=True):
        group = above or group  # a merged cell has its text in its first column
        names.append(f"{group} {cell}".strip() if cell else "")
    return names


def _find_role(role: str, names: list[list[str]], free: list[int]) -> int | None:
    keys = {name_key(split_note(names[i][0])[0]): i for i in reversed(free) if names[i]}
    return next((keys[word] for word in _ROLES[role].split() if word in keys), None)


def _find_long(
    roles: dict[str, int | None], free: list[int], samples: list[list[str]]
) -> tuple[int, int] | None:
    """The tag and value columns, if there are such. One of them must go by a known name."""
    tag, value = roles["tag"], roles["value"]
    rest = [index for index in free if index not in roles.values() and samples[index]]
    numeric = [index for index in rest if mostly(samples[index], re.compile(r"[-+\d.,e ]+"))]
    if tag is None and value is not None:
        tag = next((index for index in rest if index not in numeric), None)
    if value is None and len(numeric) == 1 and roles["stove"] is None:
        value = numeric[0]
    return None if tag is None or value is None else (tag, value)


def _value_columns(
    table: Table, names: list[list[str]], free: list[int], time_columns: list[TimeColumn]
) -> list[ValueColumn]:
    times_follow = time_columns[0].clock > 0 and time_columns[-1].clock == len(names) - 1
    time_of = {index: _time_beside(index, times_follow, time_columns) for index in free}
    qualities = _quality_columns(table.header, free, time_of)
    columns = []
    for index in free:
        own = names[index]
        if len(time_columns) > 1 and not _without(_VALUE, table.header[index]):
            own = [_without(TIME_WORDS, name) for name in names[time_of[index].clock]] + own
        own = list(dict.fromkeys(n for name in own for n in tag_names(name)))
        if own and index not in qualities.values():
            cells = [row[index] for row in (*table.below, table.above)]
            unit = next(filter(None, map(find_unit, [split_note(own[0])[1], *cells])), None)
            columns.append(ValueColumn(index, own, unit, time_of[index], qualities.get(index)))
    return columns


def _time_beside(index: int, times_follow: bool, time_columns: list[TimeColumn]) -> TimeColumn:
    """The time column to a value's left, or to its right in a table that ends with one."""
    before = [column for column in time_columns if column.clock < index]
    after = [column for column in time_columns if column.clock > index]
    return after[0] if after and (times_follow or not before) else before[-1]


def _quality_columns(
    header: list[str], free: list[int], time_of: dict[int, TimeColumn]
) -> dict[int, int]:
    """For each value column that has one, the column that gives its quality."""
    by_name = {name_key(_without(_VALUE, header[index])): index for index in free}
    by_name.pop("", None)
    bare = [index for index in free if name_key(header[index]) in ("quality", "质量", "validity")]
    qualities: dict[int, int] = {}
    for index in free:
        base = name_key(_without(_QUALITY, header[index]))
        if index in bare and len(bare) == 1:
            qualities |= {i: index for i in free if i != index and time_of[i] == time_of[index]}
        elif index in bare:
            qualities[index - 1] = index
        elif base in by_name and base != name_key(header[index]):
            qualities[by_name[base]] = index
    return qualities


def _without(suffix: str, name: str) -> str:
    return re.sub(rf"(?i)(^|[\s_.:-]+|(?<=[\u4e00-\u9fff]))({suffix})$", "", name.strip())
