"""The drill's checks can fail: each is shown the one fault that it is there to find."""

import pytest

from benchmarks.drill.checks import CHECKS, CONTROLLERS, LINKED
from benchmarks.drill.evidence import (
    Evidence,
    Fault,
    Frame,
    Message,
    Offer,
    Post,
    Read,
    Record,
    StoredCommand,
    StoredDecision,
    Write,
)

POLLS = [Record(LINKED, second * 1000, (second,)) for second in range(100, 130, 3)]


def message(poll, host="a", sequence=None, in_auto=False):
    heading = (poll.time_ms / 1000, host, LINKED, sequence or poll.time_ms, poll.time_ms)
    return Message(*heading, True, [poll], in_auto, set(CONTROLLERS))


def sound_run():
    """`auto` makes one move, and then PostgreSQL is away from second 107 to second 120."""
    return Evidence(
        *(3, 8, 12),
        faults=[Fault("postgres", 107, 120, 121, {"reading": 3}, stalled_alarm=True)],
        reads=[Read(poll.time_ms / 1000, poll.domes) for poll in POLLS],
        writes=[Write(100.2, "S2", 1, (50, None))],
        beats=[100, 103, 106, 124, 127],
        posts=[Post(108, 3, 503)],
        offered={Offer(7, (50, None))},
        offers={Offer(7, (50, None))},
        decided=[7],
        messages=[message(POLLS[0], host, in_auto=True) for host in "ab"] + [message(POLLS[-1])],
        stored=set(POLLS),
        commands=[StoredCommand(100.1, "S2", 1, (50, None), by_auto=True)],
        decisions=[StoredDecision(7, 101, 100_000, 1)],
    )


DAMAGE = {
    "acknowledged_samples_are_stored": lambda it: it.acknowledged.add(Record("fed", 1, ())),
    "polls_are_stored": lambda it: it.stored.remove(POLLS[4]),
    "polling_goes_on_while_the_collector_lives": lambda it: it.stored.difference_update(POLLS[3:5]),
    "no_sample_is_invented_or_stored_twice": lambda it: it.stored.add(
        Record(LINKED, 102_999, (103,))
    ),
    "recommendations_are_stored_as_they_were_shown": lambda it: it.offered.add(
        Offer(7, (60, None))
    ),
    "acknowledged_decisions_are_stored_once": lambda it: it.decided.append(7),
    "commands_reach_the_plc_once_and_in_time": lambda it: it.writes.append(it.writes[0]),
    "workers_tick_each_sample_once": lambda it: it.messages.append(message(POLLS[-1], sequence=1)),
    "every_controller_advises_through_every_web_server": lambda it: it.messages[1].advisers.pop(),
    "web_servers_tell_the_same_story": lambda it: it.messages[1].samples.append(POLLS[1]),
    "nothing_stale_is_shown_as_live": lambda it: it.frames.append(Frame(116, "a", 106_000, True)),
    "no_move_is_approved_on_stale_readings": lambda it: setattr(it.decisions[0], "made", 109),
    "auto_waits_for_a_person_after_a_lost_heartbeat": lambda it: setattr(
        it.messages[-1], "in_auto", True
    ),
    "nothing_is_written_without_the_database": lambda it: it.beats.insert(3, 112),
    "the_api_stores_or_says_503_quickly": lambda it: it.posts.append(Post(109, 0.1, 500)),
    "dead_workers_raise_the_stalled_alarm": lambda it: setattr(
        it.faults[0], "stalled_alarm", False
    ),
    "everything_recovers_unaided_in_time": lambda it: it.faults[0].recovery.update(advice=16),
}


@pytest.mark.parametrize("name", CHECKS)
def test_a_check_passes_a_sound_run_and_finds_its_fault(name):
    evidence = sound_run()
    assert {kept for _, kept in CHECKS[name](evidence, 0)} == {True}
    DAMAGE[name](evidence)
    assert not all(kept for _, kept in CHECKS[name](evidence, 0))


def test_a_command_excuses_the_read_that_checks_it_but_not_a_lost_poll():
    evidence = sound_run()
    evidence.reads.insert(2, Read(103.4, POLLS[1].domes))
    assert all(kept for _, kept in CHECKS["polls_are_stored"](evidence, 0))
    evidence.stored.remove(POLLS[1])
    assert not all(kept for _, kept in CHECKS["polls_are_stored"](evidence, 0))
