import pytest

from inference.versions import in_service
from stoveops.audit.models import AuditEntry
from stoveops.commissioning.runs import store
from stoveops.control.equipment import equipment_of
from stoveops.plant.models import Battery
from tests.support.commissioned import demo_battery, demo_result

URL = "/admin/inference/modelversion/"


@pytest.fixture
def profiles(db):
    battery = demo_battery()
    runs = [store(battery, demo_result(), "tests", activate=False) for _ in range(3)]
    return [run.versions.get(kind="profile") for run in runs]


def act(client, action, *versions):
    selected = [version.pk for version in versions]
    return client.post(URL, {"action": action, "_selected_action": selected}, follow=True)


def profile_at_work():
    return equipment_of(Battery.objects.get()).versions.get("profile")


def test_the_tick_follows_activation_and_rollback_without_a_restart(client, engineer, profiles):
    client.force_login(engineer)
    first, _, third = profiles
    assert profile_at_work() is None
    for version in (first, third):
        act(client, "put_in_service", version)
        assert profile_at_work() == version.pk
    act(client, "roll_back", third)
    assert profile_at_work() == first.pk  # the second was never in service
    assert "No older version" in act(client, "roll_back", first).text
    assert AuditEntry.objects.filter(action="model", user="engineer").count() == 3
    assert "usual_ratio" in client.get(f"{URL}{first.pk}/change/").text


def test_two_of_a_kind_are_refused(client, engineer, profiles):
    client.force_login(engineer)
    assert "Select one version" in act(client, "put_in_service", *profiles).text
    assert not in_service(Battery.objects.get())


def test_only_engineers_activate(client, supervisor, profiles):
    client.force_login(supervisor)
    act(client, "put_in_service", profiles[0])
    assert profile_at_work() is None
