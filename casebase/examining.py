"""Search a battery's stored cases for flaws. Thousands take seconds, so a task does those."""

from datetime import timedelta
from typing import Any

import msgspec
from django.db.models import QuerySet
from django.utils import timezone
from msgspec import Struct

from casebase.findings import Finding, Flaw, find_in_blows, find_in_moves
from casebase.loading import load_blows, load_moves, settings_of, version_of
from casebase.models import Examination, Status, Subject
from casebase.publishing import MODELS
from stoveops.plant.models import Battery

MAX_EXAMINED = 20_000  # the newest cases; over two years of blows
MAX_AT_ONCE = 300  # while a page waits
SHOWN = 200  # of each flaw
# New candidates come with no new version, and a task may be lost.
GOOD_FOR = timedelta(minutes=10)


class Flaws(Struct):
    examined: int = 0
    counts: dict[Flaw, int] = {}
    shown: dict[Flaw, list[Finding]] = {}


def is_small(battery: Battery, subject: Subject) -> bool:
    return not _in_use(battery, subject)[MAX_AT_ONCE:].exists()


def flaws_in(battery: Battery, subject: Subject) -> Flaws:
    cases, settings = _in_use(battery, subject), settings_of(battery)
    if not (ids := list(cases.values_list("pk", flat=True)[:MAX_EXAMINED])):
        return Flaws()
    if subject is Subject.BLAST:
        found = find_in_blows(load_blows(ids), settings.blast_settings.weights)
    else:
        moves = load_moves(cases.filter(pk__gte=ids[-1]))
        found = find_in_moves(moves, settings.dome_settings.weights)
    by_flaw = {flaw: [each for each in found if each.flaw is flaw] for flaw in Flaw}
    counts = {flaw: len(own) for flaw, own in by_flaw.items()}
    return Flaws(len(ids), counts, {flaw: own[:SHOWN] for flaw, own in by_flaw.items()})


def current_examination(battery: Battery, subject: Subject) -> Examination | None:
    """Never one from before a publication: it might offer a retired case's twin for retiring."""
    now = timezone.now()
    own = Examination.objects.filter(battery=battery, subject=subject, version=version_of(battery))
    return own.filter(asked_at__range=(now - GOOD_FOR, now)).first()


def ask_for_examination(battery: Battery, subject: Subject) -> Examination:
    asked = {"version": version_of(battery), "asked_at": timezone.now(), "flaws": None}
    return Examination.objects.update_or_create(asked, battery=battery, subject=subject)[0]


def carry_out(examination: Examination) -> None:
    flaws = flaws_in(examination.battery, Subject(examination.subject))
    unless_overtaken = Examination.objects.filter(pk=examination.pk, version=examination.version)
    unless_overtaken.update(flaws=msgspec.to_builtins(flaws))


def _in_use(battery: Battery, subject: Subject) -> QuerySet[Any]:
    return MODELS[subject].objects.filter(battery=battery).exclude(status=Status.RETIRED)
