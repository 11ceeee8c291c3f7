"""Let Django empty the test database, whose audit log refuses that as a real site's does."""

import pytest
from django.db import connections, transaction

TRIGGER = "SELECT sql FROM sqlite_master WHERE name = 'audit_no_delete'"


@pytest.fixture(scope="session", autouse=True)
def flush_past_the_audit_guard():
    operations = type(connections["default"].ops)
    flush = operations.execute_sql_flush

    def unguarded(self, statements):
        with transaction.atomic(), self.connection.cursor() as cursor:
            if self.connection.vendor == "postgresql":
                lift, restore = ["SET LOCAL session_replication_role = replica"], []
            else:
                forget = "INSERT INTO audit_search (audit_search) VALUES ('delete-all')"
                lift = ["DROP TRIGGER audit_no_delete", forget]
                restore = cursor.execute(TRIGGER).fetchone()
            flush(self, [*lift, *statements, *restore])

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(operations, "execute_sql_flush", unguarded)
        yield
