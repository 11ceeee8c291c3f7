"""Find entries by their text, through the trigram index that the migrations make."""

from datetime import datetime

from django.db import connection
from django.db.models import Max, Min, Q, QuerySet
from django.db.models.expressions import RawSQL

from stoveops.audit.models import AuditEntry

Entries = QuerySet[AuditEntry]

TRIGRAM = 3  # a shorter word is in no index
RECENT = 2_000  # a common word fills a page from these, sooner than the index lists all its entries
SCANNED = 50_000  # for one page, when no word is in the index


def between(entries: Entries, start: datetime, end: datetime) -> Entries:
    """Bounded by id too, or SQLite would sort a long period whole for each page of it."""
    during = Q(time__gte=start, time__lt=end)
    ids = AuditEntry.objects.filter(during).aggregate(low=Min("pk"), high=Max("pk"))
    return entries.filter(during, pk__range=(ids["low"] or 0, ids["high"] or 0))


def containing(entries: Entries, words: list[str]) -> Entries:
    """Those with every word somewhere in their user, action or summary."""
    for word in words:
        entries = entries.filter(
            Q(user__icontains=word) | Q(action__icontains=word) | Q(summary__icontains=word)
        )
    return entries


def newest(entries: Entries, words: list[str], count: int) -> tuple[list[AuditEntry], int | None]:
    """A page of those with the words, and the id before which the next page begins, if any."""
    top = (entries.values_list("pk", flat=True).first() or 0) if words else 0
    found = list(containing(entries.filter(pk__gt=top - RECENT), words)[: count + 1])
    floor = 0
    if len(found) <= count and top > RECENT:
        floor = 0 if _indexed(words) else max(0, top - SCANNED)
        rest = entries.filter(pk__gt=floor) if floor else narrowed(entries, words)
        found = list(containing(rest, words)[: count + 1])
    if len(found) > count:
        return found[:count], found[count - 1].pk
    return found, floor + 1 if floor and entries.filter(pk__lte=floor).exists() else None


def _indexed(words: list[str]) -> list[str]:
    return [word for word in words if len(word) >= TRIGRAM]


def narrowed(entries: Entries, words: list[str]) -> Entries:
    """To those that may have the words. Only SQLite needs it: PostgreSQL uses its index unasked."""
    words = _indexed(words)
    if not words or "audit_search" not in connection.introspection.table_names():
        return entries
    phrases = " ".join('"{}"'.format(word.replace('"', '""')) for word in words)
    found = "SELECT rowid FROM audit_search WHERE audit_search MATCH %s"
    return entries.filter(pk__in=RawSQL(found, [phrases]))
