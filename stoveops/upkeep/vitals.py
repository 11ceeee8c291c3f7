"""How the site is doing, read from the database and Redis when someone asks.

Every web process therefore gives the same answer, and no tick does any work for it.
"""

import shutil
from dataclasses import dataclass, field
from datetime import datetime
from time import perf_counter

from django.conf import settings
from django.db import connection
from django.db.models import QuerySet
from django.utils import timezone
from redis import RedisError

from inference.models import ModelVersion
from stoveops.control.models import ControlLoop
from stoveops.control.tick import heartbeat_patience
from stoveops.plant.models import Battery
from stoveops.process.samples import from_ms
from stoveops.upkeep import presence
from stoveops.upkeep.models import Backup

QUEUES = ("control", "batch")

_DATABASE_BYTES = {
    "sqlite": "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size",
    "postgresql": "SELECT pg_database_size(current_database())",
}
_BULKY = ("loop__state", "loop__latest", "loop__forecasts", "loop__plan", "link_state__points")


@dataclass
class Services:
    database_seconds: float
    database_bytes: int
    disk_free: int
    disk_size: int
    backup: Backup | None
    redis_up: bool | None = None  # None when embedded
    queues: dict[str, int] = field(default_factory=dict)
    processes: list[presence.Process] = field(default_factory=list)

    def count(self, role: str) -> int:
        return sum(process.role == role for process in self.processes)


@dataclass
class BatteryVitals:
    battery: Battery
    loop: ControlLoop
    models: list[ModelVersion]

    @property
    def reading_age(self) -> float | None:
        latest_ms = self.battery.latest_ms
        return age_of(from_ms(latest_ms)) if latest_ms else None

    @property
    def tick_age(self) -> float | None:
        return age_of(self.loop.ticked_at)

    @property
    def stalled(self) -> bool:
        """Readings are live, and nothing is checking them."""
        patience = heartbeat_patience(self.battery.site).total_seconds()
        behind = self.tick_age is None or self.tick_age > patience
        return behind and self.battery.fresh_seconds > 0


def age_of(time: datetime | None) -> float | None:
    """In seconds. Another host's clock may be a little ahead."""
    return None if time is None else max(0.0, (timezone.now() - time).total_seconds())


def of_services() -> Services:
    began = perf_counter()
    backup = Backup.objects.order_by("taken_at").last()
    seconds = perf_counter() - began
    with connection.cursor() as cursor:
        cursor.execute(_DATABASE_BYTES[connection.vendor])
        (size,) = cursor.fetchone()
    disk = shutil.disk_usage(settings.STOVEOPS_HOME)
    services = Services(seconds, size, disk.free, disk.total, backup)
    try:
        services.processes = presence.running()
        if not settings.EMBEDDED:
            services.queues = {queue: presence.redis_client().llen(queue) for queue in QUEUES}
            services.redis_up = True
    except RedisError:
        services.redis_up = False
    return services


def of_batteries(batteries: QuerySet[Battery]) -> list[BatteryVitals]:
    """In two queries, however many there are."""
    found = {
        battery.pk: BatteryVitals(battery, getattr(battery, "loop", None) or ControlLoop(), [])
        for battery in batteries.select_related("loop", "link", "link_state").defer(*_BULKY)
    }
    in_service = ModelVersion.objects.filter(battery__in=found, active=True).order_by("kind")
    for model in in_service.only("battery_id", "kind"):
        found[model.battery_id].models.append(model)
    return list(found.values())
