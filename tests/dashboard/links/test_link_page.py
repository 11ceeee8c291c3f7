import re

import pytest

from stoveops.audit.models import AuditEntry
from stoveops.collector.writing import link_digest
from stoveops.control.commands import write_blocker, writes_enabled
from stoveops.plant.sites import save_site
from tests.collector.rig import collecting, wait_for_ticks
from tests.links.sites import MODBUS, WRITABLE, site_text
from tests.support.plc import Plant, keys


@pytest.fixture
def linked(db):
    return save_site(site_text(WRITABLE), "tests")


def switch(client, battery, **form):
    form = {"writing": "on", "tested": "on", "digest": link_digest(battery.site)} | form
    return client.post(f"/links/{battery.slug}/writing/", form, follow=True)


def test_only_an_engineer_switches_writing_and_it_is_audited(client, linked, supervisor, engineer):
    client.force_login(supervisor)
    assert "Enable writing" not in client.get("/links/", follow=True).text
    assert switch(client, linked).status_code == 403
    assert not writes_enabled(linked)

    client.force_login(engineer)
    assert "Disable writing" in switch(client, linked).text
    assert "No collector" in str(write_blocker(linked.stoves_by_name["S1"]))
    assert "Enable writing" in switch(client, linked, writing="off").text
    entries = AuditEntry.objects.filter(action="writing", user="engineer").order_by("pk")
    assert [entry.summary for entry in entries] == [
        "Enabled writing to Modbus TCP 127.0.0.1:502.",
        "Disabled writing.",
    ]


@pytest.mark.parametrize(
    ("changed_to", "form", "cause"),
    [
        (site_text(WRITABLE), {"tested": ""}, "has been tested"),
        (site_text(WRITABLE, f"{MODBUS}\nport = 503"), {}, "changed since this page"),
        (site_text('"S1.dome_temp" = { address = 0 }'), {}, "no command tags"),
    ],
    ids=["unconfirmed", "changed meanwhile", "read only"],
)
def test_enabling_is_refused(client, linked, engineer, changed_to, form, cause):
    client.force_login(engineer)
    save_site(changed_to, "tests")
    assert cause in switch(client, linked, **form).text
    assert not writes_enabled(linked)


def test_the_list_tells_a_dead_link_from_none(client, linked, operator):
    save_site(site_text("").split("[link]")[0].replace('"test"', '"other"'), "tests")
    client.force_login(operator)
    page = client.get("/links/").text
    assert "No collector is reading this link." in page and "No link" in page
    assert "no [link] section" in client.get("/links/other/").text


def test_each_tag_is_shown_and_no_secret(client, transactional_db, operator):
    client.force_login(operator)
    with Plant("mqtt") as plant:
        plant.call(plant.plc.broken.add, "S1.dome_temp")
        battery = save_site(plant.site_text, "tests")
        with collecting():
            wait_for_ticks(battery)
            page = client.get(f"/links/{battery.slug}/live/").text
    text = " ".join(re.sub("<[^>]+>", " ", page).split())
    assert re.search(r"S1.dome_temp stoves/state S1.dome_temp Bad — \d+ s bad not a number", text)
    assert re.search(r"S2.phase stoves/state S2.phase 1 on_gas \d+ s good", text)
    assert keys().password.read_text() not in page
