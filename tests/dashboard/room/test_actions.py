import pytest
from django.test import Client

from stoveops.audit.models import AuditEntry
from stoveops.control.models import Command, Decision
from stoveops.plant.sites import save_site
from tests.support.shift import site_named

ENVELOPE = {"gas_low": 40, "gas_high": 70, "air_low": 30, "air_high": 90, "minutes": 30}


@pytest.fixture
def standing(room, supervisor):
    room.client.force_login(supervisor)
    return room.recommend()


def answer(room, standing, verb, **form):
    response = room.client.post(f"/batteries/test/recommendations/{standing.pk}/{verb}/", form)
    return response.status_code, response.text


def change(room, what, **form):
    response = room.client.post(f"/batteries/test/stoves/{room.control.pk}/{what}/", form)
    return response.status_code, response.text


def test_an_approval_sends_a_step_once(room, standing):
    room.link(writes_enabled=True)
    assert answer(room, standing, "approve") == (200, "S1: accepted. The move is being sent.")
    status, text = answer(room, standing, "approve")
    assert (status, "no longer stands" in text) == (409, True)
    assert Command.objects.get().gas_valve < 55
    assert "Moving" in room.text()


def test_an_approval_of_stale_advice_is_refused(room, standing):
    room.wait(9)
    status, text = answer(room, standing, "approve")
    assert (status, "stale" in text) == (409, True)
    assert not Decision.objects.exists()


def test_an_override_is_audited_with_its_reason_as_text(room, standing):
    assert answer(room, standing, "override", gas=54, reason="<i>Smoke</i>")[0] == 200
    assert Decision.objects.get().gas_valve == 54
    for path in ("/", "/batteries/test/stoves/S1/", "/audit/"):
        assert "&lt;i&gt;Smoke&lt;/i&gt;" in room.html(path)
        assert "<i>" not in room.html(path)


@pytest.mark.parametrize(
    ("form", "status", "words"),
    [
        ({"gas": 54, "reason": "  "}, 400, "Reason: This field is required."),
        ({"reason": "why"}, 400, "needs a valve position"),
        ({"gas": "nan", "reason": "why"}, 400, "Gas valve, %: Enter a number."),
        ({"gas": 101, "reason": "why"}, 400, "less than or equal to 100"),
        ({"gas": 10, "reason": "why"}, 409, "20"),
    ],
)
def test_a_bad_override_is_refused_in_words_and_the_advice_stands(
    room, standing, form, status, words
):
    got, text = answer(room, standing, "override", **form)
    assert (got, words in text) == (status, True), text
    assert room.control.recommendation == standing


def test_a_rejection_moves_nothing(room, standing):
    room.link(writes_enabled=True)
    assert answer(room, standing, "reject")[0] == 200
    assert not Command.objects.exists()
    assert "Recommended" not in room.text("/batteries/test/stoves/S1/")


def test_modes(room, standing):
    assert change(room, "mode", mode="shadow") == (200, "S1: the mode is now Shadow.")
    assert "Shadow: advice is only recorded" in room.text()
    assert change(room, "mode", mode="auto")[0] == change(room, "mode", mode="fast")[0] == 400
    assert room.control.mode == "shadow"


def test_auto_needs_writing_and_an_envelope_and_an_operator_leaves_it(room, standing, operator):
    assert change(room, "auto", **ENVELOPE) == (409, "Writing is off for this link.")
    room.link(writes_enabled=True)
    assert change(room, "auto", **ENVELOPE | {"gas_low": 80})[0] == 400
    assert change(room, "auto", **ENVELOPE)[0] == 200
    room.client.force_login(operator)
    assert "30 min left Gas valve within 40 to 70 %" in room.text()
    room.wait(60)
    assert "Leave auto" in room.text()
    assert change(room, "leave-auto")[0] == 200
    assert room.control.mode == "advisory"
    assert AuditEntry.objects.first().user == "operator"


@pytest.mark.parametrize("role", ["operator", "engineer"])
def test_only_a_supervisor_decides(room, standing, role, request):
    room.link(writes_enabled=True)
    room.client.force_login(request.getfixturevalue(role))
    refusals = {
        answer(room, standing, "approve"),
        answer(room, standing, "override", gas=54, reason="why"),
        answer(room, standing, "reject"),
        change(room, "mode", mode="off"),
        change(room, "auto", **ENVELOPE),
    }
    assert refusals == {(403, "This needs the supervisor role.")}
    assert (room.control.mode, room.control.recommendation) == ("advisory", standing)


def test_an_action_needs_a_post_from_our_page_and_a_login(room, standing, supervisor):
    address = f"/batteries/test/recommendations/{standing.pk}/approve/"
    strict = Client(enforce_csrf_checks=True)
    strict.force_login(supervisor)
    assert strict.post(address).status_code == 403
    assert room.client.get(address).status_code == 405
    assert Client().post(address).status_code == 302
    assert room.client.post(address.replace(str(standing.pk), str(10**30))).status_code == 404
    save_site(site_named("other"), "tests")
    assert room.client.post(address.replace("/test/", "/other/")).status_code == 404
    assert not Decision.objects.exists()
