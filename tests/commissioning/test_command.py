import pytest
from django.core.management import call_command

from casebase.models import BlastCase, Status
from stoveops.commissioning import runs
from stoveops.commissioning.models import Run
from stoveops.commissioning.work import carry_out
from stoveops.control.equipment import equipment_of
from stoveops.plant.models import Battery
from stoveops.process.errors import InputError
from tests.support.commissioned import demo_battery

pytestmark = pytest.mark.django_db


def test_it_learns_reports_and_puts_every_controller_in_service(tmp_path, capsys):
    demo_battery(hours=10)
    report = tmp_path / "report.html"
    options = {"activate": True, "steps": 200, "hours": 0.5, "report": report}
    call_command("commission", battery="demo", **options)
    out, err = capsys.readouterr()
    assert "Simulated" in out
    assert "never move" in out
    assert "Training the policy" in err
    assert "SIMULATED ON A TWIN" in report.read_text()
    assert "Stored heat of S" in out and 'id="stored-heat"' in report.read_text()
    setup = equipment_of(Battery.objects.get()).setup
    assert set(setup.controllers) == {"expert", "optimizer", "rl", "cbr"}
    assert setup.pacer
    assert list(setup.fallbacks) == Run.objects.get().report.ranking
    assert set(BlastCase.objects.values_list("status", flat=True)) == {Status.APPROVED}


def test_days_without_history_fail_and_store_no_model():
    battery = demo_battery(hours=1)
    with pytest.raises(InputError, match="no history"):
        call_command("commission", "--battery=demo", "--activate", "--since=2026-01-02")
    run = Run.objects.get()
    assert (run.status, "no history" in run.problem) == (Run.Status.FAILED, True)
    assert not battery.model_versions.exists()


def test_a_cancelled_run_stops_and_stores_nothing(engineer):
    battery = demo_battery(hours=7)
    run = runs.create_run(battery, engineer, policy=False)
    with pytest.raises(InputError, match="cancelled"):
        carry_out(run, lambda stage, share: share and runs.cancel(run, engineer))
    assert Run.objects.get().status == Run.Status.CANCELLED
    assert not battery.model_versions.exists()
