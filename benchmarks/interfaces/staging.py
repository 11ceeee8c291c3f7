"""A new site: the demo's battery, just commissioned, with one of each thing that people make."""

from datetime import timedelta

from django.contrib.auth.models import User

from benchmarks.interfaces.clock import NOW
from casebase.models import CaseSettings
from stoveops.control.intake import receive
from stoveops.demo.staging import stage
from stoveops.plant.models import Battery
from stoveops.shifts import logbook
from stoveops.shifts.models import calendar_of
from stoveops.simulator.battery import SimulatedBattery
from stoveops.simulator.designs import DEMO
from stoveops.simulator.recording import drive
from stoveops.upkeep.models import Retention
from tests.support.people import PASSWORD, person
from tests.support.trials import made_up_blocks, store_trial

FIRST_MINUTES = 10


def set_up() -> None:
    battery = stage(speed=1, password=PASSWORD)
    User.objects.create_superuser("root")
    person("li", f"supervisor:{battery.slug}", f"engineer:{battery.slug}")
    CaseSettings.objects.get_or_create(battery=battery)
    Retention.objects.create(battery=battery, kind="advice", days=400)
    battery.rotas.create(first_day="2020-01-01", shifts="06:00 Early\n14:00 Late\n22:00 Night")
    battery.imports.create(file_name="history.csv", status="failed")
    store_trial(battery, made_up_blocks(seed=0, saving=0.02))


def go_live() -> None:
    plant = SimulatedBattery(DEMO, seed=1, start=NOW - timedelta(minutes=FIRST_MINUTES))
    receive(Battery.objects.get(), list(drive(plant, FIRST_MINUTES / 60)))


def write_in_log() -> None:
    battery, user = Battery.objects.get(), User.objects.get(username="li")
    logbook.add_note(battery, user, "Watch the gas valve of S2.", "once", standing=True)
    logbook.hand_over(battery, calendar_of(battery).shift_at(battery.latest_ms), user, "All well.")
