"""Lists in time order, a page at a time.

A cursor is the place of a page's last row, so the thousandth page costs what the first does, and
rows that come or go meanwhile shift nothing.
"""

from collections.abc import Callable, Iterable
from datetime import datetime
from functools import cached_property
from itertools import chain
from operator import attrgetter
from typing import Annotated, Any, Generic, Literal, TypeVar

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from pydantic import BaseModel, Field

from dashboard.api.auth import battery_of
from stoveops.plant.models import Stove
from stoveops.process.errors import InputError
from stoveops.process.periods import parse_period
from stoveops.process.samples import from_ms

Item = TypeVar("Item", bound=BaseModel)
# Stored names are short, and PostgreSQL takes no NUL.
Name = Annotated[str, Field(max_length=150, pattern=r"^[^\x00]*$")]


def limit_field(default: int, most: int) -> Any:
    return Field(default, ge=1, le=most, description="The most items on a page.")


class Window(BaseModel):
    start: str | None = Field(
        default=None,
        description="ISO 8601, in the plant's zone unless it has an offset.",
        examples=["2026-03-14T08:00"],
    )
    end: str | None = Field(default=None, description="As `start`. It is not itself included.")
    stove: Name | None = None
    order: Literal["oldest", "newest"] = Field(default="oldest", description="Which come first.")
    limit: int = limit_field(100, 1_000)
    cursor: str | None = Field(
        default=None, pattern=r"^[0-9]{1,15}-[0-9]{1,18}$", description="`next` carries it."
    )


class Page(BaseModel, Generic[Item]):
    items: list[Item]
    next: str | None = Field(description="The URL of the next page, or null on the last.")


class Listing:
    """One request for a list."""

    def __init__(
        self, request: HttpRequest, slug: str, window: Window, takes: type[BaseModel] | None = None
    ) -> None:
        """`takes` has the route's parameters, if they are not the window's."""
        self.battery = battery_of(request, slug)
        self._request, self._window = request, window
        self._zone = self.battery.site.zone
        self.period = parse_period(window.start, window.end, self.battery.site)
        self.backward = window.order == "newest"
        self.cursor = tuple(map(int, window.cursor.split("-"))) if window.cursor else None
        _require_known(request, (takes or type(window)).model_fields)

    @cached_property
    def names(self) -> dict[int, str]:
        """Of the stoves asked for, by id. One that has left the site file still has its history."""
        names = dict(Stove.objects.filter(battery=self.battery).values_list("pk", "name"))
        wanted = self._window.stove
        if wanted and wanted not in names.values():
            known = ", ".join(names.values())
            raise InputError(f"Unknown stove {wanted[:40]!r}. This battery has {known}.")
        return {key: name for key, name in names.items() if name == wanted or not wanted}

    def time(self, when: datetime | int | None) -> Any:
        if when is None:
            return None
        return (from_ms(when) if isinstance(when, int) else when).astimezone(self._zone)

    def by_stove(self, rows: QuerySet[Any, Any]) -> list[QuerySet[Any, Any]]:
        """An index gives one stove's rows in order. For several, the database would sort a year."""
        return [rows.filter(stove_id=key) for key in self.names]

    def page(
        self,
        sources: Iterable[QuerySet[Any, Any]],
        key: tuple[str, str],
        show: Callable[[Any], BaseModel],
        whole: QuerySet[Any] | None = None,
    ) -> HttpResponse:
        """`key` names the field of a row's time, and the one that tells equal times apart.

        Bulky rows are chosen by their keys alone, and only those shown are read from `whole`.
        """
        place, limit = attrgetter(*key), self._window.limit
        found = chain.from_iterable(self._rest(rows, *key)[: limit + 1] for rows in sources)
        rows = sorted(found, key=place, reverse=self.backward)
        following = self.url_after(*place(rows[limit - 1])) if len(rows) > limit else None
        shown = rows[:limit]
        if whole is not None:
            shown = list(whole.filter(pk__in=[row.pk for row in shown]).order_by())
            shown.sort(key=place, reverse=self.backward)
        return as_page(map(show, shown), following)

    def _rest(self, rows: QuerySet[Any, Any], time: str, tie: str) -> QuerySet[Any, Any]:
        backward = self.backward
        first, last = self.period.start, self.period.stop - 1
        if self.cursor:
            at, seen = self.cursor
            first, last = (first, min(last, at)) if backward else (max(first, at), last)
            rows = rows.exclude(**{time: at, f"{tie}__{'gte' if backward else 'lte'}": seen})
        rows = rows.filter(**{f"{time}__range": (first, last)}).order_by(time, tie)
        return rows.reverse() if backward else rows

    def url_after(self, time_ms: int, tie: int) -> str:
        query = self._request.GET.copy()
        query["cursor"] = f"{time_ms}-{tie}"
        return self._request.build_absolute_uri(f"?{query.urlencode()}")


def as_page(items: Iterable[BaseModel], following: str | None) -> HttpResponse:
    """Encoded here, since the framework would check each item again, in Python."""
    page = Page[Any](items=list(items), next=following)
    return HttpResponse(page.model_dump_json(), content_type="application/json")


def _require_known(request: HttpRequest, parameters: Iterable[str]) -> None:
    """A filter that is misspelt, or given twice, would quietly give the wrong rows."""
    for name, values in request.GET.lists():
        if name not in parameters:
            known = ", ".join(parameters)
            raise InputError(f"Unknown parameter {name[:40]!r}. This route takes {known}.")
        if len(values) > 1:
            raise InputError(f"Give `{name}` only once.")


def matching(rows: QuerySet[Any, Any], **wanted: Any) -> QuerySet[Any, Any]:
    return rows.filter(**{field: value for field, value in wanted.items() if value is not None})
