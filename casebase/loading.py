"""A battery's published cases, as the libraries that the pure code searches."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

import msgspec
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from casebase.blast.case import NAMES, Blow
from casebase.blast.library import Library
from casebase.dome.case import Effect, Move
from casebase.dome.library import MoveLibrary
from casebase.models import BlastCase, CaseSettings, DomeCase, Publication, Status
from casebase.retrieval.attribute import Values, table_of
from stoveops.plant.models import Battery

_libraries: dict[int, tuple[object, Library]] = {}  # by battery, with the publication it shows
_decode_values = msgspec.json.Decoder(Values).decode


def version_of(battery: Battery) -> int:
    return _latest(battery)[0]


def settings_of(battery: Battery) -> CaseSettings:
    """Unsaved, with the defaults, if nobody has opened them yet."""
    return CaseSettings.objects.filter(battery=battery).first() or CaseSettings(battery=battery)


def blast_library(battery: Battery) -> Library:
    """Kept in this process until the next publication."""
    latest = _latest(battery)
    if battery.pk not in _libraries or _libraries[battery.pk][0] != latest:
        approved = BlastCase.objects.filter(battery=battery, status=Status.APPROVED)
        _libraries[battery.pk] = latest, library_of(approved, settings_of(battery))
    return _libraries[battery.pk][1]


def dome_library(battery: Battery) -> MoveLibrary:
    approved = DomeCase.objects.filter(battery=battery, status=Status.APPROVED)
    return MoveLibrary(load_moves(approved), settings_of(battery).dome_settings)


def load_moves(cases: QuerySet[DomeCase]) -> dict[int, Move]:
    rows = with_values(cases, "id", "stove__name", "gas_step", "air_step", "effect")
    return {
        pk: Move(stove=stove, values=values, gas_step=gas, air_step=air, effect=Effect(effect))
        for values, pk, stove, gas, air, effect in rows
    }


def load_blows(ids: Sequence[int]) -> dict[int, Blow]:
    cases = BlastCase.objects.select_related("stove").in_bulk(ids)
    return {pk: case.as_blow(case.stove.name) for pk, case in cases.items()}


def library_of(cases: QuerySet[BlastCase], settings: CaseSettings) -> Library:
    ids: list[int] = []

    def each_values() -> Iterator[Values]:
        for values, pk in with_values(cases, "id"):
            ids.append(pk)
            yield values

    return Library(ids, table_of(each_values(), NAMES), load_blows, settings.blast_settings)


def with_values(cases: QuerySet[Any], *fields: str) -> Iterator[tuple[Any, ...]]:
    """Each case's values and then `fields`. msgspec reads the JSON several times faster."""
    rows = cases.order_by("id").values_list(Cast("values", TextField()), *fields)
    return ((_decode_values(text), *rest) for text, *rest in rows.iterator())


def _latest(battery: Battery) -> tuple[int, datetime | None]:
    # The time tells two versions apart if a restored backup has led to an id being used again.
    return Publication.objects.filter(battery=battery).values_list("id", "time").first() or (
        0,
        None,
    )
