"""Set the stage: a simulated battery with its users, models and a day behind it."""

from datetime import timedelta

from django.contrib.auth.models import Group, User
from django.db import transaction
from django.utils import timezone

from stoveops.access.roles import Role
from stoveops.collector.faults import clear_faults
from stoveops.collector.writing import enable_writing
from stoveops.commissioning.runs import store
from stoveops.control.intake import receive
from stoveops.control.modes import choose_controllers
from stoveops.demo import learned
from stoveops.links.simulated import hand_over
from stoveops.plant.models import Battery
from stoveops.plant.readings import merge_readings
from stoveops.plant.timeline import recut
from stoveops.process.samples import from_ms, to_ms
from stoveops.simulator.battery import SimulatedBattery
from stoveops.simulator.designs import DEMO
from stoveops.simulator.recording import drive, reference_expert
from stoveops.sites import install_site

HOUR = timedelta(hours=1)
HISTORY = 25 * HOUR  # a whole day of trends, and some finished shifts
# After a restart the plant is a new one, and a gap keeps its first cycle apart from the old.
RESTART_GAP = timedelta(minutes=2)


@transaction.atomic
def stage(speed: float, password: str) -> Battery:
    """Safe to repeat: a second start keeps the history, cases and limits of the first."""
    users = {role: _user(role, password) for role in Role}
    engineer = users[Role.ENGINEER]
    known = Battery.objects.filter(slug=DEMO.site.battery.slug).first()
    site_text = known.site_file.partition("[link]")[0] if known else DEMO.site_text
    link = f'[link]\nprotocol = "simulated"\ndesign = "demo"\nspeed = {speed}\n'
    battery = install_site(f"{site_text.rstrip()}\n\n{link}", engineer)
    if known is None:
        store(battery, learned.load(), engineer, activate=True)
        # One stove shows the paper's arrangement. The others fall back on the best controller.
        choose_controllers(battery.stoves_by_name["S1"], "expert", "rl", engineer)
    clear_faults(battery, engineer)
    enable_writing(battery, engineer)
    return battery


def run_up_to_now(battery: Battery) -> None:
    now = timezone.now().replace(microsecond=0)
    start = max(now - HISTORY, from_ms(battery.latest_ms) + RESTART_GAP)
    plant, expert = SimulatedBattery(DEMO, seed=0, start=start), reference_expert(DEMO)
    with transaction.atomic():
        # An hour at a time keeps the memory small, and new rows need none of the intake's checks.
        while now - plant.time > HOUR:
            hour = drive(plant, 1, expert)
            merge_readings(battery, ((to_ms(it.time), r) for it in hour for r in it.readings))
        for stove in battery.stoves_by_name.values():
            recut(stove, to_ms(start), to_ms(plant.time))
    last_hours = (timezone.now() - plant.time) / HOUR  # the rest took a while
    receive(battery, list(drive(plant, last_hours, expert)))
    hand_over(battery.slug, plant)


def _user(role: Role, password: str) -> User:
    user, _ = User.objects.get_or_create(username=role.value)
    user.set_password(password)
    user.save()
    user.groups.add(Group.objects.get(name=role))
    return user
