"""Where people, or the program, stepped in during a period."""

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


def control_changes(battery: Battery, period: range) -> list[tuple[int, AuditEntry]]:
    """Who changed a mode, a controller or the demand, and why, timed by the plant's clock."""
    changes = AuditEntry.objects.filter(action__in=CONTROL_ACTIONS)
    if battery.simulated:
        timed = changes.filter(detail__time_ms__gte=period.start, detail__time_ms__lt=period.stop)
        own = timed.filter(battery=battery.slug).order_by("pk")
        return [(entry.detail["time_ms"], entry) for entry in own]
    during = changes.filter(time__gte=from_ms(period.start), time__lt=from_ms(period.stop))
    # Asked for the battery too, SQLite would walk that index through the whole log.
    return [
        (to_ms(it.time), it) for it in during.order_by("time", "pk") if it.battery == battery.slug
    ]
