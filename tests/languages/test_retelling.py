"""English that was stored as plain text, by this version or an earlier one, read in Chinese."""

import time
from string import Formatter

import pytest
from django.utils import translation

from stoveops.process.advice import Phrase, say
from stoveops.speech import LEAST_FIXED, LONGEST, retold, spoken
from tools import catalogue


@pytest.fixture(autouse=True)
def chinese():
    with translation.override("zh-hans"):
        yield


def test_every_phrase_reads_the_same_after_it_was_flattened():
    checked = 0
    for message in catalogue.messages_of(catalogue.read(catalogue.CATALOGUES[0])):
        parts = list(Formatter().parse(message.text))
        values = {name: 1234 if spec else f"<{len(name)}>" for _, name, spec, _ in parts if name}
        named = values and all(name.isidentifier() for name in values)
        if named and sum(len(part[0]) for part in parts) >= LEAST_FIXED:
            phrase, checked = Phrase(message.text, values), checked + 1
            assert retold(phrase) == spoken(phrase), message.text
    assert checked > 200


@pytest.mark.parametrize(
    ("stored", "read"),
    [
        (
            "Dome was frozen during the burn. Gas flow read no flow during the burn.",
            "烧炉期间拱顶温度冻结。 烧炉期间煤气流量显示为零。",
        ),
        ("Sent back for review 12 blast cases", "将12 个送风案例退回审核"),
        ("Imported Dome", "导入了 Dome"),
        ("Imported {0}%s.csv", "导入了 {0}%s.csv"),
        ("Nobody wrote this. The file is empty.", "Nobody wrote this. 文件是空的。"),
        ("From 10 to 12", "From 10 to 12"),
        ("", ""),
    ],
)
def test_stored_text(stored, read):
    assert retold(stored) == read
    with translation.override("en"):
        assert retold(stored) == stored


def test_what_a_person_typed_is_not_translated():
    assert spoken(say("Reason: {reason}", reason="Sensor fault")) == "原因：Sensor fault"


@pytest.mark.parametrize("piece", [". ", "a. ", " - at `x`", "Approved ", "` is wrong: `. "])
def test_the_longest_text_is_quick(piece):
    started = time.process_time()
    assert retold(piece * (LONGEST // len(piece)))
    assert time.process_time() - started < 0.5
