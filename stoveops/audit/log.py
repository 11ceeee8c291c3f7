"""The one way to write to the audit log."""

from typing import Any

import msgspec

from stoveops.audit.models import AuditEntry
from stoveops.process.advice import Phrase
from stoveops.speech import retold, spoken_sentences

SYSTEM = "(system)"  # brackets cannot be part of a user name
COMMAND_LINE = "(command line)"
DIRECTORY = "(directory)"


def record(
    user: object,
    action: str,
    summary: Phrase | list[Phrase] | str,
    *,
    battery: str = "",
    stove: str = "",
    **detail: Any,
) -> AuditEntry:
    """Call inside the transaction that makes the change, so that both happen or neither does.

    Give `before` and `after` for a changed value.
    """
    sentences = summary if isinstance(summary, list) else [summary]
    return AuditEntry.objects.create(
        user=str(user),
        action=action,
        battery=battery,
        stove=stove,
        summary=" ".join(map(str, sentences)),
        phrases=None if isinstance(summary, str) else msgspec.to_builtins(sentences, enc_hook=str),
        detail=msgspec.to_builtins(detail),
    )


def spoken_summary(entry: AuditEntry) -> str:
    """In the reader's language."""
    if entry.phrases is None:
        return retold(entry.summary)
    return spoken_sentences(entry.phrases)
