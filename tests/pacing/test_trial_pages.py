import csv
import io
import json

import pytest
from django.core.management import call_command
from django.utils.html import strip_tags

from dashboard.pacing.trial_forms import TrialForm
from stoveops.pacing.models import Trial
from stoveops.process.errors import InputError
from tests.support.trials import made_up_blocks, store_trial

TRIALS = "/pacing/test/trials/"


def words(response):
    return " ".join(strip_tags(response.text).split())


def report(*options):
    call_command("trial_report", "--battery", "test", *options, stdout=(out := io.StringIO()))
    return out.getvalue()


def as_offered(works):
    return {field.name: field.value() or "" for field in TrialForm(works.desk)}


def test_a_supervisor_starts_follows_and_stops_a_trial(works, client, supervisor):
    client.force_login(supervisor)
    assert "Start the trial" in words(client.get(TRIALS))
    page = words(client.post(f"{TRIALS}start/", as_offered(works), follow=True))
    assert "cannot yet tell whether Optimizer saves gas" in page
    assert "Block 1 of 30" in page
    assert "Not in a mode that counts: S1, S2, S3" in page
    assert "running on this battery" in words(client.post(f"{TRIALS}start/", as_offered(works)))
    page = words(client.post(f"{TRIALS}{Trial.objects.get().pk}/stop/", follow=True))
    assert "A supervisor stopped it." in page


def test_a_wrong_design_or_role_starts_nothing(works, client, supervisor, operator):
    client.force_login(supervisor)
    wrongs = [{"candidate": "rl"}, {"washout": 0}, {"pairs": 2}, {"co": "nan"}, {"co": 90}]
    for wrong in (*wrongs, {"co": 0.24, "h2": 0.025}):
        assert client.post(f"{TRIALS}start/", as_offered(works) | wrong).status_code == 400
    client.force_login(operator)
    assert "Start the trial" not in words(client.get(TRIALS))
    assert client.post(f"{TRIALS}start/", as_offered(works)).status_code == 403
    assert not Trial.objects.exists()


def test_the_page_the_command_and_the_export_agree(
    battery, client, operator, django_assert_max_num_queries
):
    trial = store_trial(battery, made_up_blocks(0, 0.03))
    change = json.loads(report("--json"))["report"]["figures"]["gas_per_heat"]["change"]
    headline = f"Optimizer burns {-change['estimate']:.1f}% less gas than Expert"
    client.force_login(operator)
    with django_assert_max_num_queries(14):
        page = words(client.get(f"{TRIALS}{trial.pk}/"))
    for shown in (page, report()):
        assert headline in shown
        assert "CO₂ per unit of blast heat" in shown

    download = client.get(f"{TRIALS}{trial.pk}/cycles/").getvalue().decode("utf-8-sig")
    assert download == report("--csv")
    gas = {"baseline": 0, "candidate": 0}
    for row in csv.DictReader(io.StringIO(download)):
        gas[row["arm"]] += 0 if row["left_out"] else float(row["gas_per_heat_nm3_gj"])
    assert 100 * (gas["candidate"] / gas["baseline"] - 1) == pytest.approx(-3, abs=1.5)
    assert client.get(f"{TRIALS}{trial.pk}/cycles/?format=xlsx").getvalue().startswith(b"PK")


def test_the_command_names_what_is_missing(battery):
    with pytest.raises(InputError, match="has had no trial"):
        report()
    trial = store_trial(battery, made_up_blocks(0)[:1])
    assert "cannot yet tell" in report()
    with pytest.raises(InputError, match=f"no trial 0. Its trials: {trial.pk}"):
        report("--trial", "0")
