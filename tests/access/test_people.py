import pytest
from django.contrib.auth.models import User
from django.core.management import call_command

from stoveops.access.people import given_rights
from stoveops.access.roles import Role, batteries_for, roles_of
from stoveops.audit.models import AuditEntry
from stoveops.process.errors import InputError
from tests.support.people import PASSWORD, logged_in, person

USERS = "/admin/auth/user/"
NEW_PASSWORD = "another long password"


def told(user):
    entries = AuditEntry.objects.filter(user=user).order_by("pk")
    return list(entries.values_list("summary", flat=True))


def test_roles_add_up_by_battery(battery, other):
    password = call_command("create_user", "li", "--role=viewer", "--role=supervisor:other")
    li = User.objects.get()
    assert li.check_password(password)
    assert set(batteries_for(li)) == {battery, other}
    assert [roles_of(li, it) for it in (other, battery, None)] == [{Role.SUPERVISOR}, set(), set()]


@pytest.mark.parametrize(
    ("role", "cause"),
    [("boss", "not a role"), ("operator:", "not a role"), ("operator:bf9", "no battery 'bf9'")],
)
def test_a_wrong_role_is_named_and_makes_no_user(battery, role, cause):
    with pytest.raises(InputError, match=cause):
        call_command("create_user", "li", f"--role={role}")
    assert not User.objects.exists()


def test_set_roles_replaces_them_and_tells_each_battery(other):
    li = person("li", "operator", "engineer:test")
    call_command("set_roles", "li", "--role=engineer:test", "--role=viewer:other")
    assert set(map(str, given_rights(li))) == {"engineer:test", "viewer:other"}
    entries = AuditEntry.objects.filter(user="(command line)")
    assert {it.battery: it.detail["after"] for it in entries} == {"": [], "other": ["viewer"]}
    call_command("set_roles", "li", "--none")
    assert logged_in(li).get("/").status_code == 403


def test_djangos_own_user_commands_are_audited(db, monkeypatch):
    monkeypatch.setattr("getpass.getpass", lambda prompt: NEW_PASSWORD)
    call_command("createsuperuser", "--no-input", username="root", email="")
    call_command("changepassword", "root")
    assert User.objects.get().check_password(NEW_PASSWORD)
    assert told("(command line)") == [
        "Created the superuser root.",
        "Changed the password of root.",
    ]


def test_each_change_that_a_superuser_makes_to_a_user_is_audited(admin_client, battery):
    passwords = {"password1": PASSWORD, "password2": PASSWORD, "usable_password": "true"}
    admin_client.post(f"{USERS}add/", {"username": "li", **passwords})
    li = User.objects.get(username="li")
    admin_client.post(f"{USERS}{li.pk}/change/", {"username": "li", "roles": ["operator:test"]})
    assert "operator:test" in admin_client.get(USERS).text
    admin_client.post(f"{USERS}{li.pk}/password/", passwords | {"password2": "mistyped"})
    admin_client.post(f"{USERS}{li.pk}/password/", passwords)
    admin_client.post(USERS, {"action": "delete_selected", "_selected_action": li.pk, "post": "1"})
    assert told("admin") == [
        "Created the user li.",
        "Changed is_active of the user li.",
        "Set the roles of li on this battery to operator.",
        "Changed the password of li.",
        "Deleted the user li.",
    ]


def test_changing_a_password_ends_the_other_logins(battery):
    li = person("li", "viewer")
    here, elsewhere = logged_in(li), logged_in(li)
    new = dict.fromkeys(["new_password1", "new_password2"], NEW_PASSWORD)
    here.post("/accounts/password/", {"old_password": PASSWORD, **new})
    assert [it.get("/audit/").status_code for it in (here, elsewhere)] == [200, 302]
    assert told("li") == ["Changed the password of li."]
