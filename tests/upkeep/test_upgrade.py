"""One test, since making the old tables and migrating them takes seconds."""

from datetime import timedelta

import msgspec
import pytest
from django.conf import global_settings
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection
from django.utils import timezone
from msgspec.structs import replace

from casebase.models import Forecast
from stoveops.audit.models import AuditEntry
from stoveops.control.desk import Desk
from stoveops.control.equipment import equipment_of
from stoveops.control.intake import receive
from stoveops.control.loop.state import decode
from stoveops.plant.models import Battery
from stoveops.plant.readings import load_samples
from stoveops.upkeep.backup import archive, restoring, schema
from tests.support.api import Api
from tests.upkeep import released

PAGES = ["/batteries/demo/stoves/S2/", "/audit/", "/alarms/", "/history/demo/imports/1/"]
PAGES += ["/commissioning/demo/1/", "/links/demo/", "/admin/casebase/blastcase/", "/health/"]


@pytest.mark.django_db(transaction=True)
def test_the_first_releases_database_migrates_and_opens_whole(client, monkeypatch, settings):
    settings.PASSWORD_HASHERS = global_settings.PASSWORD_HASHERS
    with archive.reading(released.FILE) as (file, manifest), schema.rebuilding():
        migrations = schema.Migrations()
        restoring.clear(migrations, replace=True)
        restoring.load(file, manifest, migrations)
    assert schema.Migrations().applied < migrations.known
    call_command("init", verbosity=0)

    tables = migrations.tables_after(migrations.known)
    for name, table in manifest.tables.items():
        assert tables[name]._base_manager.count() >= table.rows, name
    battery = Battery.objects.get()
    monkeypatch.setattr(timezone, "now", lambda now=battery.fresh_until: now - timedelta(seconds=3))
    check_the_loop(battery)
    check_the_people(client)
    check_the_api(Api(client, "demo", released.TOKEN))
    check_that_it_carries_on(battery)


def check_the_loop(battery):
    desk, setup = Desk.load(battery.pk), equipment_of(battery).setup
    assert set(setup.controllers) == {"expert", "rl", "cbr", "optimizer"}
    _, time, _, memories = msgspec.msgpack.decode(desk.loop.state)
    state = decode(setup, bytes(desk.loop.state))
    assert (state.time, set(state.stoves)) == (time, {"S1", "S2", "S3"})
    # PostgreSQL reorders the profile's keys, so what was learned beside SQLite's is begun afresh.
    kept = set(memories) if connection.vendor == "sqlite" else {"sensors"}
    assert set(state.memories) >= kept >= {"sensors"}
    assert set(desk.findings) == {"S1", "S2", "S3"}
    assert desk.controls["S1"].note == "Left auto. The link dropped."
    assert (desk.controls["S2"].mode, desk.controls["S2"].envelope["gas"]) == ("auto", [25, 90])


def check_the_people(client):
    fields = ("id", "time", "user", "action", "summary")
    before = released.rows_in(released.FILE, "audit_auditentry")
    kept = set(AuditEntry.objects.values_list(*fields))
    assert kept >= {tuple(entry[field] for field in fields) for entry in before}
    client.post("/accounts/login/", {"username": "visitor", "password": released.PASSWORD})
    assert client.get("/batteries/demo/").status_code == 200
    client.force_login(User.objects.get(username="engineer"))
    for path in PAGES:
        assert client.get(path).status_code == 200, path
    assert "The link dropped." in client.get("/audit/", {"q": "dropped"}).text


def check_the_api(api):
    assert len(api.all("readings")) == len(released.rows_in(released.FILE, "plant_reading"))
    (decision,) = api.all("decisions", start="2027-01-01")
    assert (decision["kind"], decision["user"]) == ("approve", "supervisor")
    assert api.all("recommendations", status="approved")[0]["id"] == decision["recommendation"]
    forecasts = api.all("forecasts", limit=4)
    assert len(forecasts) == 9
    assert forecasts[-1]["blast_temp"] == Forecast.objects.first().prediction["blast"] != []
    assert [alarm["reason"] for alarm in api.all("alarms", stove="S3")] == ["Actuator under repair"]


def check_that_it_carries_on(battery):
    (last,) = load_samples(battery, battery.latest_ms, battery.latest_ms)
    before = Desk.load(battery.pk).findings
    receive(battery, [replace(last, time=last.time + timedelta(seconds=3))])
    for name, finding in Desk.load(battery.pk).findings.items():
        assert finding.time_ms == before[name].time_ms + 3000
        assert finding.outcome.controller == before[name].outcome.controller
