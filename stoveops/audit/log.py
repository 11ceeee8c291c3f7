"""The one way to write to the audit log."""

from typing import Any

import msgspec

from stoveops.audit.models import AuditEntry

SYSTEM = "(system)"  # brackets cannot be part of a user name
COMMAND_LINE = "(command line)"


def record(
    user: object, action: str, summary: str, *, battery: str = "", stove: str = "", **detail: Any
) -> AuditEntry:
    """Call inside the transaction that makes the change, so that both happen or neither does."""
    return AuditEntry.objects.create(
        user=str(user),
        action=action,
        battery=battery,
        stove=stove,
        summary=summary,
        detail=msgspec.to_builtins(detail),
    )
