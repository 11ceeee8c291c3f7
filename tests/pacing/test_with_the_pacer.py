"""The demo's plant and models, from a supervisor's question to the pacer's answer."""

import re

from django.utils.html import strip_tags

from stoveops.commissioning.runs import store
from stoveops.control.desk import Desk
from stoveops.control.intake import receive
from stoveops.demo import learned
from stoveops.plant.sites import save_site
from stoveops.simulator.battery import SimulatedBattery
from stoveops.simulator.designs import DEMO
from stoveops.simulator.recording import drive


def test_a_supervisor_is_told_what_can_be_met_and_the_plan_follows(client, supervisor):
    battery = save_site(DEMO.site_text + '[link]\nprotocol = "simulated"\n', "tests")
    store(battery, learned.load(), "tests", activate=True)
    plant = SimulatedBattery(DEMO)
    receive(battery, list(drive(plant, hours=0.1)))
    client.force_login(supervisor)

    def ask(form, **values):
        page = client.post(f"/pacing/demo/{form}/", {"seen": 0} | values, follow=True)
        return " ".join(strip_tags(page.text).split())

    assert "It can be met. 1120 °C" in ask("set-point", set_point=1120)
    assert re.search(r"cannot be met\..* About 1[12]\d\d °C", ask("set-point", set_point=1330))
    assert "cannot be held on that gas" in ask("allowance", flow=60_000, hours=2)
    assert "It cannot be met." in ask("service", out=["S1", "S2"], pacing="on")

    before = Desk.load(battery.pk).plan
    ask("set-point", set_point=1120, confirm="")
    receive(battery, [plant.step()])
    after = Desk.load(battery.pk).plan
    assert (before.set_point, after.set_point) == (1170, 1120)
    assert sum(after.stoves[n].reserve - before.stoves[n].reserve for n in after.stoves) > 0.3
    assert "Holds the set point for" in client.get("/").text
