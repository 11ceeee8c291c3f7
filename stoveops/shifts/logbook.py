"""The shift log: what people write in it, who may, and how it is read back."""

from dataclasses import dataclass
from hashlib import sha256
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from stoveops.access.roles import Role, require_role, roles_of
from stoveops.audit.log import record
from stoveops.plant.models import Battery
from stoveops.process.advice import say
from stoveops.process.errors import InputError
from stoveops.shifts.models import LogEntry
from stoveops.shifts.rota import Shift

Kind = LogEntry.Kind

MAX_TEXT_CHARACTERS = 5_000
NOTES = (Kind.NOTE, Kind.STANDING)
_AUDITED = {
    Kind.NOTE: say("Wrote a note in the shift log."),
    Kind.STANDING: say("Wrote a standing note in the shift log."),
    Kind.CORRECTION: say("Corrected a note in the shift log."),
    Kind.CLOSED: say("Closed a standing note."),
    Kind.HANDED_OVER: say("Handed the shift over."),
    Kind.TAKEN_OVER: say("Took the shift over."),
}


@dataclass
class Thread:
    """An entry with all that has been written about it since."""

    entry: LogEntry

    @property
    def versions(self) -> list[LogEntry]:
        """Oldest first, so that the last is the one in force."""
        return [self.entry, *self._answers(Kind.CORRECTION)]

    @property
    def ending(self) -> LogEntry | None:
        """What closed a standing note, or took a handover."""
        return next(iter(self._answers(Kind.CLOSED, Kind.TAKEN_OVER)), None)

    def _answers(self, *kinds: Kind) -> list[LogEntry]:
        return [answer for answer in self.entry.answers.all() if answer.kind in kinds]


def add_note(
    battery: Battery,
    user: Any,
    text: str,
    token: str,
    *,
    stove: str = "",
    standing: bool = False,
    shift: Shift | None = None,
) -> LogEntry:
    """`token` names one showing of the form. With a `shift` that is over, it is a late entry."""
    if stove not in ("", *battery.site.battery.stoves):
        raise InputError(_("That stove is no longer in the site file."))
    kind = Kind.STANDING if standing else Kind.NOTE
    entry = _entry(battery, user, kind, text, shift)
    entry.stove = stove
    return _append(entry, token, stove, entry.text)


def may_correct(note: LogEntry, user: Any) -> bool:
    return note.user == str(user) or Role.SUPERVISOR in roles_of(user, note.battery)


def correct(note: LogEntry, user: Any, text: str, token: str) -> LogEntry:
    if note.kind not in (*NOTES, Kind.HANDED_OVER):
        raise InputError(_("Only a note can be corrected."))
    if not may_correct(note, user):
        raise PermissionDenied(_("Only its writer or a supervisor may correct a note."))
    entry = _answer(note, user, Kind.CORRECTION, text)
    return _append(entry, note.pk, token, entry.text)


def close(note: LogEntry, user: Any) -> LogEntry:
    if note.kind != Kind.STANDING:
        raise InputError(_("Only a standing note can be closed."))
    return _append(_answer(note, user, Kind.CLOSED), note.pk, shared=True)


def hand_over(battery: Battery, shift: Shift, user: Any, text: str) -> LogEntry:
    """Each person signs a shift once."""
    entry = _entry(battery, user, Kind.HANDED_OVER, text, shift)
    stored = _append(entry, shift.period.start)
    if stored.text != entry.text:
        raise InputError(_("You have already handed this shift over. Correct that entry instead."))
    return stored


def take_over(handover: LogEntry, user: Any) -> LogEntry:
    if handover.kind != Kind.HANDED_OVER:
        raise InputError(_("Only a handover can be taken."))
    if handover.user == str(user):
        raise InputError(_("The person who relieves you signs this, under their own name."))
    stored = _append(_answer(handover, user, Kind.TAKEN_OVER), handover.pk, shared=True)
    if stored.user != str(user):
        raise InputError(_("%(user)s has already taken this handover.") % {"user": stored.user})
    return stored


def threads_in(battery: Battery, period: range) -> list[Thread]:
    entries = _opening(battery).filter(filed_ms__gte=period.start, filed_ms__lt=period.stop)
    return [Thread(entry) for entry in entries]


def standing_notes(battery: Battery, before_ms: int) -> list[Thread]:
    """Those of earlier shifts that were still open at this time."""
    closed = battery.log.filter(kind=Kind.CLOSED, time_ms__lt=before_ms).values("subject")
    notes = _opening(battery).filter(kind=Kind.STANDING, filed_ms__lt=before_ms)
    return [Thread(entry) for entry in notes.exclude(pk__in=closed)]


def search(battery: Battery, words: str, before: int | None, count: int) -> list[Thread]:
    """Newest first: entries with every word in their text, a correction, writer or stove."""
    found = _opening(battery).filter(**{"pk__lt": before} if before else {})
    for word in words.split():
        says = Q(text__icontains=word) | Q(user__icontains=word) | Q(stove__iexact=word)
        corrections = battery.log.filter(says, kind=Kind.CORRECTION).values("subject")
        found = found.filter(says | Q(pk__in=corrections))
    return [Thread(entry) for entry in found.order_by("-pk")[:count]]


def _opening(battery: Battery) -> QuerySet[LogEntry]:
    # Not `subject=None`, for which SQLite would walk that column's index through the whole log.
    opening = battery.log.exclude(kind__in=(Kind.CORRECTION, Kind.CLOSED, Kind.TAKEN_OVER))
    return opening.prefetch_related("answers")


def _entry(battery: Battery, user: Any, kind: Kind, text: str, shift: Shift | None) -> LogEntry:
    require_role(user, *Role, battery=battery)
    text, now_ms = text.replace("\r\n", "\n").strip(), battery.now_ms
    if len(text) > MAX_TEXT_CHARACTERS or "\0" in text:
        most = {"most": MAX_TEXT_CHARACTERS}
        raise InputError(_("A note is text of at most %(most)d characters.") % most)
    if not text and kind in (*NOTES, Kind.CORRECTION):
        raise InputError(_("The note is empty."))
    if shift and now_ms < shift.period.start:
        raise InputError(_("That shift has not begun."))
    filed_ms = min(now_ms, shift.period[-1]) if shift else now_ms
    return LogEntry(
        battery=battery, kind=kind, time_ms=now_ms, filed_ms=filed_ms, user=str(user), text=text
    )


def _answer(subject: LogEntry, user: Any, kind: Kind, text: str = "") -> LogEntry:
    entry = _entry(subject.battery, user, kind, text, None)
    entry.subject, entry.filed_ms, entry.stove = subject, subject.filed_ms, subject.stove
    return entry


@transaction.atomic
def _append(entry: LogEntry, *identity: object, shared: bool = False) -> LogEntry:
    """Store it, unless this person (or anyone, if `shared`) has stored one of this identity."""
    whose = "" if shared else entry.user
    key = sha256(ascii((entry.battery_id, entry.kind, whose, identity)).encode()).hexdigest()
    names = ("battery", "kind", "time_ms", "filed_ms", "user", "stove", "text", "subject")
    fields = {name: getattr(entry, name) for name in names}
    stored, is_new = LogEntry.objects.get_or_create(key=key, defaults=fields)
    if is_new:
        summary, slug = _AUDITED[Kind(entry.kind)], entry.battery.slug
        record(entry.user, "shift_log", summary, battery=slug, stove=entry.stove, entry=stored.pk)
    return stored
