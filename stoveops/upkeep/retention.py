"""Set and lift retention periods, and say beforehand what one would delete."""

from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from stoveops.access.roles import Role, require_role
from stoveops.audit.log import record
from stoveops.background import enqueue
from stoveops.control.chores import do_chores
from stoveops.control.models import AdviceRecord, Command
from stoveops.plant.models import Reading, Stove
from stoveops.process.advice import Phrase, say
from stoveops.process.samples import to_ms
from stoveops.speech import in_english
from stoveops.upkeep.models import Retention

Kind = Retention.Kind


class Loss(NamedTuple):
    before: datetime
    rows: dict[str, int]  # by stove

    @property
    def total(self) -> int:
        return sum(self.rows.values())


def cut_off(period: Retention) -> datetime:
    """On the hour, since readings go an hour at a time."""
    return (timezone.now() - timedelta(days=period.days)).replace(minute=0, second=0, microsecond=0)


def loss_under(period: Retention) -> Loss:
    before, stoves = cut_off(period), period.battery.stoves.order_by("pk")
    return Loss(before, {it.name: _older(period.kind, it, before).count() for it in stoves})


@transaction.atomic
def put_in_force(period: Retention, user: Any) -> None:
    require_role(user, Role.ENGINEER, battery=period.battery)
    stored = Retention.objects.filter(pk=period.pk, in_force=True)
    before = stored.values_list("days", flat=True).first()
    period.in_force, period.set_by, period.set_at = True, str(user), timezone.now()
    period.save()
    summary = say("{kind}: keep for {days} days.", kind=_named(period), days=period.days)
    record(
        user, "retention", summary, battery=period.battery.slug, before=before, after=period.days
    )
    enqueue(do_chores, period.battery_id)


@transaction.atomic
def lift(period: Retention, user: Any) -> None:
    require_role(user, Role.ENGINEER, battery=period.battery)
    summary = say("{kind}: keep for ever.", kind=_named(period))
    record(user, "retention", summary, battery=period.battery.slug, before=period.days, after=None)
    period.delete()


def _named(period: Retention) -> Phrase:
    return Phrase(in_english(Kind(period.kind).label))


def _older(kind: str, stove: Stove, before: datetime) -> QuerySet[Any]:
    if kind == Kind.COMMANDS:
        return Command.objects.filter(stove=stove, created_at__lt=before)
    table = Reading if kind == Kind.READINGS else AdviceRecord
    return table.objects.filter(stove=stove, time_ms__lt=to_ms(before))
