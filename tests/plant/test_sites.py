from datetime import UTC, datetime

import pytest
from django.core.management import call_command

from stoveops.audit.models import AuditEntry
from stoveops.plant.ingest import store_samples
from stoveops.plant.models import Battery
from stoveops.plant.readings import load_history
from stoveops.plant.sites import save_site
from stoveops.process.errors import InputError
from tests.support.plant import SITE_FILE, sample


def test_loading_again_changes_nothing_and_a_change_is_audited(battery):
    assert save_site(SITE_FILE, "me").revision == battery.revision
    changed = save_site(SITE_FILE.replace("1350", "1330"), "me")
    assert (changed.pk, changed.revision) == (battery.pk, battery.revision + 1)
    assert "+dome_target = 1330" in AuditEntry.objects.get(user="me").detail["changes"]


def test_a_stove_that_leaves_the_file_keeps_its_history(battery):
    store_samples(battery, [sample(datetime(2026, 3, 14, tzinfo=UTC))])
    assert list(save_site(SITE_FILE.replace('"S1", ', ""), "me").stoves_by_name) == ["S2", "S3"]
    assert len(load_history(save_site(SITE_FILE, "me"))["S1"]) == 1


def test_load_site_takes_a_file_saved_by_notepad(db, tmp_path):
    (tmp_path / "site.toml").write_text(SITE_FILE, encoding="utf-8-sig", newline="\r\n")
    assert "Loaded test" in call_command("load_site", tmp_path / "site.toml")


def test_load_site_checks_the_link_before_it_saves(db, tmp_path):
    (tmp_path / "site.toml").write_text(SITE_FILE + '[link]\nprotocol = "pigeon"')
    with pytest.raises(InputError, match=r"link\.protocol"):
        call_command("load_site", tmp_path / "site.toml")
    assert not Battery.objects.exists()


def test_an_engineer_edits_the_site_file_in_admin(client, engineer, battery):
    client.force_login(engineer)
    url = f"/admin/plant/battery/{battery.pk}/change/"
    for right, wrong, cause in [("1350", "1450", "below dome_max"), ('"test"', '"x"', "slug")]:
        assert cause in client.post(url, {"site_file": SITE_FILE.replace(right, wrong)}).text
    assert client.post(url, {"site_file": SITE_FILE.replace("1350", "1330")}).status_code == 302
    assert Battery.objects.get().site.limits.dome_target == 1330
    assert AuditEntry.objects.first().user == "engineer"
