"""The battery, its readings and its cycles."""

from datetime import datetime
from typing import Any

from django.http import HttpRequest, HttpResponse
from ninja import Query, Router
from pydantic import BaseModel, Field, create_model

from dashboard.api.auth import battery_of
from dashboard.api.paging import Listing, Page, Window, limit_field, matching
from stoveops.plant import models
from stoveops.plant.readings import SIGNAL_BITS
from stoveops.process.figures import Figures
from stoveops.process.history import PHASES_BY_CODE
from stoveops.process.samples import from_ms
from stoveops.process.signals import SIGNALS, Phase

router = Router(tags=["plant"])


class Battery(BaseModel):
    slug: str
    name: str
    time_zone: str
    stoves: list[str]
    sample_seconds: float
    latest: datetime | None = Field(description="The time of the newest live sample.")
    fresh: bool = Field(description="That sample still counts as live.")


Reading = create_model(  # type: ignore[call-overload]
    "Reading",
    time=datetime,
    stove=str,
    phase=Phase | None,
    **{name: (float | None, Field(description=it.unit)) for name, it in SIGNALS.items()},
    bad=(list[str], Field(description="The signals that are null because they arrived bad.")),
)


class Cycle(BaseModel):
    """Figures are null until it is finished and summed up, and where an instrument failed."""

    id: int
    stove: str
    gas_start: datetime
    gas_end: datetime
    blast_start: datetime | None
    blast_end: datetime | None
    finished: bool
    excluded: str | None = Field(description="Why nothing learns from it.")
    burn_seconds: float | None
    blow_seconds: float | None
    coverage: float | None = Field(description="The share of it that has readings.")
    gas: float | None = Field(description="Nm³")
    blast_volume: float | None = Field(description="Nm³")
    heat: float | None = Field(description="GJ given to the blast")
    gas_per_heat: float | None = Field(description="Nm³/GJ")
    dome_peak: float | None = Field(description="°C")
    waste_gas_peak: float | None = Field(description="°C")
    blast_mean: float | None = Field(description="°C")
    blast_lowest: float | None = Field(description="°C")
    failed: list[str] = Field(description="Signals that were not measured well enough.")


class ReadingWindow(Window):
    limit: int = limit_field(1_000, 5_000)


class CycleWindow(Window):
    finished: bool | None = None


@router.get("/batteries/{slug}", response=Battery)
def get_battery(request: HttpRequest, slug: str) -> Battery:
    """The battery's stoves, and whether its readings are live."""
    battery = battery_of(request, slug)
    site = battery.site
    return Battery(
        slug=battery.slug,
        name=battery.name,
        time_zone=site.battery.time_zone,
        stoves=list(site.battery.stoves),
        sample_seconds=site.battery.sample_seconds,
        latest=from_ms(battery.latest_ms).astimezone(site.zone) if battery.latest_ms else None,
        fresh=battery.fresh_seconds > 0,
    )


@router.get("/batteries/{slug}/readings", response=Page[Reading])  # type: ignore[valid-type]
def list_readings(request: HttpRequest, slug: str, window: Query[ReadingWindow]) -> HttpResponse:
    """Every stored reading. For a long stretch, `export` is much faster."""
    listing = Listing(request, slug, window)
    columns = ("time_ms", "stove_id", "phase", "bad", *SIGNALS)

    def show(row: Any) -> BaseModel:
        return Reading(
            time=listing.time(row.time_ms),
            stove=listing.names[row.stove_id],
            phase=PHASES_BY_CODE.get(row.phase),
            bad=_still_bad(row) if row.bad else [],
            **dict(zip(SIGNALS, row[-len(SIGNALS) :], strict=True)),
        )

    rows = models.Reading.objects.values_list(*columns, named=True)
    return listing.page(listing.by_stove(rows), ("time_ms", "stove_id"), show)


@router.get("/batteries/{slug}/cycles", response=Page[Cycle])
def list_cycles(request: HttpRequest, slug: str, window: Query[CycleWindow]) -> HttpResponse:
    """Each burn with the blow that followed it, by the time of light-off."""
    listing = Listing(request, slug, window)

    def show(row: models.Cycle) -> Cycle:
        figures = Figures() if row.outdated else row  # late readings have changed the cycle
        return Cycle(
            id=row.pk,
            stove=listing.names[row.stove_id],
            gas_start=listing.time(row.gas_start_ms),
            gas_end=listing.time(row.gas_end_ms),
            blast_start=listing.time(row.blast_start_ms),
            blast_end=listing.time(row.blast_end_ms),
            finished=row.finished,
            excluded=row.excluded or None,
            **{name: getattr(figures, name) for name in Figures.__struct_fields__},
        )

    rows = matching(models.Cycle.objects.all(), finished=window.finished)
    return listing.page(listing.by_stove(rows), ("gas_start_ms", "id"), show)


def _still_bad(row: Any) -> list[str]:
    """A repeat of the sample may have filled one in."""
    return [n for n, bit in SIGNAL_BITS.items() if row.bad & bit and getattr(row, n) is None]
