"""The database itself refuses to change or delete an entry, and keeps an index of their text.

SQLite drops a table's triggers when Django rebuilds it. A later migration that does so must make
them again, and a test fails until it has.
"""

from contextlib import suppress
from typing import Any

from django.db import DatabaseError, migrations, models, transaction

REFUSAL = "'Audit entries cannot be changed or deleted.'"
GUARDS = {
    "sqlite": [
        f"CREATE TRIGGER audit_no_{verb} BEFORE {verb} ON audit_auditentry"
        f" BEGIN SELECT RAISE(ABORT, {REFUSAL}); END"
        for verb in ("update", "delete")
    ],
    "postgresql": [
        "CREATE FUNCTION audit_refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN"
        " IF EXISTS (SELECT FROM audit_auditentry) THEN"
        f" RAISE integrity_constraint_violation USING MESSAGE = {REFUSAL};"
        " END IF; RETURN NULL; END $$",
        "CREATE TRIGGER audit_append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON audit_auditentry"
        " FOR EACH STATEMENT EXECUTE FUNCTION audit_refuse()",
    ],
}
TEXT_INDEXES = {
    "sqlite": [
        "DROP TABLE IF EXISTS audit_search",  # `restore` leaves that of the site that it replaces
        "CREATE VIRTUAL TABLE audit_search USING fts5(text, content='', tokenize='trigram')",
        "INSERT INTO audit_search (rowid, text)"
        " SELECT id, user || ' ' || action || ' ' || summary FROM audit_auditentry",
        "CREATE TRIGGER audit_index AFTER INSERT ON audit_auditentry BEGIN"
        " INSERT INTO audit_search (rowid, text)"
        " VALUES (new.id, new.user || ' ' || new.action || ' ' || new.summary); END",
    ],
    "postgresql": [
        "CREATE EXTENSION IF NOT EXISTS pg_trgm",
        'CREATE INDEX audit_search ON audit_auditentry USING gin (UPPER("user") gin_trgm_ops,'
        " UPPER(action) gin_trgm_ops, UPPER(summary) gin_trgm_ops)",
    ],
}


def guard(apps: Any, schema_editor: Any) -> None:
    for statement in GUARDS[schema_editor.connection.vendor]:
        schema_editor.execute(statement)


def index_text(apps: Any, schema_editor: Any) -> None:
    """An old SQLite, or a PostgreSQL without its contrib modules, searches without the index."""
    with suppress(DatabaseError), transaction.atomic():
        for statement in TEXT_INDEXES[schema_editor.connection.vendor]:
            schema_editor.execute(statement)


class Migration(migrations.Migration):
    dependencies = [("audit", "0002_phrases")]
    operations = [
        migrations.AddIndex(
            "auditentry", models.Index(fields=["battery", "id"], name="audit_by_battery")
        ),
        migrations.RunPython(guard),
        migrations.RunPython(index_text),
    ]
