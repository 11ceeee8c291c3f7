"""The demo plant, commissioned once and briefly, for tests of what is done with the result."""

from datetime import timedelta
from functools import cache

from inference.sensing.replay import replay
from stoveops.commissioning.pipeline import Effort, commission
from stoveops.plant.readings import merge_readings
from stoveops.plant.sites import save_site
from stoveops.plant.timeline import recut
from stoveops.process.samples import to_ms
from stoveops.simulator.battery import START
from stoveops.simulator.designs import DEMO
from tests.support.firing import demo_history

BRIEF = Effort(policy=False, runs=1, hours=1)


@cache
def demo_result():
    return commission(DEMO.site, demo_history(), BRIEF)


def first_hours(hours):
    return {name: rows.rows(slice(round(hours * 1200))) for name, rows in demo_history().items()}


def demo_battery(hours=0):
    battery = save_site(DEMO.site_text, "tests")
    timed = (
        (round(now * 1000), r) for now, readings in replay(first_hours(hours)) for r in readings
    )
    merge_readings(battery, timed)
    for stove in battery.stoves_by_name.values():
        recut(stove, to_ms(START), to_ms(START + timedelta(hours=hours, minutes=1)))
    return battery
