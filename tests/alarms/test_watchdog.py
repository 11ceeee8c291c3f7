from stoveops.alarms.annunciator import Annunciator
from stoveops.alarms.catalogue import Kind, Point
from stoveops.alarms.handling import acknowledge
from stoveops.alarms.models import Alarm, AlarmEvent
from stoveops.collector.ledger import Ledger
from stoveops.collector.models import LinkState
from stoveops.control import commands, tick, watchdog
from stoveops.control.models import LinkStatus
from stoveops.links.readback import CONFIRMED, Verdict
from stoveops.plant.ingest import store_samples
from stoveops.process.advice import Valves, say


def test_a_battery_that_was_never_fed_has_no_link_to_lose(battery):
    watchdog.look()
    assert not Alarm.objects.exists()
    assert not Annunciator.load(battery, watchdog.WATCHER).gates


def test_a_sender_that_stops_is_a_lost_link_until_it_resumes(room):
    room.watch(21, lambda: room.feed(3))
    assert room.announced == []
    room.watch(60)
    assert room.alarm("link").active
    room.watch(21, lambda: room.feed(3))
    assert room.announced == ["Link lost"]
    assert room.alarm("link").state == "returned"


def test_a_faulty_link_alarms_in_its_own_words_although_readings_arrive(room):
    LinkStatus.objects.create(battery=room.battery, problem="The PLC's heartbeat has stopped.")
    room.watch(12, lambda: room.feed(3))
    assert "heartbeat" in room.alarm("link").detail[0]["template"]


def test_readings_that_no_worker_handles_are_a_stall_and_not_a_lost_link(room):
    room.watch(18, lambda: room.feed(3, through=store_samples))
    LinkStatus.objects.create(battery=room.battery, problem="The heartbeat has stopped.")
    room.watch(30, lambda: room.feed(3, through=store_samples))
    LinkStatus.objects.update(problem="")
    room.watch(18, lambda: room.feed(3))
    assert room.announced == ["Control worker stalled"]
    assert not room.alarm("stalled").active


def test_a_loop_that_fails_on_every_sample_is_a_stall(room, monkeypatch):
    monkeypatch.setattr(tick, "advance", lambda *args, **options: 1 / 0)
    room.watch(30, lambda: room.feed(3))
    assert room.announced == ["Control worker stalled"]


def test_two_servers_that_look_at_once_raise_one_alarm(battery):
    rivals = [Annunciator.load(battery, "watchdog") for _ in range(2)]
    for rival in rivals:
        for time_ms in (1000, 9000):
            rival.observe(time_ms, {Point(Kind.LINK): (say("down"),)})
        rival.observe(10_000, {})
        rival.observe(30_000, {})
        rival.store()
    assert AlarmEvent.objects.filter(announced=True).count() == 1


def test_each_unconfirmed_move_is_announced_and_ends_when_acknowledged(room, operator):
    LinkState.objects.create(battery=room.battery, holder="us")
    unanswered, routine = Verdict("unknown", "No answer."), Verdict("unknown", "Left gas.", True)
    for verdict in [unanswered, CONFIRMED, routine, unanswered]:
        command = commands.issue(room.battery.stoves_by_name["S2"], Valves(gas=56), "expert", {})
        commands.mark_sent(command, 1)
        Ledger(room.battery, "us").settle({command.pk: verdict})
    assert room.announced == ["S2 Move not confirmed"] * 2
    acknowledge(room.alarm("unconfirmed"), 2, operator)
    assert room.alarm("unconfirmed").state == "normal"
