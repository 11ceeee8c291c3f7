"""What was recommended, decided and forecast. These routes only read."""

from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal

from django.http import HttpRequest, HttpResponse
from ninja import Query, Router
from pydantic import BaseModel, Field

from casebase import models as casebase
from dashboard.api.paging import Listing, Name, Page, Window, limit_field, matching
from stoveops.control import models as control

CURVE_STEP_SECONDS = 60

# Spelt out, because the OpenAPI schema would keep only one of the enumerations named `Status`.
if TYPE_CHECKING:
    RecommendationStatus = str
    DecisionStatus = str
    DecisionKind = str
    ForecastKind = str
else:
    RecommendationStatus = Literal[*control.Recommendation.Status.values]
    DecisionStatus = Literal[*control.Decision.Status.values]
    DecisionKind = Literal[*control.Decision.Kind.values]
    ForecastKind = Literal[*casebase.Forecast.KINDS]

router = Router(tags=["advice"])


class Move(BaseModel):
    id: int
    time: datetime
    stove: str
    gas_valve: float | None = Field(description="% open. Null leaves the valve alone.")
    air_valve: float | None
    expires_at: datetime


class Recommendation(Move):
    status: RecommendationStatus
    controller: str = Field(description="Or `guard`, for a cutback.")
    reason: str
    inputs: dict[str, Any] = Field(description="The reading that it was made from.")
    versions: dict[str, Any] = Field(description="Of the models and case base then in service.")


class Decision(Move):
    recommendation: int
    kind: DecisionKind
    status: DecisionStatus
    user: str
    reason: str
    by_hand: bool = Field(description="Writing was off, so the operator moved the valve.")


class Forecast(BaseModel):
    id: int
    time: datetime = Field(description="When it was made.")
    stove: str
    kind: ForecastKind
    blow_start: datetime = Field(description="Expected, until the forecast is scored.")
    step_seconds: int
    blast_temp: list[float] = Field(description="°C from the start of the blow. May be empty.")
    low: list[float] = Field(description="The 90% band.")
    high: list[float]
    minutes_to_loss: float | None = Field(description="Of the set point, from the blow's start.")
    cases: list[int] = Field(description="The nearest of those that it rests on.")
    warnings: list[str]
    pending: bool = Field(description="Its blow has not ended.")
    measured: list[float | None]
    error: float | None = Field(description="Mean absolute, °C, once it is scored.")


class RecommendationWindow(Window):
    status: RecommendationStatus | None = None
    controller: Name | None = None


class DecisionWindow(Window):
    kind: DecisionKind | None = None
    user: Name | None = None


class ForecastWindow(Window):
    limit: int = limit_field(50, 200)
    kind: ForecastKind | None = None
    pending: bool | None = None


@router.get("/batteries/{slug}/recommendations", response=Page[Recommendation])
def list_recommendations(
    request: HttpRequest, slug: str, window: Query[RecommendationWindow]
) -> HttpResponse:
    """Moves that were put to a supervisor."""
    listing = Listing(request, slug, window)
    rows = control.Recommendation.objects.all()
    rows = matching(rows, status=window.status, controller=window.controller)

    def show(row: control.Recommendation) -> Recommendation:
        return Recommendation(
            **_move(listing, row),
            controller=row.controller,
            reason=str(row.why),
            inputs=row.inputs,
            versions=row.versions,
        )

    return listing.page(listing.by_stove(rows), ("time_ms", "id"), show)


@router.get("/batteries/{slug}/decisions", response=Page[Decision])
def list_decisions(request: HttpRequest, slug: str, window: Query[DecisionWindow]) -> HttpResponse:
    """Supervisors' answers to recommendations."""
    listing = Listing(request, slug, window)
    rows = matching(control.Decision.objects.all(), kind=window.kind, user=window.user)

    def show(row: control.Decision) -> Decision:
        return Decision(
            **_move(listing, row),
            recommendation=row.recommendation_id,
            kind=row.kind,
            user=row.user,
            reason=row.reason,
            by_hand=row.by_hand,
        )

    return listing.page(listing.by_stove(rows), ("time_ms", "id"), show)


@router.get("/batteries/{slug}/forecasts", response=Page[Forecast])
def list_forecasts(request: HttpRequest, slug: str, window: Query[ForecastWindow]) -> HttpResponse:
    """Blast temperature forecasts, by when they were made, and how each turned out."""
    listing = Listing(request, slug, window)
    whole = casebase.Forecast.objects.defer("query", "published_curve")
    rows = matching(
        casebase.Forecast.objects.only("made_ms"), kind=window.kind, pending=window.pending
    )

    def show(row: casebase.Forecast) -> Forecast:
        return Forecast(
            id=row.pk,
            time=listing.time(row.made_ms),
            stove=listing.names[row.stove_id],
            kind=row.kind,
            blow_start=listing.time(row.start_ms),
            step_seconds=CURVE_STEP_SECONDS,
            blast_temp=row.said.blast,
            low=row.said.low,
            high=row.said.high,
            minutes_to_loss=row.said.minutes_to_loss,
            cases=[citation.case_id for citation in row.said.citations],
            warnings=[str(warning) for warning in row.said.warnings],
            pending=row.pending,
            measured=row.measured,
            error=row.error,
        )

    return listing.page(listing.by_stove(rows), ("made_ms", "id"), show, whole)


def _move(listing: Listing, row: control.Recommendation | control.Decision) -> dict[str, Any]:
    return {
        "id": row.pk,
        "time": listing.time(row.time_ms),
        "stove": listing.names[row.stove_id],
        "gas_valve": row.gas_valve,
        "air_valve": row.air_valve,
        "expires_at": listing.time(row.expires_at),
        "status": row.status,
    }
