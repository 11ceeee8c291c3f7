"""The one way to change what forecasts and the dome controller use, and the way back."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import msgspec
from django.db import models, transaction
from msgspec import Struct

from casebase.models import BlastCase, CaseSettings, DomeCase, Edit, Publication, Status, Subject
from stoveops.audit.log import record
from stoveops.plant.models import Battery
from stoveops.process.advice import Phrase, say

MODELS: dict[Subject, Any] = {
    Subject.BLAST: BlastCase,
    Subject.DOME: DomeCase,
    Subject.SETTINGS: CaseSettings,
}
BATCH = 900  # ids in one query: under the least limit on parameters, SQLite's


class Patch(Struct):
    subject: Subject
    row_id: int | None  # None adds a case
    fields: dict[str, Any]


class Change(Struct):
    """What an engineer is about to do to one battery. It is previewed first, then published."""

    battery: Battery
    summary: Phrase
    patches: list[Patch]


def cases_named(subject: Subject, ids: Sequence[Any]) -> Phrase:
    blast = subject is Subject.BLAST
    if len(ids) > 1:
        return say("{count} blast cases" if blast else "{count} dome cases", count=len(ids))
    return say("blast case {number}" if blast else "dome case {number}", number=ids[0])


def subject_of(model: type[models.Model]) -> Subject:
    return Subject(str(model._meta.model_name))


@transaction.atomic
def publish(change: Change, user: object) -> Publication | None:
    """Apply all of a change or none of it. Gives None if it would alter nothing."""
    battery = change.battery
    CaseSettings.objects.get_or_create(battery=battery)
    CaseSettings.objects.select_for_update().get(battery=battery)  # one publisher at a time
    edits: list[Edit] = []
    for subject in Subject:
        patches = [patch for patch in change.patches if patch.subject is subject]
        edits += _add(battery, subject, [patch for patch in patches if patch.row_id is None])
        edits += _alter(battery, subject, [patch for patch in patches if patch.row_id is not None])
    if not edits:
        return None
    publication = Publication.objects.create(
        battery=battery, user=str(user), summary=str(change.summary), size=len(edits)
    )
    for edit in edits:
        edit.publication = publication
    Edit.objects.bulk_create(edits, batch_size=BATCH)
    record(user, "cases.publish", change.summary, battery=battery.slug, version=publication.pk)
    battery.touch()
    return publication


def undoing(battery: Battery, edits: Iterable[Edit], summary: Phrase) -> Change:
    """The change that takes back `edits`, given newest first. A case that was added is retired."""
    restored: dict[tuple[str, int], dict[str, Any]] = defaultdict(dict)
    for edit in edits:
        restored[edit.subject, edit.row_id] |= edit.before or {"status": Status.RETIRED.value}
    patches = [Patch(Subject(kind), row_id, fields) for (kind, row_id), fields in restored.items()]
    return Change(battery, summary, patches)


def batches(items: Sequence[Any]) -> Iterator[Sequence[Any]]:
    return (items[first : first + BATCH] for first in range(0, len(items), BATCH))


def _add(battery: Battery, subject: Subject, patches: list[Patch]) -> list[Edit]:
    model = MODELS[subject]
    rows = [model(battery=battery, **patch.fields) for patch in patches]
    return [
        Edit(subject=subject, row_id=row.pk, after={"status": row.status})
        for row in model.objects.bulk_create(rows, batch_size=BATCH)
    ]


def _alter(battery: Battery, subject: Subject, patches: list[Patch]) -> Iterator[Edit]:
    rows = MODELS[subject].objects
    for batch in batches(patches):
        names = {name for patch in batch for name in patch.fields}
        own = rows.filter(pk__in=[patch.row_id for patch in batch], battery=battery)
        stored = {row["pk"]: row for row in own.values("pk", *names)}
        alike: dict[bytes, list[int]] = defaultdict(list)  # a bulk action is then one UPDATE
        for patch in batch:
            row = stored.get(patch.row_id, patch.fields)
            if after := {name: new for name, new in patch.fields.items() if new != row[name]}:
                alike[msgspec.json.encode(after)].append(patch.row_id)
                before = {name: row[name] for name in after}
                yield Edit(subject=subject, row_id=patch.row_id, before=before, after=after)
        for fields, ids in alike.items():
            rows.filter(pk__in=ids).update(**msgspec.json.decode(fields))
