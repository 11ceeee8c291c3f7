"""What a change would have done to recent forecasts and moves, had it been published before."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from casebase.blast.backtest import as_query, mean_of
from casebase.blast.case import NAMES, Blow
from casebase.blast.forecast import forecast
from casebase.blast.library import Library
from casebase.blast.schedule import Kind
from casebase.blast.scoring import curve_error
from casebase.dome.library import Match, MoveLibrary
from casebase.loading import blast_library, dome_library, load_blows, settings_of
from casebase.models import BlastCase, CaseSettings, DomeCase, Forecast, Status, Subject
from casebase.publishing import MODELS, Change, batches
from casebase.retrieval.attribute import table_of
from stoveops.plant.models import Battery

RECENT_BLOWS = 24  # about a day
RECENT_PROBLEMS = 200


@dataclass(frozen=True)
class Replayed:
    stove: str
    start_ms: int | None
    before: float | None  # mean absolute error, °C; None is no forecast
    after: float | None
    shift: float | None  # mean distance between the two forecasts, °C


@dataclass(frozen=True)
class BlastEffect:
    cases: tuple[int, int]  # approved, before and after
    blows: list[Replayed]

    @property
    def before(self) -> float | None:
        return mean_of(blow.before for blow in self.blows)

    @property
    def after(self) -> float | None:
        return mean_of(blow.after for blow in self.blows)


@dataclass(frozen=True)
class DomeEffect:
    cases: tuple[int, int]
    problems: int
    answered: tuple[int, int]  # by a case, before and after
    changed: int


def blast_effect(change: Change) -> BlastEffect | None:
    """None if the change does not touch what forecasts use."""
    before = blast_library(change.battery)
    settings = _settings_after(change).blast_settings
    gone, added = _in_service_after(change, Subject.BLAST, set(before.ids))
    if not gone and not added and settings == before.settings:
        return None
    names = _stove_names(change.battery)
    blows = {pk: case.as_blow(names[case.stove_id]) for pk, case in added.items()}
    kept = [row for row, pk in enumerate(before.ids) if pk not in gone]
    after = replace(
        before,
        ids=[*(before.ids[row] for row in kept), *blows],
        table=np.vstack([before.table[kept], table_of((b.values for b in blows.values()), NAMES)]),
        fetch=lambda ids: load_blows(ids) | {pk: blows[pk] for pk in ids if pk in blows},
        settings=settings,
    )
    replayed = [_replay(change.battery, before, after, *blow) for blow in _recent(change.battery)]
    return BlastEffect((len(before), len(after)), replayed)


def dome_effect(change: Change) -> DomeEffect | None:
    """None if the change does not touch what the dome controller uses."""
    if all(patch.subject is Subject.BLAST for patch in change.patches):
        return None
    before = dome_library(change.battery)
    settings = _settings_after(change).dome_settings
    gone, added = _in_service_after(change, Subject.DOME, set(before.moves))
    if not gone and not added and settings == before.settings:
        return None
    names = _stove_names(change.battery)
    moves = {pk: move for pk, move in before.moves.items() if pk not in gone}
    after = MoveLibrary(
        moves | {pk: c.as_move(names[c.stove_id]) for pk, c in added.items()}, settings
    )
    recent = DomeCase.objects.filter(battery=change.battery)[:RECENT_PROBLEMS]
    answers = [
        [
            _steps(each.similar(names[case.stove_id], case.values, case.pk))
            for each in (before, after)
        ]
        for case in recent
    ]
    return DomeEffect(
        cases=(len(before.moves), len(after.moves)),
        problems=len(answers),
        answered=(sum(bool(old) for old, _ in answers), sum(bool(new) for _, new in answers)),
        changed=sum(old != new for old, new in answers),
    )


def _steps(match: Match | None) -> tuple[float, float] | None:
    return (match.move.gas_step, match.move.air_step) if match else None


def _stove_names(battery: Battery) -> dict[int, str]:
    return dict(battery.stoves.values_list("pk", "name"))


def _settings_after(change: Change) -> CaseSettings:
    settings = settings_of(change.battery)
    for patch in change.patches:
        if patch.subject is Subject.SETTINGS:
            vars(settings).update(patch.fields)
    return settings


def _in_service_after(
    change: Change, subject: Subject, live: set[int]
) -> tuple[set[int], dict[int, Any]]:
    """The ids that leave service and the cases that enter it. An edited case does both."""
    model, patches = MODELS[subject], [p for p in change.patches if p.subject is subject]
    gone: set[int] = set()
    added: dict[int, Any] = {}
    for batch in batches(patches):
        stored = model.objects.in_bulk([patch.row_id for patch in batch])
        for patch in batch:
            case = stored.get(patch.row_id) or model()
            altered = {name for name, new in patch.fields.items() if new != getattr(case, name)}
            if case.pk and altered <= {"note"}:
                continue
            vars(case).update(patch.fields)
            gone |= {case.pk} & live
            if case.status == Status.APPROVED:
                added[case.pk or -1 - len(added)] = case
    return gone, added


def _recent(battery: Battery) -> list[tuple[Blow, list[float]]]:
    """The latest queries with what followed. Until there are enough, past cycles stand in."""
    scored = Forecast.objects.filter(stove__battery=battery, kind=Kind.START, error__isnull=False)
    recent = {row.start_ms: (row.asked, row.measured) for row in scored[:RECENT_BLOWS]}
    if len(recent) < RECENT_BLOWS:
        cases = BlastCase.objects.filter(battery=battery).exclude(status=Status.RETIRED)
        latest = list(cases.values_list("pk", flat=True)[:RECENT_BLOWS])
        for pk, blow in sorted(load_blows(latest).items(), reverse=True):
            recent.setdefault(blow.start_ms or -pk, (as_query(blow), blow.alone()))
    return [recent[start] for start in sorted(recent, reverse=True)[:RECENT_BLOWS]]


def _replay(
    battery: Battery, before: Library, after: Library, query: Blow, measured: list[float]
) -> Replayed:
    old, new = (forecast(battery.site, library, query).blast for library in (before, after))
    errors = (curve_error(a, b, skip=1) for a, b in ((old, measured), (new, measured), (old, new)))
    return Replayed(query.stove, query.start_ms, *errors)
