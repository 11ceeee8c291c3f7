"""Set the drill's site up, and read back what its database holds."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import Error as DatabaseError
from django.db import connection
from django.test import Client

from benchmarks.drill.clients import record_of
from benchmarks.drill.evidence import Evidence, Offer, StoredCommand, StoredDecision
from benchmarks.drill.plant import target_of
from stoveops.alarms.catalogue import Kind
from stoveops.alarms.models import Alarm
from stoveops.audit.models import AuditEntry
from stoveops.commissioning.runs import store
from stoveops.control.models import Command, Decision, Recommendation
from stoveops.demo import learned
from stoveops.plant.models import Battery
from stoveops.plant.readings import END_OF_TIME_MS, load_samples
from stoveops.plant.sites import save_site


def create_site(site_files: list[str], password: str | None) -> tuple[User, list[Battery]]:
    """Every battery gets the demo's models, so that all four controllers run."""
    call_command("init", verbosity=0)
    user, models = User.objects.create_superuser("drill", password=password), learned.load()
    batteries = [save_site(text, user) for text in site_files]
    for battery in batteries:
        store(battery, models, user.username, activate=True)
    return user, batteries


def session_cookie(user: User) -> dict[str, str]:
    client = Client()
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    return {name: cookie.value for name, cookie in client.cookies.items()}


def ask(question: Callable[[], Any]) -> Any:
    """None while the database is away."""
    with suppress(DatabaseError):
        try:
            return question()
        finally:
            connection.close()
    return None


def all_stored_since(time: float) -> bool:
    return not Battery.objects.filter(latest_ms__lt=time * 1000).exists()


def all_stalled() -> bool:
    return Alarm.objects.filter(kind=Kind.STALLED, active=True).count() == Battery.objects.count()


def read_back(evidence: Evidence) -> bool:
    evidence.stored = {
        record_of(battery.slug, sample)
        for battery in Battery.objects.all()
        for sample in load_samples(battery, 0, END_OF_TIME_MS)
    }
    evidence.commands = [
        StoredCommand(
            it.created_at.timestamp(),
            it.stove.name,
            it.sequence,
            target_of(it.valves),
            by_auto=bool(it.valves) and not it.decision_id,
        )
        for it in Command.objects.select_related("stove")
    ]
    evidence.offers = {Offer(it.pk, target_of(it.valves)) for it in Recommendation.objects.all()}
    approvals = AuditEntry.objects.filter(action=Decision.Kind.APPROVE)
    audited = Counter(entry.detail["decision"] for entry in approvals)
    evidence.decisions = [
        StoredDecision(it.recommendation_id, it.created_at.timestamp(), it.time_ms, audited[it.pk])
        for it in Decision.objects.all()
    ]
    return True
