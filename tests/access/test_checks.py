import pytest
from django.core.checks import run_checks

from stoveops.access import checks
from tests.support.installation import Installation

DIRECTORY = """
url = "ldaps://ldap.plant.example"
people = "ou=people,dc=plant,dc=example"
groups = "ou=groups,dc=plant,dc=example"
[roles]
"cn=crew,ou=groups,dc=plant,dc=example" = ["operator:bf2"]
"""


def problems():
    found = run_checks(tags=["security"])
    return {it.id.removeprefix("stoveops."): it for it in found if it.id.startswith("stoveops.")}


@pytest.fixture
def directory_file(settings, tmp_path):
    settings.DIRECTORY_FILE = tmp_path / "ldap.toml"
    settings.DIRECTORY_FILE.write_text(DIRECTORY, encoding="utf-8-sig", newline="\r\n")
    return settings.DIRECTORY_FILE


def test_the_defaults_and_a_careful_site_pass(settings, directory_file):
    assert not problems()
    settings.ALLOWED_HOSTS = ["Stoves.plant.example", ".plant.example", "10.0.0.5", "[fd00::5]"]
    settings.BEHIND_TLS, settings.TRUSTED_PROXIES = True, ["10.0.0.7", "172.18.0.0/16"]
    settings.REDIS_URL = "redis://:secret@redis:6379/0"
    assert not problems()


@pytest.mark.parametrize(
    ("setting", "value", "code", "hint"),
    [
        ("DEBUG", True, "E001", "turn DEBUG off"),
        ("SECRET_KEY", "changeme", "E002", "stoveops init"),
        ("SECRET_KEY", "ab" * 30, "E002", "stoveops init"),
        ("ALLOWED_HOSTS", ["*"], "E004", "STOVEOPS_HOSTS="),
        ("ALLOWED_HOSTS", ["https://stoves.example"], "E004", "scheme"),
        ("ALLOWED_HOSTS", ["stoves.example:8000"], "E004", "port"),
        ("ALLOWED_HOSTS", ["stoves.example"], "W001", "STOVEOPS_TLS=1"),
        ("TRUSTED_PROXIES", ["*"], "E005", "only your proxies"),
        ("TRUSTED_PROXIES", ["0.0.0.0/0"], "E005", "only your proxies"),
        ("REDIS_URL", "redis://redis:6379/0", "W002", "requirepass"),
        ("DIRECTORY_FILE", "no such file.toml", "E007", "STOVEOPS_LDAP"),
    ],
)
def test_an_unsafe_setting_is_named_with_a_hint(settings, setting, value, code, hint):
    setattr(settings, setting, value)
    assert hint in problems()[code].hint


def test_a_key_that_anyone_may_read(settings, tmp_path):
    settings.STOVEOPS_HOME = tmp_path
    (tmp_path / "secret_key").touch(mode=0o600)
    assert not problems()
    (tmp_path / "secret_key").chmod(0o644)
    assert "chmod 600" in problems()["E003"].hint


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        ("ldaps://", "https://", "must start with"),
        ("people =", "peeple =", "peeple"),
        ("operator:", "boss:", "not a role"),
        ('["operator:bf2"]', "[]", "gives no group a role"),
        ("[roles]", 'bind_dn = "cn=reader"\n[roles]', "STOVEOPS_LDAP_PASSWORD"),
        ("[roles]", 'ca_file = "gone.pem"\n[roles]', "gone.pem"),
        ("cn=crew,ou=groups,dc=plant,dc=example", "crew", "'crew' is not a DN"),
        ("ou=people,", "people,", "is not a DN"),
    ],
)
def test_a_mistake_in_the_directory_file_is_named(directory_file, right, wrong, cause):
    directory_file.write_text(DIRECTORY.replace(right, wrong))
    assert cause in problems()["E007"].msg


def test_a_directory_without_the_extra(directory_file, monkeypatch):
    monkeypatch.setattr(checks, "find_spec", lambda name: None)
    assert "stoveops[ldap]" in problems()["E006"].hint


def test_postgresql_without_fsync_is_warned_of(db):
    from django.db import connection

    found = [it.id for it in checks.durability(databases=["default"])]
    assert found == ["stoveops.W003"] * (connection.vendor == "postgresql")  # tests turn it off


@pytest.mark.timeout(60)
def test_the_server_does_not_start_with_an_unsafe_setting(tmp_path):
    site = Installation(tmp_path, STOVEOPS_SECRET_KEY="changeme")
    result = site.attempt("serve", "--port", 0)
    assert result.returncode == 1
    assert "HINT: Unset STOVEOPS_SECRET_KEY" in result.stderr
    assert "Traceback" not in result.stderr
