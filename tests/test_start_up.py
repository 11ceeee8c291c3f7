"""A command imports only what it needs, since importing is most of the time that it takes."""

import re

import pytest

HEAVY = {"celery", "ninja", "onnxruntime", "openpyxl", "plotly", "polars", "redis", "scipy"}


@pytest.mark.parametrize(
    ("command", "unwanted"),
    [
        ("--help", {"django", "numpy"}),
        ("create_token --battery none", HEAVY),
        ("check_link --battery none", HEAVY),
        ("advise --battery none", HEAVY - {"onnxruntime"}),
    ],
)
def test_a_quick_command_leaves_heavy_libraries_alone(embedded, command, unwanted):
    embedded.env["PYTHONPROFILEIMPORTTIME"] = "1"
    result = embedded.attempt(*command.split())
    assert "no battery 'none'" in result.stderr or "Usage" in result.stdout
    imported = set(re.findall(r"^import time:.*\| +(\w+)", result.stderr, re.MULTILINE))
    assert "stoveops" in imported
    assert not imported & unwanted
