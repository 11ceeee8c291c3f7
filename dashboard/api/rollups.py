"""Readings summed up by the minute or longer. They outlive the raw ones."""

from collections.abc import Iterator
from datetime import datetime
from math import isnan
from typing import Literal

import numpy as np
from django.http import HttpRequest, HttpResponse
from ninja import Query, Router
from pydantic import BaseModel, Field

from dashboard.api.paging import Listing, Page, Window, as_page
from stoveops.plant import models
from stoveops.plant.rollups import load_buckets
from stoveops.process.buckets import Buckets
from stoveops.process.periods import DAY_MS, HOUR_MS, MINUTE_MS, widened
from stoveops.process.signals import SIGNALS

STEPS_MS = {"1m": MINUTE_MS, "15m": 15 * MINUTE_MS, "1h": HOUR_MS, "6h": 6 * HOUR_MS, "1d": DAY_MS}
DECIMALS = 3  # rollups keep seven digits, and the rest is noise

router = Router(tags=["plant"])


class Rollup(BaseModel):
    """Each statistic is by signal. A signal that had no good value is left out."""

    time: datetime = Field(description="The start of the step.")
    stove: str
    readings: int
    min: dict[str, float]
    mean: dict[str, float] = Field(description="Weighted by time.")
    max: dict[str, float]


class RollupWindow(Window):
    limit: int = Field(default=240, ge=1, le=1_000, description="The most steps on a page.")
    step: Literal["1m", "15m", "1h", "6h", "1d"] = Field(
        "1m", description="Steps count from midnight UTC."
    )


@router.get("/batteries/{slug}/rollups", response=Page[Rollup])
def list_rollups(request: HttpRequest, slug: str, window: Query[RollupWindow]) -> HttpResponse:
    """An item for each stove and step that has readings, of the steps that start in the period.

    A page that meets a gap is short, or even empty. Only a null `next` marks the end.
    """
    listing, step_ms = Listing(request, slug, window), STEPS_MS[window.step]
    stoves = [stove for stove in listing.battery.stoves.all() if stove.pk in listing.names]
    unread = _unread(listing, stoves, step_ms)
    steps = (unread[::-1] if listing.backward else unread)[: window.limit]
    if not steps:
        return as_page([], None)
    first_ms, end_ms = min(steps), max(steps) + step_ms
    following = listing.url_after(steps[-1], 0) if len(steps) < len(unread) else None
    found = [
        (start_ms, stove.pk, item)
        for stove in stoves
        for start_ms, item in _items(
            listing, stove, load_buckets(stove, first_ms, end_ms, step_ms, by_phase=False)
        )
    ]
    return as_page((item for *_, item in sorted(found, reverse=listing.backward)), following)


def _unread(listing: Listing, stoves: list[models.Stove], step_ms: int) -> range:
    """The starts of the steps still to give, less any empty years at either end."""
    first_ms, end_ms = listing.period.start, listing.period.stop
    if listing.cursor and listing.backward:
        end_ms = min(end_ms, listing.cursor[0])
    elif listing.cursor:
        first_ms = max(first_ms, listing.cursor[0] + 1)
    first_ms, end_ms = (-(-edge_ms // step_ms) * step_ms for edge_ms in (first_ms, end_ms))
    low_ms, high_ms = widened(_extent(stoves, first_ms, end_ms), step_ms)
    return range(max(first_ms, low_ms), min(end_ms, high_ms), step_ms)


def _extent(stoves: list[models.Stove], first_ms: int, end_ms: int) -> tuple[int, int]:
    """From the oldest history in a stretch to the newest, raw or rolled up."""
    edges: list[int] = []
    for stove in stoves:
        raw = models.Reading.objects.filter(stove=stove, time_ms__range=(first_ms, end_ms - 1))
        hours = stove.rollups.filter(
            step_ms=MINUTE_MS, start_ms__range=(first_ms - HOUR_MS + 1, end_ms - 1)
        )
        for rows, field, length_ms in ((raw, "time_ms", 1), (hours, "start_ms", HOUR_MS)):
            times = rows.order_by(field).values_list(field, flat=True)
            if (oldest_ms := times.first()) is not None:
                edges += [oldest_ms, (times.last() or oldest_ms) + length_ms]
    return min(edges, default=0), max(edges, default=0)


def _items(listing: Listing, stove: models.Stove, buckets: Buckets) -> Iterator[tuple[int, Rollup]]:
    lows, means, highs = (
        np.column_stack([statistic(name) for name in SIGNALS]).round(DECIMALS).tolist()
        for statistic in (buckets.low, buckets.mean, buckets.high)
    )
    for start_ms, count, low, mean, high in zip(
        buckets.start_ms.tolist(), buckets.count().tolist(), lows, means, highs, strict=True
    ):
        item = Rollup(
            time=listing.time(start_ms),
            stove=stove.name,
            readings=round(count),
            min=_by_signal(low),
            mean=_by_signal(mean),
            max=_by_signal(high),
        )
        yield start_ms, item


def _by_signal(values: list[float]) -> dict[str, float]:
    return {name: value for name, value in zip(SIGNALS, values, strict=True) if not isnan(value)}
