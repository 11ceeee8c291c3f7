"""Tell people outside the control room, by email and webhook.

The database is the queue, not Celery, because a stalled worker is itself an alarm to send.
"""

import logging
from collections.abc import Callable
from datetime import timedelta
from http.client import HTTPException
from typing import Any
from urllib import request

import msgspec
from django.conf import settings
from django.core.mail import send_mail
from django.utils import timezone

from stoveops.alarms.catalogue import CATALOGUE, Priority
from stoveops.alarms.models import AlarmEvent, Notice, in_english
from stoveops.process.errors import InputError
from stoveops.process.samples import from_ms

logger = logging.getLogger(__name__)

RETRY_AFTER = timedelta(minutes=1)
WEBHOOK_TIMEOUT_SECONDS = 10


def channels() -> list[str]:
    """Those that the site has set up. Refuses settings with which nothing could be sent."""
    webhook = settings.ALARM_WEBHOOK
    if settings.ALARM_PRIORITY.upper() not in Priority.__members__:
        raise InputError("STOVEOPS_ALARM_PRIORITY must be low, medium or high.")
    if webhook and not webhook.startswith(("http://", "https://")):
        raise InputError("STOVEOPS_ALARM_WEBHOOK must start with http:// or https://.")
    return [name for name, to in (("email", settings.ALARM_EMAILS), ("webhook", webhook)) if to]


def send_due(channel: str) -> None:
    """Any number of processes may call this. One that dies while sending leaves a retry."""
    now, least = timezone.now(), Priority[settings.ALARM_PRIORITY.upper()]
    kinds = [kind for kind, definition in CATALOGUE.items() if definition.priority >= least]
    news = AlarmEvent.objects.filter(notify_until__gt=now, alarm__kind__in=kinds)
    Notice.objects.bulk_create(
        [
            Notice(event=e, channel=channel, due_at=now)
            for e in news.exclude(notices__channel=channel)
        ],
        ignore_conflicts=True,
    )
    due = Notice.objects.filter(event__in=news, channel=channel, due_at__lte=now)
    for notice in due.select_related("event__alarm__battery").order_by("event_id"):
        if due.filter(pk=notice.pk).update(due_at=timezone.now() + RETRY_AFTER):
            _attempt(notice)


def _attempt(notice: Notice) -> None:
    row = Notice.objects.filter(pk=notice.pk)
    try:
        _SENDERS[notice.channel](_message(notice.event))
    except (OSError, HTTPException, ValueError) as error:
        why = str(error) or type(error).__name__
        if why != notice.error:
            logger.warning("The %s about “%s” failed: %s", notice.channel, notice.event.alarm, why)
        row.update(error=why)
    else:
        row.update(due_at=None, error="")


def _message(event: AlarmEvent) -> dict[str, Any]:
    alarm, battery = event.alarm, event.alarm.battery
    priority = alarm.definition.priority.name.lower()
    simulation = " (simulation)" if battery.simulated else ""
    return {
        "id": event.pk,
        "text": f"[{priority}] {battery}{simulation}: {alarm}",
        "time": from_ms(event.time_ms).astimezone(battery.site.zone).isoformat(timespec="seconds"),
        "battery": battery.slug,
        "stove": alarm.stove or None,
        "kind": alarm.kind,
        "signal": alarm.signal or None,
        "priority": priority,
        "simulated": battery.simulated,
        "detail": in_english(event.detail),
        "cause": str(alarm.definition.cause),
        "action": str(alarm.definition.action),
    }


def _email(message: dict[str, Any]) -> None:
    body = "{time}\n{detail}\n\nCause: {cause}\nAction: {action}\n".format_map(message)
    send_mail(message["text"], body, None, settings.ALARM_EMAILS)


class _NoRedirects(request.HTTPRedirectHandler):
    """Following one would turn the POST into a GET, and lose the notice without an error."""

    def redirect_request(self, *args: Any, **options: Any) -> None:
        return None


def _post(message: dict[str, Any]) -> None:
    headers = {"Content-Type": "application/json"}
    post = request.Request(settings.ALARM_WEBHOOK, msgspec.json.encode(message), headers)
    request.build_opener(_NoRedirects).open(post, timeout=WEBHOOK_TIMEOUT_SECONDS).close()


_SENDERS: dict[str, Callable[[dict[str, Any]], None]] = {"email": _email, "webhook": _post}
