"""Where cases come from: commissioning, finished cycles and judged moves.

Everything here makes candidates. Only `store_seeds(approve=True)` puts any in service.
"""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import msgspec
from django.db import transaction
from django.db.models import F, Q, QuerySet
from msgspec import Struct

from casebase.blast.screening import Screened, judge_sensors, screen_cycle
from casebase.blast.stretches import lookback_seconds
from casebase.dome.course import Verdict
from casebase.loading import load_blows
from casebase.models import BlastCase, Case, DomeCase, Edit, KeptOutCycle, Status
from casebase.publishing import BATCH, Change, Patch, publish, subject_of
from casebase.seeds import Seeds
from stoveops.audit.log import COMMAND_LINE
from stoveops.plant.models import Battery, Cycle, Stove
from stoveops.plant.readings import END_OF_TIME_MS, load_history
from stoveops.plant.set_points import SetPoints
from stoveops.process.advice import say
from stoveops.process.cycles import CutCycle

REFERENCE_CASES = 120  # the latest approved ones show what this plant's sensors usually give
LOAD_MS = 7 * 86_400_000  # history is read a week at a time, which bounds the memory used


class Harvest(Struct):
    blast_cases: int = 0
    dome_cases: int = 0
    kept_out: int = 0


@transaction.atomic
def store_seeds(
    battery: Battery, seeds: Seeds, approve: bool, user: object = COMMAND_LINE
) -> Harvest:
    """Safe to repeat: a case that is already stored keeps its edits, and stays retired if it is."""
    blows = _store_cycles(battery, seeds.cycles, Case.Origin.SEED)
    cycles = list(_cycles(battery).values_list("pk", "stove__name", "gas_start_ms", "gas_end_ms"))
    moves = [
        DomeCase(
            battery=battery,
            stove=battery.stoves_by_name[move.stove],
            origin=Case.Origin.SEED,
            cycle_id=_cycle_at(cycles, move.stove, move.start_ms or 0),
            **DomeCase.fields_of(move),
        )
        for move in seeds.moves
    ]
    DomeCase.objects.bulk_create(moves, batch_size=BATCH, ignore_conflicts=True)
    if approve:
        patches = [*_approvals(battery, BlastCase, blows), *_approvals(battery, DomeCase, moves)]
        summary = say("Approved the seed cases at commissioning")
        publish(Change(battery, summary, patches), user)
    return Harvest(len(blows), len(moves), len(seeds.cycles) - len(blows))


def collect_candidates(
    battery: Battery, first_ms: int = 0, last_ms: int = END_OF_TIME_MS, *, again: bool = True
) -> Harvest:
    """Screen the finished cycles between two times that have given no case yet.

    `again` also takes those that were kept out before, since new readings may have mended them.
    """
    cycles = _cycles(battery).filter(
        finished=True,
        blastcase=None,
        gas_end_ms__gte=first_ms - lookback_seconds(battery.site) * 1000,
        gas_start_ms__lte=last_ms,
    )
    if not again:
        cycles = cycles.filter(
            Q(keptoutcycle=None) | ~Q(keptoutcycle__cycle_excluded=F("excluded"))
        )
    found: list[Screened] = []
    for _, week in groupby(cycles.select_related("stove"), lambda c: c.gas_start_ms // LOAD_MS):
        found += _screen(battery, list(week))
    if not found:
        return Harvest()
    approved = BlastCase.objects.filter(battery=battery, status=Status.APPROVED)
    latest = list(approved.values_list("pk", flat=True)[:REFERENCE_CASES])
    judge_sensors(found, list(load_blows(latest).values()))
    cases = _store_cycles(battery, found, Case.Origin.LEARNED)
    return Harvest(blast_cases=len(cases), kept_out=len(found) - len(cases))


def drop_orphaned_candidates(battery: Battery) -> None:
    """After readings were removed: forget the untouched candidates that came from them."""
    for model in (BlastCase, DomeCase):
        touched = Edit.objects.filter(subject=subject_of(model)).values("row_id")
        orphans = model.objects.filter(battery=battery, status=Status.CANDIDATE, cycle=None)
        orphans.exclude(pk__in=touched).delete()


def record_dome_advice(
    battery: Battery, stove: Stove, time_ms: int, detail: dict[str, Any]
) -> None:
    """Count a reused case's result, or retain a good trial as a candidate."""
    verdict = msgspec.convert(detail["record"], Verdict)
    if verdict.case_id is not None:
        DomeCase.objects.filter(pk=verdict.case_id).update(
            uses=F("uses") + 1, successes=F("successes") + int(verdict.good)
        )
        return
    case = DomeCase(battery=battery, stove=stove, **DomeCase.fields_of(verdict.move))
    case.origin, case.cycle = (
        Case.Origin.LEARNED,
        stove.cycles.filter(gas_start_ms__lte=time_ms).last(),
    )
    DomeCase.objects.bulk_create([case], ignore_conflicts=True)


def _cycles(battery: Battery) -> QuerySet[Cycle]:
    return Cycle.objects.filter(stove__in=battery.stoves_by_name.values())


def _cycle_at(cycles: Sequence[tuple[int, str, int, int]], stove: str, time_ms: int) -> int | None:
    # Seeds come from the latest burns, so the search starts there.
    inside = (pk for pk, name, a, b in reversed(cycles) if name == stove and a <= time_ms <= b)
    return next(inside, None)


def _screen(battery: Battery, cycles: list[Cycle]) -> list[Screened]:
    site_at = SetPoints(battery).site_at
    first_ms = cycles[0].gas_start_ms - round(lookback_seconds(battery.site) * 1000)
    history = load_history(battery, first_ms, max(c.blast_end_ms or c.gas_end_ms for c in cycles))
    cuts = (msgspec.convert(cycle, CutCycle, from_attributes=True) for cycle in cycles)
    return [
        screen_cycle(site_at(c.end_ms), history, c.stove.name, cut)
        for c, cut in zip(cycles, cuts, strict=True)
    ]


@transaction.atomic
def _store_cycles(battery: Battery, found: Sequence[Screened], origin: str) -> list[BlastCase]:
    since_ms = min((screened.gas_start_ms for screened in found), default=END_OF_TIME_MS)
    stored = _cycles(battery).filter(gas_start_ms__gte=since_ms)
    cycles = {(cycle.stove_id, cycle.gas_start_ms): cycle for cycle in stored}
    cases, kept_out = [], []
    for screened in found:
        stove = battery.stoves_by_name[screened.case.stove]
        cycle = cycles.get((stove.pk, screened.gas_start_ms))
        if not screened.kept_out:
            fields = BlastCase.fields_of(screened.case)
            cases.append(
                BlastCase(battery=battery, stove=stove, cycle=cycle, origin=origin, **fields)
            )
        elif cycle:
            reason = screened.kept_out
            kept_out.append(KeptOutCycle(cycle=cycle, reason=reason, cycle_excluded=cycle.excluded))
    # A case that was imported, or stored before its readings, is joined to its cycle here.
    BlastCase.objects.bulk_create(
        cases,
        batch_size=BATCH,
        update_conflicts=True,
        unique_fields=["stove", "start_ms"],
        update_fields=["cycle"],
    )
    KeptOutCycle.objects.bulk_create(
        kept_out,
        batch_size=BATCH,
        update_conflicts=True,
        unique_fields=["cycle"],
        update_fields=["reason", "cycle_excluded"],
    )
    KeptOutCycle.objects.filter(cycle__in=stored, cycle__blastcase__isnull=False).delete()
    return cases


def _approvals(battery: Battery, model: Any, seeds: Sequence[Case]) -> list[Patch]:
    keys = {(case.stove_id, case.start_ms) for case in seeds}
    candidates = model.objects.filter(battery=battery, status=Status.CANDIDATE)
    return [
        Patch(subject_of(model), pk, {"status": Status.APPROVED.value})
        for pk, *key in candidates.values_list("pk", "stove_id", "start_ms")
        if tuple(key) in keys
    ]
