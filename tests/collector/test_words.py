"""A link's faults reach the pages as phrases, and programs as English."""

from django.urls import reverse

from stoveops.collector.lease import Leases
from stoveops.collector.ledger import Ledger
from stoveops.collector.writing import enable_writing
from stoveops.control.commands import write_blocker
from stoveops.control.models import LinkStatus
from stoveops.links.watch import FROZEN
from stoveops.plant.sites import save_site
from stoveops.process.advice import say
from tests.collector.rig import panel_of
from tests.links.sites import WRITABLE, site_text


def test_a_fault_is_translated_for_a_page_and_not_for_the_socket(engineer, client, monkeypatch):
    battery, leases = save_site(site_text(WRITABLE), "tests"), Leases(6)
    leases.renew()
    enable_writing(battery, engineer)
    down = say("The link to {plc} is down: {why}.", plc="{plc}", why=say("cannot connect"))
    Ledger(battery, leases.holder).report(down, {"S1": FROZEN})
    monkeypatch.setattr("stoveops.speech.gettext", lambda text: f"[{text}]")

    client.force_login(engineer)
    page = client.get(reverse("links:tags", args=[battery.slug])).text
    assert "[The link to {plc} is down: [cannot connect].]" in page
    link = panel_of(battery)["link"]
    assert link["problem"] == "The link to {plc} is down: cannot connect."
    assert link["blocked"] == {"S1": str(FROZEN)}


def test_plain_text_from_the_last_release_still_blocks_a_write(battery):
    LinkStatus.objects.create(battery=battery, writes_enabled=True, blocked={"S1": "Old {words}."})
    assert write_blocker(battery.stoves_by_name["S1"]) == "Old {words}."
