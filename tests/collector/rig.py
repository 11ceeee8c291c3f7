"""A battery, its collector and a simulated PLC, joined by real sockets."""

from contextlib import ExitStack

from stoveops.collector.service import run_collector
from stoveops.collector.writing import enable_writing
from stoveops.control import commands
from stoveops.control.changes import changing
from stoveops.control.desk import Desk
from stoveops.control.models import Command
from stoveops.control.modes import start_auto
from stoveops.control.panel import build_panel
from stoveops.links.handshake import Result
from stoveops.plant.sites import save_site
from stoveops.process.advice import Valves
from tests.support.plc import BURNING, Background, as_task
from tests.support.programs import wait_until

OPEN = (Command.Status.PENDING, Command.Status.SENT)
FUNCTION_CODE, WRITE_MULTIPLE, HEARTBEAT_BYTES = 7, 16, 15


def collecting(lease_seconds=3):
    stack = ExitStack()
    background = stack.enter_context(Background())
    stack.enter_context(background.within(as_task(run_collector(lease_seconds))))
    return stack


def panel_of(battery):
    """What every screen is drawn from."""
    return build_panel(Desk.load(battery.pk))


def wait_for_ticks(battery, count=2):
    for _ in range(count):
        before = panel_of(battery)["time_ms"]
        wait_until(lambda before=before: panel_of(battery)["time_ms"] != before, "a tick")


class Rig:
    def __init__(self, plant, engineer, supervisor):
        self.plant, self.plc, self.cable, self.call = plant, plant.plc, plant.cable, plant.call
        self.engineer, self.supervisor = engineer, supervisor
        self.battery = save_site(plant.site_text, "tests")
        self.stove = self.battery.stoves_by_name[BURNING]
        enable_writing(self.battery, engineer)

    @property
    def link(self):
        return panel_of(self.battery)["link"]

    @property
    def mode(self):
        return panel_of(self.battery)["stoves"][BURNING]["mode"]

    @property
    def shown(self):
        return panel_of(self.battery)["stoves"][BURNING]["finding"]["reading"]

    def arm(self):
        """Do what a person does at the PLC, and wait until StoveOps may write."""

        def ready():
            armed = self.call(self.plc.arm, *self.plc.stoves)
            return armed and not commands.write_blocker(self.stove)

        wait_until(ready, "remote")

    def start_auto(self, gas=(20, 95)):
        self.arm()
        start_auto(self.stove, self.supervisor, 10, gas)

    def start_idle_auto(self):
        """With an envelope that is out of reach, so that the test's commands are the only ones."""
        self.arm()
        start_auto(self.stove, self.supervisor, 10, (20, 21), (30, 31))

    def issue(self, move=0.5):
        with changing(self.battery):
            target = Valves(round(self.plant.reading().gas_valve + move, 1))
            return commands.issue(self.stove, target, "expert", {})

    def outcome(self, command):
        found = Command.objects.filter(pk=command.pk).exclude(status__in=OPEN)
        return wait_until(found.first, "the command's end")

    def wait_for_problem(self, words):
        return wait_until(
            lambda: str(words) in (self.link["problem"] or ""), f"the problem {words!r}"
        )

    def wait_for_recovery(self):
        wait_until(lambda: not self.link["problem"], "the problem to clear")
        wait_for_ticks(self.battery)

    def at_the_next_command(self, damage):
        """Do damage just as a Modbus command passes through the cable."""

        def watch_for_command(request):
            if request[FUNCTION_CODE] == WRITE_MULTIPLE and len(request) > HEARTBEAT_BYTES:
                self.cable.on_request = lambda _: None
                damage()

        self.cable.on_request = watch_for_command

    def check_only_a_new_command_is_written(self):
        self.wait_for_recovery()
        before = self.plant.received
        assert self.mode == "advisory"
        self.arm()
        command = self.outcome(self.issue())
        assert command.status == "confirmed", command.note
        assert [each.sequence for each in self.plant.received[len(before) :]] == [command.sequence]

    def check_journal(self):
        """The PLC got no command twice, none that was not marked sent, and none out of limits."""
        received = [(each.stove, each.sequence) for each in self.plant.received]
        sent = Command.objects.values_list("stove__name", "sequence")
        assert len(set(received)) == len(received)
        assert set(received) <= set(sent)
        assert not [each for each in self.plant.received if each.result == Result.OUT_OF_LIMITS]
