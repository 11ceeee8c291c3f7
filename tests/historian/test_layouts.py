import gzip
import io
import random

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stoveops.historian import source
from stoveops.historian.report import Flaw, Skip
from stoveops.process.errors import InputError
from tests.historian.files import EXPECTED, EXPORTS, at, column, read, to_text, wide_rows

SAMPLES = sorted(path.name for path in EXPORTS.glob("*.?sv"))
HEADER, ROWS = wide_rows()
TAGS = HEADER[1:]
POINTS = [(tag, row[0], cell) for row in ROWS for tag, cell in zip(TAGS, row[1:], strict=True)]


@pytest.mark.parametrize("name", SAMPLES)
def test_each_sample_export_gives_the_expected_readings(name):
    content = (EXPORTS / name).read_bytes()
    assert read(content)[0] == read(gzip.compress(content))[0] == EXPECTED


@pytest.mark.parametrize("name", ["wincc-tag-log.csv", "chinese-report.csv", "wincc-trend.csv"])
def test_blocks_may_end_anywhere(name, monkeypatch):
    monkeypatch.setattr(source, "BLOCK_CHARACTERS", 2_000)
    monkeypatch.setattr(source, "HEAD_BYTES", 1_501)
    assert read((EXPORTS / name).read_bytes())[0] == EXPECTED


def test_bad_values_and_skipped_rows_are_counted():
    report = read((EXPORTS / "wincc-tag-log.csv").read_bytes())[1]
    assert (report.rows, report.taken) == (363, 360)
    assert {why: rows.count for why, rows in report.skipped.items()} == {
        Skip.BLANK: 2,
        Skip.MARKER: 1,
    }
    assert report.flawed[Flaw.QUALITY].count == 3
    report = read((EXPORTS / "us-spreadsheet.tsv").read_bytes())[1]
    assert (report.flawed[Flaw.WORD].count, report.flawed[Flaw.IMPOSSIBLE].count) == (2, 1)


@settings(max_examples=25)
@given(
    separator=st.sampled_from(",;\t|"),
    comma=st.booleans(),
    long=st.booleans(),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    case=st.sampled_from([str.upper, str.lower, str.title]),
    seed=st.integers(0, 99),
)
def test_an_untidy_file_reads_like_a_clean_one(
    separator, comma, long, encoding, line_end, case, seed
):
    header, rows = (["Tag", "Time", "Value"], POINTS) if long else (HEADER, ROWS)
    header = [case(name) for name in header]
    rows = [[str(cell).replace(".", "," if comma else ".") for cell in row] for row in rows]
    rows += [header, [], [""] * len(header), ["Total", 12], rows[3]]
    random.Random(seed).shuffle(rows)
    opening = [["Stove report"], ["Exported", "2026-03-15 10:00"], [], header]
    text = to_text(opening + rows, separator).replace("\r\n", line_end)
    assert read(text.encode(encoding))[0] == EXPECTED


def paired(first, second):
    header = [[cell for tag in TAGS for cell in names(tag)] for names in (first, second)]
    return header + [[cell for value in row[1:] for cell in (row[0], value)] for row in ROWS]


LAYOUTS = {
    "tag over time and value": paired(lambda tag: (tag, ""), lambda tag: ("Timestamp", "Value")),
    "tag over the pair alone": paired(lambda tag: ("", ""), lambda tag: (tag, "")),
    "time beside each tag": paired(lambda tag: ("", ""), lambda tag: ("Time", tag)),
    "time last": [row[::-1] for row in [HEADER, *ROWS]],
    "unnamed time": [["", *TAGS], *ROWS],
    "descriptions over tags": [["When", *(f"Text {i}" for i in range(12))], HEADER, *ROWS],
    "merged stove cells": [
        ["Time", "HS1", *[""] * 5, "HS2", *[""] * 5],
        ["", *(tag[4:] for tag in TAGS)],
        *ROWS,
    ],
    "units row": [HEADER, ["", *["°C", "°C", "kPa", "%", "Nm³/h", "-"] * 2], *ROWS],
    "server paths": [["Time", *(rf"\\PISRV\{tag}" for tag in TAGS)], *ROWS],
    "row numbers": [["No.", *HEADER], *([i, *row] for i, row in enumerate(ROWS))],
    "wide export details": [
        ["Server", "PI01", "User", "bob", "Mode", "Recorded"],
        ["From", at(0), "To", at(3600)],
        ["Tag", "Time", "Value"],
        *POINTS,
    ],
    "long in Chinese": [["变量名", "时间", "数值"], *POINTS],
    "long with date and time": [
        ["Date", "Time", "Millitm", "Tagname", "Value", "Description"],
        *([t.date(), t.time(), 0, tag, value, "a, b"] for tag, t, value in POINTS),
    ],
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_other_layouts(name):
    assert read(to_text(LAYOUTS[name]))[0] == EXPECTED


def workbook(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append([float(c) if str(c).replace(".", "").isdigit() else c for c in row])
    book.save(file := io.BytesIO())
    return file.getvalue()


def test_workbooks():
    split = [["Date", "Time", *TAGS], *([t.date(), t.time(), *rest] for t, *rest in ROWS)]
    assert read(workbook([["Report"], [], *split]))[0] == EXPECTED
    readings, report = read(
        gzip.compress(workbook([["Notes"], ["x"]], [HEADER, *ROWS[:9]], [HEADER, *ROWS[9:]]))
    )
    assert readings == EXPECTED
    assert len(report.skipped_sheets) == 1


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        ("Quality", "Good", "Bad"),
        ("Quality", "GOOD_LocalOverride", "Uncertain"),
        ("Quality", "192", "0"),
        ("Quality", "0xC0", "0x18"),
        ("Quality", "192", "64"),
        ("Quality", "1", "0"),
        ("Quality", "0", "2147483648"),
        ("Status", "0", "-307"),
        ("Questionable", "False", "True"),
    ],
)
def test_quality_codes(name, good, bad):
    rows = [["HS1_GAS_F", at(3 * i), 100 + i, code] for i, code in enumerate([good, bad, good])]
    readings, _ = read(to_text([["Tag", "Time", "Value", name], *rows]))
    assert column(readings, "gas_flow") == [100, None, 102]


def test_a_quality_column_of_zeros_is_asked_about():
    text = f"Tag,Time,Value,Quality\nS1.gas_flow,{at(0)},5,0\n"
    with pytest.raises(InputError, match=r"\[quality\]"):
        read(text)
    assert column(read(text, tag_map="[quality]\ngood = [0]")[0], "gas_flow") == [5]


def test_a_quality_column_for_each_tag():
    text = f"Time,HS1_GAS_F,HS1_GAS_F Quality,HS1_GAS_P\n{at(0)},0,Bad,4\n{at(3)},7,Good,5\n"
    readings, _ = read(text)
    assert (column(readings, "gas_flow"), column(readings, "gas_pressure")) == ([None, 7], [4, 5])


def test_rows_that_do_not_fit_the_header_are_skipped_not_shifted():
    text = f"Time,HS1_DOME_T,HS1_FLUE_T\n{at(0)},1200.5,300\n{at(3)},1200,5,300\n{at(6)},12"
    readings, report = read(text)
    assert column(readings, "dome_temp") == [1200.5]
    assert (report.skipped[Skip.BROKEN].count, report.skipped[Skip.BROKEN].example) == (2, "3")


def test_quotes_and_line_breaks_in_a_note():
    text = f'Time,Note,HS1_DOME_T\n{at(0)},a 5" pipe,1200\n{at(3)},"two\nlines",1201\n'
    assert column(read(text)[0], "dome_temp") == [1200, 1201]
