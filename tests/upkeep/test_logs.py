import json
import logging
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stoveops.upkeep.logs import JsonFormatter, TextFormatter

TOKEN = "so_" + "x" * 43


def entry(message, **extra):
    return logging.makeLogRecord({"msg": message, "levelname": "ERROR", "name": "plant", **extra})


@given(message=st.text(st.characters(exclude_characters="=:_B")))
def test_any_message_is_one_line_of_json(message):
    (line,) = JsonFormatter().format(entry(message)).splitlines()
    assert json.loads(line)["message"] == message


def test_a_failed_request_is_logged_with_its_path_status_and_traceback(rf):
    try:
        raise ValueError("two\nlines")
    except ValueError:
        failed = entry(
            "Failed", request=rf.post("/a/?q=1"), status_code=500, exc_info=sys.exc_info()
        )
    line = json.loads(JsonFormatter().format(failed))
    assert (line["level"], line["method"], line["path"]) == ("error", "POST", "/a/")
    assert line["status"] == 500
    assert line["exception"].endswith("ValueError: two\nlines")


@pytest.mark.parametrize("formatter", [JsonFormatter(), TextFormatter()])
@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("postgres://plant:p@ss/w0rd@db:5432/site refused", "postgres://plant:[hidden]@db:5432/"),
        ("redis://:w0rd@cache/0", "redis://:[hidden]@cache/0"),
        ("host=db password=w0rd port=1", "password=[hidden] port=1"),
        (f"sent Bearer {TOKEN} twice", "Bearer [hidden] twice"),
        (f"unknown {TOKEN}", "unknown so_[hidden]"),
        ("the PLC refused hunter2-w0rd", "refused [hidden]"),
        ("opc.tcp://plc:4840 is away", "opc.tcp://plc:4840 is away"),
    ],
)
def test_secrets_are_hidden_and_the_rest_is_kept(formatter, message, shown, monkeypatch):
    monkeypatch.setenv("PLC_PASSWORD", "hunter2-w0rd")
    line = formatter.format(entry(message))
    assert shown in line
    assert "w0rd" not in line
    assert TOKEN not in line
