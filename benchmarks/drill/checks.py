"""The promises. Each check gives one truth value for every case that it could look at."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any

from benchmarks.drill.evidence import Evidence, Message, Read, Record
from benchmarks.drill.schedule import FULL_VOLUME, POSTGRES, POSTGRES_AND_COLLECTOR

LINKED = "plc-modbus"  # the battery on the PLC
RECOVERY_SECONDS = 15.0
ANSWER_SECONDS = 5.0
DELIVERY_SECONDS = 1.0  # from building a message or frame to a client's having it
COMMAND_SECONDS = 5.0  # a command's life
# A write that was cleared just before the database died may still be on its way.
IN_FLIGHT_SECONDS = COMMAND_SECONDS / 2
# A poll is kept only once the database has taken or refused it.
UNSETTLED_SECONDS = 4.0
ROOM_FOR_A_POLL = 1.75  # periods between two stored ones
CONTROLLERS = {"expert", "rl", "cbr", "optimizer"}

Cases = Iterator[tuple[Any, bool]]  # what was looked at, and whether it is as promised
CHECKS: dict[str, Callable[[Evidence, float], Cases]] = {}


def check(function: Callable[[Evidence, float], Cases]) -> Callable[[Evidence, float], Cases]:
    CHECKS[function.__name__] = function
    return function


@check
def acknowledged_samples_are_stored(seen: Evidence, slack: float) -> Cases:
    shown = {sample for message in seen.messages for sample in message.samples}
    return ((sample, sample in seen.stored) for sample in seen.acknowledged | shown)


@check
def polls_are_stored(seen: Evidence, slack: float) -> Cases:
    """Also while the database is away. A killed collector may lose the one poll in its hands."""
    kills = list(seen.collector_kills)
    polls = [it.time_ms / 1000 for it in _linked_samples(seen)]
    for read, samples in _samples_of_each_read(seen):
        in_hand = (read.time - DELIVERY_SECONDS, read.time + UNSETTLED_SECONDS + slack)
        if samples:
            yield read, True
        elif _checks_a_command(read, polls, seen, slack):
            continue
        elif fatal := [kill for kill in kills if in_hand[0] < kill < in_hand[1]]:
            kills.remove(fatal[0])
        else:
            yield read, False


def _checks_a_command(read: Read, polls: list[float], seen: Evidence, slack: float) -> bool:
    """Such a read makes no sample. It needs the database and a living command."""
    if any(start + DELIVERY_SECONDS < read.time < end for start, end in _without_database(seen)):
        return False
    after = bisect_left(polls, read.time)
    around = polls[max(after - 1, 0) : after + 1]
    collector_died = any(around[0] < kill < around[-1] for kill in seen.collector_kills)
    if around[-1] - around[0] > ROOM_FOR_A_POLL * seen.period + slack and not collector_died:
        return False
    return any(0 < read.time - it.made < COMMAND_SECONDS + slack for it in seen.commands)


def _without_database(seen: Evidence) -> list[tuple[float, float]]:
    kinds = (POSTGRES, POSTGRES_AND_COLLECTOR)
    return [(fault.began, fault.restarted) for fault in seen.faults if fault.kind in kinds]


@check
def polling_goes_on_while_the_collector_lives(seen: Evidence, slack: float) -> Cases:
    for last, resumed in pairwise(it.time_ms / 1000 for it in _linked_samples(seen)):
        if not any(last < kill < resumed for kill in seen.collector_kills):
            yield (last, resumed), resumed - last <= seen.period + UNSETTLED_SECONDS + slack


@check
def no_sample_is_invented_or_stored_twice(seen: Evidence, slack: float) -> Cases:
    polled = {samples[0] for _, samples in _samples_of_each_read(seen) if samples}
    return ((sample, sample in polled or sample in seen.sent) for sample in seen.stored)


def _linked_samples(seen: Evidence) -> list[Record]:
    return sorted((it for it in seen.stored if it.battery == LINKED), key=lambda it: it.time_ms)


def _samples_of_each_read(seen: Evidence) -> Iterator[tuple[Read, list[Record]]]:
    """A sample has its read's values, and is dated between that read and the one before."""
    linked = _linked_samples(seen)
    times, start = [it.time_ms for it in linked], 0
    for read in seen.reads:
        end = bisect_right(times, round(read.time * 1000))
        yield read, [it for it in linked[start:end] if it.domes == read.domes]
        start = end


@check
def recommendations_are_stored_as_they_were_shown(seen: Evidence, slack: float) -> Cases:
    return ((offer, offer in seen.offers) for offer in seen.offered)


@check
def acknowledged_decisions_are_stored_once(seen: Evidence, slack: float) -> Cases:
    """Each is sent to both web servers at once, and only one may accept it."""
    audited = {it.recommendation: it.audit_entries for it in seen.decisions}
    return ((key, times == audited.get(key) == 1) for key, times in Counter(seen.decided).items())


@check
def commands_reach_the_plc_once_and_in_time(seen: Evidence, slack: float) -> Cases:
    commands = {(it.stove, it.sequence, it.target): it for it in seen.commands}
    times = Counter((write.stove, write.sequence) for write in seen.writes)
    for write in seen.writes:
        command = commands.get((write.stove, write.sequence, write.target))
        longest = COMMAND_SECONDS + IN_FLIGHT_SECONDS + slack
        in_time = command is not None and write.time - command.made <= longest
        yield write, in_time and times[write.stove, write.sequence] == 1


def _between_crashes(seen: Evidence) -> Iterator[tuple[int, Message]]:
    """Each message, with the number of the database's crashes before it.

    A tick does not wait for the disk, so a crash may undo the last one, which is then done again.
    """
    kinds = (POSTGRES, POSTGRES_AND_COLLECTOR, FULL_VOLUME)
    crashes = [fault for fault in seen.faults if fault.kind in kinds]
    for it in seen.messages:
        if not any(crash.began <= it.time <= crash.restarted for crash in crashes):
            yield sum(crash.began < it.time for crash in crashes), it


@check
def workers_tick_each_sample_once(seen: Evidence, slack: float) -> Cases:
    sequences = defaultdict(set)
    for crashes, message in _between_crashes(seen):
        for sample in message.samples:
            sequences[crashes, sample].add(message.sequence)
    return ((sample, len(found) == 1) for sample, found in sequences.items())


@check
def every_controller_advises_through_every_web_server(seen: Evidence, slack: float) -> Cases:
    advisers = defaultdict(set)
    for message in seen.messages:
        advisers[message.host, message.battery] |= message.advisers
    return ((key, found >= CONTROLLERS) for key, found in advisers.items())


@check
def web_servers_tell_the_same_story(seen: Evidence, slack: float) -> Cases:
    copies = defaultdict(list)
    for crashes, it in _between_crashes(seen):
        if it.samples:
            copies[crashes, it.battery, it.sequence].append(
                (it.time_ms, it.live, it.samples, it.in_auto)
            )
    for key, (first, *others) in copies.items():
        if others:
            yield key, all(other == first for other in others)


@check
def nothing_stale_is_shown_as_live(seen: Evidence, slack: float) -> Cases:
    oldest = seen.stale_seconds + DELIVERY_SECONDS + slack
    for shown in (*seen.messages, *seen.frames):
        yield shown, not shown.live or shown.time - shown.time_ms / 1000 <= oldest


@check
def no_move_is_approved_on_stale_readings(seen: Evidence, slack: float) -> Cases:
    return ((it, it.made - it.time_ms / 1000 <= seen.stale_seconds) for it in seen.decisions)


@check
def auto_waits_for_a_person_after_a_lost_heartbeat(seen: Evidence, slack: float) -> Cases:
    """The drill's PLC grants remote again at the first beat, so StoveOps alone must hold back."""
    linked = [it for it in seen.messages if it.battery == LINKED]
    for last, resumed in pairwise(seen.beats):
        before = [it for it in linked if it.time <= last]
        if resumed - last > seen.watchdog_seconds and before and before[-1].in_auto:
            lost = last + seen.watchdog_seconds
            asked = [*seen.auto_asked, float("inf")][bisect_left(seen.auto_asked, lost)]
            shown = any(
                it.in_auto and resumed < it.time_ms / 1000 and it.time < asked for it in linked
            )
            sent = any(
                it.by_auto and it.sequence and lost < it.made < asked for it in seen.commands
            )
            yield (last, resumed), not shown and not sent


@check
def nothing_is_written_without_the_database(seen: Evidence, slack: float) -> Cases:
    written = [*seen.beats, *(write.time for write in seen.writes)]
    for start, end in _without_database(seen):
        if (quiet_from := start + IN_FLIGHT_SECONDS) < end:
            yield (start, end), not any(quiet_from < time < end for time in written)


@check
def the_api_stores_or_says_503_quickly(seen: Evidence, slack: float) -> Cases:
    for post in seen.posts:
        yield post, post.status in (200, 503) and post.seconds <= ANSWER_SECONDS + slack


@check
def dead_workers_raise_the_stalled_alarm(seen: Evidence, slack: float) -> Cases:
    return ((it, it.stalled_alarm) for it in seen.faults if it.stalled_alarm is not None)


@check
def everything_recovers_unaided_in_time(seen: Evidence, slack: float) -> Cases:
    for fault in seen.faults:
        yield fault, not fault.died and max(fault.recovery.values()) <= RECOVERY_SECONDS + slack
