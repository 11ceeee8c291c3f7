import socket
from datetime import timedelta

import ldap
import pytest
from django.contrib.auth.models import User
from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from stoveops.access import directory
from stoveops.access.models import DirectoryAccount
from stoveops.access.people import given_rights
from stoveops.audit.models import AuditEntry
from stoveops.process.errors import InputError
from tests.support.directory import BASE, MANAGER, MANAGER_PASSWORD, slapd_server
from tests.support.people import PASSWORD, person
from tests.support.programs import free_port

SECRET = "kept in the directory"
AWAY = "directory cannot be reached"
PEOPLE = ["li", "wu", "zhao", "leaver", "visitor"]


def uid(name):
    return f"uid={name},{BASE}"


GROUPS = {
    "crew": [uid("li"), uid("wu"), uid("leaver"), f"cn=nights,{BASE}"],
    "nights": [uid("zhao")],
    "Leads": [uid("li")],
}
LDIF = "\n".join(
    [
        f"dn: {BASE}\nobjectClass: domain\ndc: plant\n",
        *(
            f"dn: {uid(name)}\nobjectClass: account\nobjectClass: simpleSecurityObject\n"
            f"userPassword: {SECRET}\nuid: {name}\n"
            for name in PEOPLE
        ),
        *(
            f"dn: cn={name},{BASE}\nobjectClass: groupOfNames\ncn: {name}\n"
            + "".join(f"member: {member}\n" for member in members)
            for name, members in GROUPS.items()
        ),
    ]
)


@pytest.fixture(scope="module")
def slapd(tmp_path_factory):
    with slapd_server(tmp_path_factory.mktemp("slapd"), LDIF) as server:
        yield server


@pytest.fixture(autouse=True)
def configure(slapd, settings, tmp_path, battery):
    def write(url=f"ldap://127.0.0.1:{slapd.port}", ca_file=slapd.keys.server, groups=BASE):
        settings.DIRECTORY_FILE.write_text(f"""
            url = "{url}"
            ca_file = "{ca_file}"
            bind_dn = "{MANAGER}"
            people = "{BASE}"
            groups = "{groups}"
            [roles]
            "cn=crew,{BASE}" = ["operator"]
            "CN=leads, dc=plant, dc=example" = ["supervisor:test", "supervisor:unbuilt"]
        """)

    settings.DIRECTORY_FILE, settings.DIRECTORY_PASSWORD = tmp_path / "ldap.toml", MANAGER_PASSWORD
    backend = "stoveops.access.directory.DirectoryBackend"
    settings.AUTHENTICATION_BACKENDS = [*settings.AUTHENTICATION_BACKENDS, backend]
    write()
    return write


@pytest.fixture
def visit_later(client, django_capture_on_commit_callbacks):
    """The first request has the roles read again, and the second meets the outcome."""

    def visit():
        DirectoryAccount.objects.update(read_at=timezone.now() - timedelta(minutes=11))
        with django_capture_on_commit_callbacks(execute=True):
            client.get("/audit/")
        return client.get("/audit/").status_code

    return visit


def log_in(name, password=SECRET, client=None):
    return (client or Client()).post("/accounts/login/", {"username": name, "password": password})


def gets_in(*login, **options):
    return log_in(*login, **options).status_code == 302


def rights(name):
    return set(map(str, given_rights(User.objects.get(username=name))))


def test_groups_give_roles_even_through_other_groups():
    assert gets_in("Li")
    assert gets_in("zhao")
    assert (rights("li"), rights("zhao")) == ({"operator", "supervisor:test"}, {"operator"})
    assert not User.objects.get(username="li").has_usable_password()
    assert AuditEntry.objects.filter(user="(directory)", action="role").count() == 3


@pytest.mark.parametrize(
    ("name", "password"),
    [("li", "wrong"), ("li", ""), ("visitor", SECRET), ("nobody", SECRET), ("l*", SECRET)],
)
def test_who_is_refused_leaves_no_account(name, password):
    assert not gets_in(name, password)
    assert not User.objects.exists()


def test_wrong_passwords_are_throttled_in_any_letter_case():
    assert [log_in(name, "wrong").status_code for name in ["li", "LI", "Li", "lI", "li"]][-1] == 429
    assert not gets_in("li")


def test_a_namesake_in_the_directory_does_not_open_a_local_account():
    person("wu", "engineer")
    assert not gets_in("wu")
    assert gets_in("wu", PASSWORD)


def test_a_deactivated_account_stays_shut(client):
    log_in("li", client=client)
    User.objects.update(is_active=False)
    assert client.get("/audit/").status_code == 302
    assert not gets_in("li")


def test_the_second_server_is_tried_when_the_first_is_down(configure, slapd):
    for scheme, port in [("ldap", slapd.port), ("ldaps", slapd.tls_port)]:
        configure(url=f"{scheme}://127.0.0.1:{free_port()} {scheme}://127.0.0.1:{port}")
        assert gets_in("li")


def test_no_password_goes_to_a_server_with_another_certificate(configure, slapd):
    for url in (f"ldap://127.0.0.1:{slapd.port}", f"ldaps://127.0.0.1:{slapd.tls_port}"):
        configure(url, ca_file=slapd.keys.client)
        assert AWAY in log_in("li").text


def test_an_outage_takes_no_role_and_counts_as_no_wrong_password(configure, client, visit_later):
    log_in("li", client=client)
    person("local", "operator")
    configure(url=f"ldap://127.0.0.1:{free_port()}")
    assert visit_later() == 200
    assert all(AWAY in log_in("li").text for _ in range(6))
    assert gets_in("local", PASSWORD)
    configure()
    assert gets_in("li")


def test_a_search_that_fails_takes_no_role(configure, client, visit_later):
    log_in("li", client=client)
    configure(groups=f"ou=mistyped,{BASE}")
    assert visit_later() == 200
    assert AWAY in log_in("li").text


@pytest.mark.parametrize("scheme", ["ldap", "ldaps"])
def test_a_silent_server_is_given_up_on(configure, monkeypatch, scheme):
    monkeypatch.setattr(directory, "TIMEOUT_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        configure(url=f"{scheme}://127.0.0.1:{silent.getsockname()[1]}")
        assert AWAY in log_in("li").text


def test_leaving_the_group_ends_a_login_that_is_open(client, slapd, visit_later):
    log_in("leaver", client=client)
    assert visit_later() == 200
    with slapd.managed() as manager:
        manager.modify_s(f"cn=crew,{BASE}", [(ldap.MOD_DELETE, "member", uid("leaver").encode())])
    assert visit_later() == 403


def test_roles_and_passwords_are_not_set_here(admin_client):
    log_in("zhao")
    url = f"/admin/auth/user/{User.objects.get(username='zhao').pk}"
    admin_client.post(f"{url}/change/", {"username": "x", "roles": ["engineer"], "is_active": "on"})
    assert rights("zhao") == {"operator"}
    assert admin_client.get(f"{url}/password/").status_code == 403
    for command in (["set_roles", "zhao", "--none"], ["changepassword", "zhao"]):
        with pytest.raises(InputError, match="directory"):
            call_command(*command)
