import pytest
from django.contrib import admin
from django.urls import reverse

from stoveops.audit.log import record
from stoveops.audit.models import AppendOnlyError, AuditEntry


def test_a_stranger_is_sent_to_the_login(client, db):
    assert client.get("/admin/", follow=True).request["PATH_INFO"] == "/accounts/login/"


@pytest.mark.parametrize("role", ["operator", "supervisor"])
def test_other_roles_are_refused(client, db, request, role):
    client.force_login(request.getfixturevalue(role))
    assert client.get("/admin/plant/battery/", follow=True).status_code == 403


def test_an_engineer_opens_every_list_but_cannot_grant_roles(client, engineer, battery):
    client.force_login(engineer)
    for model in admin.site._registry:
        meta = model._meta
        response = client.get(reverse(f"admin:{meta.app_label}_{meta.model_name}_changelist"))
        assert response.status_code == (403 if meta.app_label == "auth" else 200), model


def test_nobody_edits_the_audit_log(admin_client):
    entry = record("someone", "mode", "Left auto.")
    for verb in ("change", "delete"):
        url = f"/admin/audit/auditentry/{entry.pk}/{verb}/"
        assert admin_client.post(url, {"post": "yes"}).status_code == 403
    entries = AuditEntry.objects.all()
    for tamper in (entry.save, entry.delete, entries.delete, lambda: entries.update(user="x")):
        with pytest.raises(AppendOnlyError):
            tamper()
