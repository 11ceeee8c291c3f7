"""Alarms as they stand, and every step that they have taken."""

from datetime import datetime
from typing import Any, Literal

from django.http import HttpRequest, HttpResponse
from ninja import Query, Router
from pydantic import BaseModel, Field

from dashboard.api.paging import Listing, Name, Page, Window, as_page, matching
from stoveops.alarms import models
from stoveops.alarms.catalogue import Kind
from stoveops.alarms.life_cycle import Change, State

router = Router(tags=["alarms"])


class Point(BaseModel):
    kind: Kind
    stove: str | None = Field(description="Null if it is about the whole battery.")
    signal: str | None
    title: str
    priority: Literal["low", "medium", "high"]


class Alarm(Point):
    id: int
    state: State
    active: bool = Field(description="Its condition holds, even if the alarm is set aside.")
    raised_at: datetime | None
    detail: str
    user: str = Field(description="Who last handled it.")
    reason: str = Field(description="Why it is set aside.")
    shelved_until: datetime | None


class AlarmEvent(Point):
    id: int
    alarm: int
    time: datetime
    change: Change
    state: State = Field(description="After the change.")
    announced: bool = Field(description="It called for the control room's attention.")
    user: str
    detail: str


class AlarmFilter(BaseModel):
    stove: Name | None = None
    kind: Kind | None = None
    state: State | None = None
    active: bool | None = None


class EventWindow(Window):
    kind: Kind | None = None
    change: Change | None = None


@router.get("/batteries/{slug}/alarms", response=Page[Alarm])
def list_alarms(request: HttpRequest, slug: str, wanted: Query[AlarmFilter]) -> HttpResponse:
    """Where each alarm that has ever been raised or set aside stands now. They fit one page."""
    listing = Listing(request, slug, Window(stove=wanted.stove), AlarmFilter)
    rows = matching(_alarms(listing, wanted), state=wanted.state, active=wanted.active)
    alarms = (
        Alarm(
            **_point(row),
            id=row.pk,
            state=row.state,
            active=row.active,
            raised_at=listing.time(row.raised_ms),
            detail=models.in_english(row.detail),
            user=row.user,
            reason=row.reason,
            shelved_until=listing.time(row.shelved_until),
        )
        for row in rows.order_by("pk")
    )
    return as_page(alarms, None)


@router.get("/batteries/{slug}/alarm-events", response=Page[AlarmEvent])
def list_alarm_events(request: HttpRequest, slug: str, window: Query[EventWindow]) -> HttpResponse:
    """The journal: each time that an alarm came, went or was handled."""
    listing = Listing(request, slug, window)
    points = {alarm.pk: _point(alarm) for alarm in _alarms(listing, window)}
    rows = matching(models.AlarmEvent.objects.filter(alarm__in=points), change=window.change)

    def show(row: models.AlarmEvent) -> AlarmEvent:
        return AlarmEvent(
            **points[row.alarm_id],
            id=row.pk,
            alarm=row.alarm_id,
            time=listing.time(row.time_ms),
            change=Change(row.change),
            state=State(row.state),
            announced=row.announced,
            user=row.user,
            detail=models.in_english(row.detail),
        )

    return listing.page([rows], ("time_ms", "id"), show)


def _alarms(listing: Listing, wanted: AlarmFilter | EventWindow) -> Any:
    alarms = matching(listing.battery.alarms.all(), kind=wanted.kind)
    return alarms.filter(stove__in=listing.names.values()) if wanted.stove else alarms


def _point(alarm: models.Alarm) -> dict[str, Any]:
    return {
        "kind": alarm.kind,
        "stove": alarm.stove or None,
        "signal": alarm.signal or None,
        "title": str(alarm.definition.title),
        "priority": alarm.definition.priority.name.lower(),
    }
