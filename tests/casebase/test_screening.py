import msgspec
import numpy as np
import pytest

from casebase.blast.screening import cases_in
from casebase.findings import Flaw, find_in_blows, find_in_moves
from casebase.models import BlastCase, DomeCase, Publication, Status
from casebase.seeds import Seeds
from casebase.service import collect_candidates, drop_orphaned_candidates, store_seeds
from stoveops.plant.ingest import store_samples
from stoveops.plant.models import Cycle
from stoveops.process.history import PHASE_CODES
from stoveops.process.signals import Phase
from tests.casebase.plants import recording, seeded_battery


def kept_out(history):
    """The reasons, by the start of the blow. The first cycles began before the recording did."""
    first_ms = recording().cases[2].start_ms
    screened = cases_in(recording().site, history)
    return {
        s.case.start_ms: s.kept_out for s in screened if s.kept_out and s.case.start_ms > first_ms
    }


@pytest.mark.parametrize(
    ("signal", "minutes", "spoil", "reason"),
    [
        ("dome_temp", (-70, -30), lambda v: np.nan, "Dome was missing or bad during the burn."),
        ("gas_flow", (-70, -50), lambda v: v[0], "Gas flow was frozen during the burn."),
        ("air_flow", (-70, -30), lambda v: 0, "Air flow read no flow during the burn."),
        ("gas_flow", (-90, -10), lambda v: v * 0.8, "Gas flow disagrees with the valves"),
        ("blast_temp", (10, 40), lambda v: v[0], "Blast was frozen during the blow."),
        ("blast_flow", (20, 30), lambda v: v * 0.2, "The furnace stopped or slowed"),
        ("phase", (-50, -40), lambda v: PHASE_CODES[Phase.BOTTLED], "The burn was interrupted."),
    ],
)
def test_a_cycle_with_a_stop_or_a_bad_sensor_is_kept_out(signal, minutes, spoil, reason):
    case, history = recording().cases[20], recording().copy_of_history()
    rows = history[case.stove].between(*(case.start_ms / 1000 + 60 * m for m in minutes))
    column = rows.phase if signal == "phase" else rows[signal]
    column[:] = spoil(column)
    reasons = kept_out(history)
    assert list(reasons) == [case.start_ms]
    assert reasons[case.start_ms].startswith(reason)


def test_a_plant_with_no_meters_still_gets_its_cases():
    history = recording().copy_of_history()
    for rows in history.values():
        rows["gas_flow"][:] = rows["air_flow"][:] = rows["blast_flow"][:] = np.nan
    assert kept_out(history) == {}


def test_seeds_survive_json():
    seeds = recording().seeds
    assert msgspec.json.decode(msgspec.json.encode(seeds), type=Seeds) == seeds


def test_seeding_again_adds_nothing_and_revives_nothing(db):
    battery, seeds = seeded_battery(approve=False), recording().seeds
    assert not Publication.objects.exists()
    retired = BlastCase.objects.first().pk
    BlastCase.objects.filter(pk=retired).update(status=Status.RETIRED)
    for _ in range(2):
        store_seeds(battery, seeds, approve=True)
    assert BlastCase.objects.count() == len(recording().cases)
    assert DomeCase.objects.filter(status=Status.APPROVED).count() == len(seeds.moves)
    assert [case.pk for case in BlastCase.objects.exclude(status=Status.APPROVED)] == [retired]


def test_imported_cycles_give_candidates_that_go_with_their_readings(db):
    battery, start = seeded_battery(), recording().cases[60].start_ms
    approved = BlastCase.objects.count()
    store_samples(battery, recording().samples_between(start - 110 * 60_000, start + 60 * 60_000))
    assert collect_candidates(battery).blast_cases == 1
    assert collect_candidates(battery).blast_cases == 0
    Cycle.objects.all().delete()
    drop_orphaned_candidates(battery)
    assert BlastCase.objects.count() == approved


def test_the_finder_names_planted_flaws_and_nothing_else():
    cases, replace = dict(enumerate(recording().cases)), msgspec.structs.replace
    assert find_in_blows(cases, {}) == []
    cases[100] = cases[10]
    cases[101] = replace(cases[20], blast_curve=[t + 40 for t in cases[20].blast_curve])
    cases[30] = replace(cases[30], values=cases[30].values | {"mean_gas_pressure": 40})
    assert {(each.flaw, each.case_id, each.other_id) for each in find_in_blows(cases, {})} == {
        (Flaw.DUPLICATE, 100, 10),
        (Flaw.CONFLICT, 101, 20),
        (Flaw.OUTLIER, 101, None),
        (Flaw.OUTLIER, 30, None),
    }


def test_opposite_moves_for_one_problem_conflict():
    moves = dict(enumerate(recording().seeds.moves))
    moves[9999] = msgspec.structs.replace(moves[5], gas_step=-moves[5].gas_step)
    found = [
        (each.flaw, each.other_id) for each in find_in_moves(moves, {}) if each.case_id == 9999
    ]
    assert (Flaw.CONFLICT, 5) in found
