"""What an engineer of one battery can change in admin. test_walk.py covers what they can open."""

import re

import pytest
from django.contrib import admin
from django.contrib.auth.models import User

from casebase.models import DomeCase
from inference.versions import save_version
from stoveops.access.admin_base import ScopedAdmin
from stoveops.access.models import Token
from stoveops.access.tokens import find_token, issue_token
from stoveops.plant.models import Battery
from tests.support.people import OTHER_SITE, logged_in, person
from tests.support.plant import SITE_FILE

CASES = "/admin/casebase/domecase/"
LINK = '[link]\nprotocol = "simulated"\ndesign = "demo"\n'


@pytest.fixture
def local(other):
    """Seeing the other battery must not be enough to change it."""
    return logged_in(person("wu", "engineer:test", "supervisor:other"))


def dome_case(battery, note):
    stove = battery.stoves_by_name["S1"]
    return DomeCase.objects.create(battery=battery, stove=stove, gas_step=1, note=note)


def act(client, url, action, row):
    return client.post(url, {"action": action, "_selected_action": row.pk})


def test_every_admin_class_keeps_to_the_engineers_batteries():
    admin.autodiscover()
    assert admin.site.check(None) == []
    unscoped = [m for m, it in admin.site._registry.items() if not isinstance(it, ScopedAdmin)]
    assert unscoped == [User]


def test_bulk_actions_pass_over_another_batterys_rows(local, battery, other):
    for owner, changed in [(other, False), (battery, True)]:
        case, version = dome_case(owner, ""), save_version(owner, "ranking", {}, "tests")
        secret = issue_token(owner, "feed", "tests")
        act(local, CASES, "make_retired", case)
        act(local, "/admin/inference/modelversion/", "put_in_service", version)
        act(local, "/admin/access/token/", "revoke", find_token(secret))
        case.refresh_from_db()
        version.refresh_from_db()
        assert [case.status == "retired", version.active, not find_token(secret)] == [changed] * 3


def test_an_export_holds_only_the_engineers_cases(local, battery, other):
    dome_case(battery, "ours")
    dome_case(other, "theirs")
    exported = local.post(f"{CASES}export/", {"format": 0, "resource": 0}).content.decode()
    assert "ours" in exported
    assert "theirs" not in exported


@pytest.mark.parametrize(
    ("url", "field"),
    [
        (f"{CASES}add/", "stove"),
        (f"{CASES}import/", "battery"),
        ("/admin/access/token/add/", "battery"),
    ],
)
def test_a_form_refuses_another_battery(local, battery, other, url, field):
    for owner, refused in [(other, True), (battery, False)]:
        chosen = owner.stoves_by_name["S1"] if field == "stove" else owner
        assert ("Select a valid choice" in local.post(url, {field: chosen.pk}).text) == refused


def test_a_local_engineer_changes_limits_but_no_link_and_no_other_battery(local, battery, other):
    def save(target, text):
        return local.post(f"/admin/plant/battery/{target.pk}/change/", {"site_file": text})

    assert "engineer of every battery" in save(battery, SITE_FILE + LINK).text
    assert "slug cannot change" in save(battery, OTHER_SITE).text
    save(other, OTHER_SITE.replace("1350", "1310"))
    save(battery, SITE_FILE.replace("1350", "1330"))
    targets = {it.slug: it.site.limits.dome_target for it in Battery.objects.all()}
    assert targets == {"test": 1330, "other": 1350}


def test_an_engineer_of_every_battery_changes_a_link(battery, engineer):
    url = f"/admin/plant/battery/{battery.pk}/change/"
    logged_in(engineer).post(url, {"site_file": SITE_FILE + LINK})
    assert Battery.objects.get().simulated


def test_a_token_made_in_admin_is_shown_once(local, battery):
    asked = {"battery": battery.pk, "name": "MES", "read_only": "on"}
    answer = local.post("/admin/access/token/add/", asked)
    secret = re.search(r"so_[\w-]{43}", answer.text)[0]
    token = find_token(secret)
    assert (token.battery, token.read_only) == (battery, True)
    assert "no-store" in answer["Cache-Control"]
    assert secret not in str(list(Token.objects.values()))
    assert secret not in local.get(f"/admin/access/token/{token.pk}/change/").text
