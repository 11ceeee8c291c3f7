"""The site's vitals in Prometheus's terms. A figure that is not known has no sample."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, InfoMetricFamily, Metric

from dashboard.links.summary import LinkSummary
from stoveops.upkeep import presence
from stoveops.upkeep.vitals import QUEUES, BatteryVitals, Services, age_of

PREFIX = "stoveops_"
ROLES = ("web", "collector", *QUEUES)


@dataclass
class Scrape:
    services: Services
    vitals: BatteryVitals

    def collect(self) -> Iterator[Metric]:
        yield InfoMetricFamily(f"{PREFIX}build", "The version.", {"version": presence.version()})
        yield from _of_services(self.services)
        yield from _of_battery(self.vitals)


def _of_services(services: Services) -> Iterator[Metric]:
    backup_age = age_of(services.backup.taken_at) if services.backup else None
    for name, meaning, value in (
        ("database_query_seconds", "A small query's round trip.", services.database_seconds),
        ("database_size_bytes", "The size of the database.", services.database_bytes),
        ("disk_free_bytes", "Free space under STOVEOPS_HOME.", services.disk_free),
        ("disk_size_bytes", "The size of that volume.", services.disk_size),
        ("backup_age_seconds", "Since the last backup was taken.", backup_age),
        ("redis_up", "Redis answers.", services.redis_up),
    ):
        yield GaugeMetricFamily(PREFIX + name, meaning, value)
    # Embedded, a task runs as it is made, so none waits.
    depths = dict.fromkeys(QUEUES, 0) if services.redis_up is None else services.queues
    yield _gauge("queue_depth", "Tasks that wait for a worker.", "queue", depths)
    counts = {} if services.redis_up is False else {role: services.count(role) for role in ROLES}
    yield _gauge("processes", "Processes that are alive.", "role", counts)


def _of_battery(vitals: BatteryVitals) -> Iterator[Metric]:
    battery, loop, link = vitals.battery, vitals.loop, LinkSummary(vitals.battery)
    linked = battery.site.link is not None
    latency = loop.lag_ms / 1000 if loop.time_ms else None
    for name, meaning, value in (
        ("reading_age_seconds", "Since the time of the newest live sample.", vitals.reading_age),
        ("readings_fresh", "The newest sample counts as live.", battery.fresh_seconds > 0),
        ("tick_age_seconds", "Since a fresh sample was last ticked.", vitals.tick_age),
        ("tick_latency_seconds", "From queueing the last tick to its commit.", latency),
        ("overloaded", "Ticks were shed in the last minute.", loop.overloaded),
        (
            "link_up",
            "A collector reads the link, without fault.",
            not link.problem if linked else None,
        ),
        ("link_writing", "Writing is enabled.", link.status.writes_enabled if linked else None),
    ):
        yield _gauge(name, meaning, "battery", {} if value is None else {battery.slug: value})
    for name, meaning, count in (
        ("ticks_shed", "Samples passed over because ticks ran late.", loop.shed_ticks),
        ("link_missed_polls", "Polls missed by the present collector.", link.state.missed_polls),
    ):
        counter = CounterMetricFamily(PREFIX + name, meaning, labels=["battery"])
        counter.add_metric([battery.slug], count)
        yield counter
    models = GaugeMetricFamily(f"{PREFIX}model_version", "In service.", labels=["battery", "kind"])
    for model in vitals.models:
        models.add_metric([battery.slug, model.kind], model.pk)
    yield models


def _gauge(name: str, meaning: str, label: str, values: Mapping[str, float]) -> Metric:
    gauge = GaugeMetricFamily(PREFIX + name, meaning, labels=[label])
    for key, value in values.items():
        gauge.add_metric([key], value)
    return gauge
