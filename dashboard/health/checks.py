"""The health page's verdicts: what is well, what is not, and what to do about it."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import NamedTuple

from django.db import connection
from django.template.defaultfilters import filesizeformat
from django.utils import timezone
from django.utils.timesince import timesince
from django.utils.translation import gettext as _

from dashboard.links.summary import LinkSummary
from stoveops.upkeep import presence
from stoveops.upkeep.vitals import BatteryVitals, Services

WELL, WARNING, FAULT = "success", "warning", "error"  # as the badges' classes

BACKUP_DUE = timedelta(days=2)  # a nightly one has been missed
# A battery stores about 25 MB a day: the warning gives months, and the fault still some days.
DISK_LOW, DISK_NEARLY_FULL = 5 * 2**30, 2**28
TASKS_PER_BATTERY = 3  # a tick, a forecast and the chores; more than that is a backlog


class Check(NamedTuple):
    name: str
    tone: str
    finding: str


@dataclass
class BatteryRow:
    vitals: BatteryVitals

    @cached_property
    def link(self) -> LinkSummary | None:
        return LinkSummary(self.vitals.battery) if self.vitals.battery.site.link else None

    @property
    def silent(self) -> bool:
        battery = self.vitals.battery
        return bool(battery.latest_ms) and not battery.fresh_seconds

    @cached_property
    def tone(self) -> str:
        if self.silent or self.vitals.stalled or (self.link and self.link.problem):
            return FAULT
        return WARNING if self.vitals.loop.overloaded else WELL


def service_checks(services: Services, rows: list[BatteryRow], batteries: int) -> Iterator[Check]:
    yield Check(
        _("Database"),
        WELL,
        _("%(engine)s holds %(size)s, and answers in %(ms).1f ms.")
        % {
            "engine": connection.display_name,
            "size": filesizeformat(services.database_bytes),
            "ms": services.database_seconds * 1000,
        },
    )
    if services.redis_up is None:
        yield Check(_("Redis and workers"), WELL, _("Not needed: the server runs its own tasks."))
    elif services.redis_up:
        yield Check("Redis", WELL, _("It answers."))
        yield _workers(_("Control workers"), "control", services, batteries)
        yield _workers(_("Batch workers"), "batch", services, batteries)
    else:
        yield Check("Redis", FAULT, _("It does not answer. Readings are stored, but not checked."))
    yield _collector([row.link for row in rows if row.link])
    yield _disk(services)
    yield _backup(services)
    yield _version(services)


def _workers(name: str, queue: str, services: Services, batteries: int) -> Check:
    facts = {"queue": queue, "running": services.count(queue), "waiting": services.queues[queue]}
    if not services.count(queue):
        finding = _(
            "None is running. Tasks waiting: %(waiting)d. Start `stoveops worker %(queue)s`."
        )
        return Check(name, FAULT, finding % facts)
    behind = services.queues[queue] > TASKS_PER_BATTERY * max(batteries, 1)
    finding = _("Running: %(running)d. Tasks waiting: %(waiting)d.")
    return Check(name, WARNING if behind else WELL, finding % facts)


def _collector(links: list[LinkSummary]) -> Check:
    if not links:
        return Check(_("Collector"), WELL, _("Not needed: no battery has a link."))
    working = sum(not link.problem for link in links)
    finding = _("Links that are being read: %(working)d of %(all)d.")
    tone = WELL if working == len(links) else FAULT
    return Check(_("Collector"), tone, finding % {"working": working, "all": len(links)})


def _disk(services: Services) -> Check:
    free = services.disk_free
    tone = FAULT if free < DISK_NEARLY_FULL else WARNING if free < DISK_LOW else WELL
    sizes = {"free": filesizeformat(free), "size": filesizeformat(services.disk_size)}
    return Check(_("Disk"), tone, _("%(free)s of %(size)s is free for the site's folder.") % sizes)


def _backup(services: Services) -> Check:
    if (backup := services.backup) is None:
        return Check(_("Backup"), WARNING, _("None has been taken. Run `stoveops backup FILE`."))
    tone = WARNING if timezone.now() - backup.taken_at > BACKUP_DUE else WELL
    facts = {"age": timesince(backup.taken_at), "size": filesizeformat(backup.size)}
    return Check(_("Backup"), tone, _("The last was taken %(age)s ago, and is %(size)s.") % facts)


def _version(services: Services) -> Check:
    versions = {presence.version(), *(process.version for process in services.processes)}
    if len(versions) == 1:
        return Check(_("Version"), WELL, f"StoveOps {presence.version()}")
    finding = _("Processes run different versions: %(versions)s. Restart the older ones.")
    return Check(_("Version"), WARNING, finding % {"versions": ", ".join(sorted(versions))})
