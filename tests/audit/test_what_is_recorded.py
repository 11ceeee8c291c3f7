"""Set-up changes, by each way of making them. Decisions and modes are with the tick's tests."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from casebase.admin.confirming import SEEN
from casebase.admin.forms import DOME
from casebase.loading import version_of
from casebase.models import CaseSettings, DomeCase, Publication
from inference.versions import save_version
from stoveops.audit.differences import MOST_TOLD, differences
from stoveops.audit.models import AuditEntry
from stoveops.collector.writing import link_digest
from tests.support.people import logged_in
from tests.support.plant import SITE_FILE

CASES = "/admin/casebase/domecase/"
LINK = '[link]\nprotocol = "simulated"\ndesign = "demo"\n'


@pytest.fixture
def news(battery):
    """Gives the battery's entries since it was last asked."""
    known = [AuditEntry.objects.first().pk]

    def ask():
        entries = list(battery_entries.filter(pk__gt=known[-1]).order_by("pk"))
        known.extend(entry.pk for entry in entries)
        return [f"{entry.user}: {entry.summary}" for entry in entries]

    battery_entries = AuditEntry.objects.filter(battery=battery.slug)
    return ask


def test_limits_and_links_from_a_file_or_from_admin(news, battery, engineer, tmp_path):
    (tmp_path / "site.toml").write_text(SITE_FILE.replace("1400", "1390") + LINK)
    call_command("load_site", tmp_path / "site.toml")
    assert news() == [
        "(command line): Changed the site file. Changed limits.dome_max from 1400 to 1390. "
        "Set link.protocol to simulated. Set link.design to demo."
    ]
    client = logged_in(engineer)
    client.post(
        "/links/test/writing/", {"writing": "on", "tested": "on", "digest": digest(battery)}
    )
    client.post(f"/admin/plant/battery/{battery.pk}/change/", {"site_file": SITE_FILE})
    enabled, changed, disabled = news()
    assert enabled.startswith("engineer: Enabled writing")
    assert changed.startswith("engineer: Changed the site file. Changed limits.dome_max from 1390")
    assert "Removed link.protocol, which was simulated." in changed
    assert disabled.startswith("(system): Disabled writing")


def digest(battery):
    battery.refresh_from_db()
    return link_digest(battery.site)


def test_a_long_list_of_differences_is_cut_short():
    told = differences({}, {"tags": dict.fromkeys(map(str, range(MOST_TOLD + 3)), 1)})
    assert list(map(str, told[MOST_TOLD:])) == ["Other settings changed too: 3."]


def test_models_that_are_stored_activated_and_rolled_back(news, battery, engineer):
    old, new = (save_version(battery, "ranking", {}, "trainer") for _ in range(2))
    assert news() == [f"trainer: Stored {it}, not yet in service." for it in (old, new)]
    client = logged_in(engineer)
    for action, version in [("put_in_service", old), ("put_in_service", new), ("roll_back", new)]:
        asked = {"action": action, "_selected_action": version.pk}
        client.post("/admin/inference/modelversion/", asked)
    assert news() == [f"engineer: Activated {it}." for it in (old, new, old)]


def test_every_way_of_changing_the_case_base(news, battery, engineer):
    client = logged_in(engineer)

    def publish(url, **posted):
        client.post(url, {SEEN: version_of(battery), **posted})
        (told,) = news()
        return told.removeprefix("engineer: ")

    case = {it.name: sum(it.bounds) / 2 for it in DOME.attributes} | {"gas_step": 1, "effect": 1}
    case |= {"status": "candidate", "stove": battery.stoves_by_name["S1"].pk}
    assert publish(f"{CASES}add/", **case) == "Added a dome case for S1"
    pk = DomeCase.objects.get().pk
    assert publish(f"{CASES}{pk}/change/", **case, note="new") == f"Edited dome case {pk}"

    table = ",".join(case) + "\n" + ",".join(map(str, (case | {"stove": "S2"}).values()))
    file = SimpleUploadedFile("more.csv", table.encode())
    assert publish(f"{CASES}import/", battery=battery.pk, file=file) == "Imported more.csv"

    both = list(DomeCase.objects.values_list("pk", flat=True))
    assert publish(CASES, action="make_approved", _selected_action=both) == "Approved 2 dome cases"
    last = Publication.objects.first().pk
    undone = publish(f"/admin/casebase/publication/{last}/change/", undo="1")
    assert undone == f"Undid version {last}"

    url = f"/admin/casebase/casesettings/{CaseSettings.objects.get().pk}/change/"
    weights = client.get(url).context["adminform"].form.initial | {"dome_deviation": 7}
    assert publish(url, **weights) == "Changed dome_deviation"
