import pytest
from django.core.management.color import no_style
from django.db import IntegrityError, connection, transaction

from stoveops.audit.log import record
from stoveops.audit.models import AppendOnlyError, AuditEntry


@pytest.fixture
def entry(db):
    yield record("someone", "mode", "Left auto.")
    assert list(AuditEntry.objects.values_list("user", "summary")) == [("someone", "Left auto.")]


def test_admin_refuses_even_a_superuser(entry, admin_client):
    for verb in ("change", "delete"):
        url = f"/admin/audit/auditentry/{entry.pk}/{verb}/"
        assert admin_client.post(url, {"post": "yes"}).status_code == 403
    asked = {"action": "delete_selected", "_selected_action": entry.pk, "post": "yes"}
    admin_client.post("/admin/audit/auditentry/", asked)


def test_the_model_refuses(entry):
    entries = AuditEntry.objects.all()
    for tamper in (entry.save, entry.delete, entries.delete, lambda: entries.update(user="x")):
        with pytest.raises(AppendOnlyError):
            tamper()


def test_the_database_refuses_whatever_gets_past_the_model(entry):
    flush = connection.ops.sql_flush(no_style(), ["audit_auditentry"])  # as `stoveops flush` does
    for statement in [
        "UPDATE audit_auditentry SET summary = ''",
        "DELETE FROM audit_auditentry",
        *flush,
    ]:
        with pytest.raises(IntegrityError, match="cannot be changed"), transaction.atomic():
            connection.cursor().execute(statement)
