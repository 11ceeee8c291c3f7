"""Log lines: JSON for a log collector, text for a person, and no secret in either."""

import json
import logging
import os
import re
import sys
from datetime import UTC, datetime

HIDDEN = "[hidden]"
SECRET_VARIABLE = re.compile("PASS|SECRET|TOKEN|WEBHOOK")
SHORTEST_SECRET = 6  # hiding a shorter one would blank out ordinary words and numbers

# What stands before a secret. Libraries quote URLs and headers in their errors.
_SECRETS = re.compile(
    r"""(?P<before>
        ://[^\s:/@]*:(?=\S*@)
      | \bBearer\ (?=[\w.~+/-]{16})
      | \bso_(?=[\w-]{40})
      | (?:password|secret|token)=
    )(?:(?<=:)\S*(?=@)|[^\s&'",;]+)""",
    re.VERBOSE | re.IGNORECASE,
)


class TextFormatter(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")

    def format(self, record: logging.LogRecord) -> str:
        return without_secrets(super().format(record))


class JsonFormatter(logging.Formatter):
    """One line a record, whatever its message holds."""

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC)
        line: dict[str, object] = {
            "time": time.isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "command": "".join(sys.argv[1:2]),
            "pid": record.process,
            "message": without_secrets(record.getMessage()),
        }
        if request := getattr(record, "request", None):  # Django adds it to a failed one's record
            line["method"] = getattr(request, "method", None)
            line["path"] = without_secrets(getattr(request, "path", ""))
            line["status"] = getattr(record, "status_code", None)
        if record.exc_info:
            line["exception"] = without_secrets(self.formatException(record.exc_info))
        return json.dumps(line)


def without_secrets(text: str) -> str:
    for name, value in os.environ.items():
        if len(value) >= SHORTEST_SECRET and SECRET_VARIABLE.search(name):
            text = text.replace(value, HIDDEN)
    return _SECRETS.sub(rf"\g<before>{HIDDEN}", text)
