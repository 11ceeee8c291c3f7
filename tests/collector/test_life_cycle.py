"""The real connection, ledger and PLC program, under any order of mishaps, on a made-up clock."""

import asyncio
from collections import Counter
from datetime import timedelta

from django.db import transaction
from django.utils import timezone
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from stoveops.collector.connection import Connection
from stoveops.collector.contact import Contact
from stoveops.collector.lease import Leases
from stoveops.collector.ledger import Ledger
from stoveops.collector.session import STOPPED
from stoveops.collector.writing import disable_writing, enable_writing
from stoveops.control import commands
from stoveops.control.changes import changing
from stoveops.control.models import Command
from stoveops.links.base import LinkError, Raw, Scan
from stoveops.links.config import parse_link
from stoveops.links.handshake import APP_HEARTBEAT, Result
from stoveops.links.plc.program import Plc
from stoveops.links.tags import is_written
from stoveops.plant.sites import save_site
from stoveops.process.advice import Valves
from stoveops.simulator.battery import SimulatedBattery
from stoveops.simulator.designs import DEMO
from stoveops.simulator.faults import Fault, FaultKind
from tests.support.plc import BURNING, Clock

SITE_FILE = DEMO.site_text + '[link]\nprotocol = "simulated"\n'
NEXT = {
    "pending": {"pending", "sent", "refused", "expired"},
    "sent": {"sent", "confirmed", "refused", "expired", "unknown"},
}
LONGEST_WAY_SECONDS = 10  # 5 s waiting for the collector, and 5 s on the wire


class Inline:
    async def run(self, work, *args):
        return work(*args)


def finish(coroutine):
    """Nothing here really waits, so no event loop is needed, and Django allows its queries."""
    try:
        coroutine.send(None)
    except StopIteration:
        return
    raise AssertionError("it waited")


class Wire:
    """A link whose next command meets a chosen fate."""

    def __init__(self, world):
        self.world, self.plc, self.site = world, world.plc, world.battery.site
        self.settings = parse_link(self.site)
        self.fate, self.written = "arrives", []

    async def read(self):
        image = self.plc.image()
        tags = {name: Raw(image[name]) for name in self.settings.tags if not is_written(name)}
        return Scan(timezone.now(), tags)

    poll = read

    async def write(self, values):
        if APP_HEARTBEAT in values:
            return self.plc.write(values)
        assert commands.writes_enabled(self.world.battery)
        assert Command.objects.get(sequence=values[f"{BURNING}.sequence"]).status == "sent"
        self.written.append(values)
        if self.fate in ("arrives", "reply is lost"):
            self.world.deliver(values)
        if self.fate in ("reply is lost", "collector dies"):
            raise LinkError(self.fate)
        return None


class World(RuleBasedStateMachine):
    """A subclass supplies `battery`, `engineer` and `clock`."""

    def __init__(self):
        super().__init__()
        self.savepoint = transaction.savepoint()
        self.stove = self.battery.stoves_by_name[BURNING]
        simulator = SimulatedBattery(DEMO)
        self.plc = Plc(simulator, DEMO.site.limits, parse_link(self.battery.site), self.clock)
        self.wire, self.statuses, self.moved_at = Wire(self), {}, {}
        leases = Leases(6)
        leases.renew()
        self.ledger = Ledger(self.battery, leases.holder)
        self.reconnect()
        self.recover()

    def teardown(self):
        self.endings.update(self.statuses.values())
        transaction.savepoint_rollback(self.savepoint)

    def deliver(self, values):
        self.plc.write(values)
        if (received := self.plc.journal[-1]).result is Result.ACCEPTED:
            assert received.sequence not in self.moved_at
            self.moved_at[received.sequence] = timezone.now()

    def reconnect(self):
        contact = Contact(self.ledger, Inline(), backlog=None)
        finish(contact.status.disconnected(STOPPED, STOPPED))
        self.connection = Connection(self.wire, contact)
        self.each_change_is_allowed()

    @rule()
    def poll(self):
        self.clock.now += 3
        self.plc.step()
        finish(self.connection.poll(asyncio.Event()))

    @rule()
    def recover(self):
        enable_writing(self.battery, self.engineer)
        self.plc.battery.clear()
        self.poll()
        self.poll()
        self.plc.arm(BURNING)

    @rule(move=st.sampled_from([-1, 0.5, 1, 4]))
    def issue(self, move):
        position = self.plc.battery.stoves[BURNING].gas_valve.position
        with changing(self.battery):
            commands.issue(self.stove, Valves(position + move), "expert", {})
        self.each_change_is_allowed()

    @rule(fate=st.sampled_from(["arrives", "is held up", "reply is lost", "collector dies"]))
    def dispatch(self, fate):
        self.wire.fate = fate
        try:
            finish(self.connection.dispatch(asyncio.Event()))
        except LinkError:
            self.each_change_is_allowed()
            self.reconnect()

    @rule(fate=st.sampled_from(["arrives", "arrives", "is held up", "reply is lost"]))
    def approve(self, fate):
        self.issue(0.5)
        self.dispatch(fate)

    @rule(back=st.integers(1, 3))
    def the_network_replays_an_old_write(self, back):
        if len(self.wire.written) >= back:
            self.deliver(self.wire.written[-back])

    @rule(mishap=st.sampled_from(["stall", "local", "trip", "restart", "writing off", "drop"]))
    def mishap(self, mishap):
        match mishap:
            case "stall":
                self.clock.now += 6
            case "local":
                self.plc.remote.clear()
            case "trip":
                self.plc.battery.inject(Fault(FaultKind.FURNACE_STOP))
                self.plc.step()
            case "restart":
                self.plc.restart()
            case "writing off":
                disable_writing(self.battery, self.engineer)
            case "drop":
                self.reconnect()

    @invariant()
    def each_change_is_allowed(self):
        for key, status in Command.objects.values_list("pk", "status"):
            before = self.statuses.get(key, "pending")
            assert status in NEXT.get(before, {before})
            self.statuses[key] = status

    @invariant()
    def each_command_is_written_at_most_once(self):
        sequences = [values[f"{BURNING}.sequence"] for values in self.wire.written]
        assert len(set(sequences)) == len(sequences)
        assert Command.objects.filter(status="sent").count() <= 1

    @invariant()
    def the_record_is_true_and_no_move_is_stale_or_too_large(self):
        assert Result.OUT_OF_LIMITS not in [each.result for each in self.plc.journal]
        for command in Command.objects.all():
            if moved_at := self.moved_at.get(command.sequence):
                assert command.status in ("sent", "confirmed", "unknown")
                assert (moved_at - command.created_at).total_seconds() <= LONGEST_WAY_SECONDS
            else:
                assert command.status != "confirmed"


def test_the_command_life_cycle(db, engineer, monkeypatch):
    clock, start, endings = Clock(), timezone.now(), Counter()
    monkeypatch.setattr(timezone, "now", lambda: start + timedelta(seconds=clock.now))
    for module in ("connection", "heartbeat"):
        monkeypatch.setattr(f"stoveops.collector.{module}.monotonic", clock)
    battery = save_site(SITE_FILE, "tests")
    given = {"battery": battery, "engineer": engineer, "clock": clock, "endings": endings}
    effort = settings(max_examples=15, stateful_step_count=25)
    run_state_machine_as_test(type("Plant", (World,), given), settings=effort)
    assert {"confirmed", "refused", "expired", "unknown"} <= endings.keys(), endings
