"""The demo plant, commissioned once and briefly, for tests of what is done with the result."""

from functools import cache

from stoveops.commissioning.pipeline import Effort, commission
from stoveops.plant.sites import save_site
from stoveops.simulator.designs import DEMO
from tests.support.firing import demo_history
from tests.support.history import store_history

BRIEF = Effort(policy=False, runs=1, hours=1)


@cache
def demo_result():
    return commission(DEMO.site, demo_history(), BRIEF)


def first_hours(hours):
    return {name: rows.rows(slice(round(hours * 1200))) for name, rows in demo_history().items()}


def demo_battery(hours=0):
    battery = save_site(DEMO.site_text, "tests")
    if hours:
        store_history(battery, first_hours(hours))
    return battery
