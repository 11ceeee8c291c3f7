import pytest
from django.utils import timezone
from msgspec.structs import replace

from casebase.models import BlastCase, Status
from inference.versions import in_service
from stoveops.commissioning import runs
from stoveops.commissioning.models import SILENCE, Run
from stoveops.control.models import StoveControl
from stoveops.plant.sites import save_site
from stoveops.process.advice import say
from tests.support.commissioned import demo_battery, demo_result

URL = "/commissioning/demo/"


@pytest.fixture
def run(db):
    """Its scoreboard found cbr unfit."""
    result = demo_result()
    scoreboard = [
        replace(entry, objection=say("It lost.")) if entry.controller == "cbr" else entry
        for entry in result.report.scoreboard
    ]
    result = replace(result, report=replace(result.report, scoreboard=scoreboard))
    return runs.store(demo_battery(), result, "tests", activate=False)


def choices(run, main, fallback):
    stoves = run.battery.stoves.all()
    return {f"main-{s.pk}": main for s in stoves} | {f"fallback-{s.pk}": fallback for s in stoves}


def test_every_role_reads_but_only_engineers_act(client, supervisor, run):
    client.force_login(supervisor)
    assert f"Commissioning {run.pk}" in client.get("/commissioning/", follow=True).text
    assert "Put in service" not in client.get(f"{URL}{run.pk}/").text
    assert "attachment" in client.get(f"{URL}{run.pk}/download/")["Content-Disposition"]
    for action in ("start", "controllers", f"{run.pk}/activate", f"{run.pk}/cancel"):
        assert client.post(f"{URL}{action}/").status_code == 403


def test_nothing_is_in_service_until_an_engineer_says_so(client, engineer, run):
    assert not in_service(run.battery)
    assert not BlastCase.objects.filter(status=Status.APPROVED).exists()
    client.force_login(engineer)
    client.post(f"{URL}{run.pk}/activate/")
    assert set(in_service(run.battery)) == {"profile", "twin", "heat", "ranking"}
    assert BlastCase.objects.filter(status=Status.APPROVED).count() == run.report.cases.blast > 0


def test_an_unfit_controller_may_be_main_but_not_the_fallback(client, engineer, run):
    runs.put_in_service(run, engineer)
    client.force_login(engineer)
    client.post(f"{URL}controllers/", choices(run, "cbr", "optimizer"))
    refusal = client.post(f"{URL}controllers/", choices(run, "expert", "cbr"), follow=True)
    assert "cbr is not one of the available choices" in refusal.text
    assert set(StoveControl.objects.values_list("main", "fallback")) == {("cbr", "optimizer")}


def test_a_second_start_is_refused_until_the_first_falls_silent(client, engineer):
    first = runs.create_run(demo_battery(), engineer)
    client.force_login(engineer)
    assert "being commissioned already" in client.post(f"{URL}start/", follow=True).text
    Run.objects.update(heard_at=timezone.now() - SILENCE)
    assert "Not responding" in client.get(f"{URL}{first.pk}/").text
    client.post(f"{URL}start/")
    assert [run.status for run in Run.objects.all()] == [Run.Status.QUEUED, Run.Status.FAILED]


def test_models_for_other_stoves_are_not_put_in_service(client, engineer, run):
    save_site(run.battery.site_file.replace('"S3"', '"S4"'), "tests")
    client.force_login(engineer)
    assert "stoves have changed" in client.post(f"{URL}{run.pk}/activate/", follow=True).text
    assert not in_service(run.battery)
