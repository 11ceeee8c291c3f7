"""Where people, or the program, stepped in during a period."""

from django.db.models import Q, QuerySet

from stoveops.audit.models import AuditEntry
from stoveops.control.models import Decision
from stoveops.plant.models import Battery, Stove
from stoveops.process.samples import from_ms, to_ms

CONTROL_ACTIONS = ("mode", "controller", "failover", "demand", "trial")


def departures(stoves: list[Stove], period: range) -> list[Decision]:
    """The overrides and rejections of a period, oldest first."""
    during = Decision.objects.filter(
        stove__in=stoves, time_ms__gte=period.start, time_ms__lt=period.stop
    )
    departing = during.exclude(kind=Decision.Kind.APPROVE).select_related("stove", "recommendation")
    return list(departing.order_by("time_ms", "pk"))


def control_changes(battery: Battery, period: range) -> QuerySet[AuditEntry]:
    """Who changed a mode, a controller or the demand, and why, oldest first."""
    if battery.simulated:  # whose clock is not the audit log's
        during = Q(detail__time_ms__gte=period.start, detail__time_ms__lt=period.stop)
    else:
        during = Q(time__gte=from_ms(period.start), time__lt=from_ms(period.stop))
    changes = AuditEntry.objects.filter(during, battery=battery.slug, action__in=CONTROL_ACTIONS)
    return changes.order_by("time", "pk")


def changed_ms(battery: Battery, change: AuditEntry) -> int:
    """On the plant's clock."""
    return change.detail["time_ms"] if battery.simulated else to_ms(change.time)
