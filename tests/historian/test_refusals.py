import gzip
import io
import zipfile

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from stoveops.historian import limits
from stoveops.historian.table import read_table
from stoveops.process.errors import InputError
from tests.historian.files import EXPORTS, at, read

GOOD = f"Time,HS1_DOME_T\n{at(0)},1200\n"


def zipped():
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("export.csv", GOOD)
    return file.getvalue()


def workbook_with_a_stray_cell():
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "Time")
        sheet.write("XFD1000000", "x")
    return file.getvalue()


REFUSALS = {
    "is empty": b"",
    "no rows of data": "Time,HS1_DOME_T\n",
    "No column holds both a date and a time": "Time,HS1_DOME_T\n08:00:00,1200\n",
    "None of the file's tags is mapped.*'TI-9'": f"Time,TI-9\n{at(0)},5\n",
    "stove on line 2 is not in this battery": f"time,stove,dome_temp\n{at(0)},X9,1200\n",
    "quoted cell on line 3": GOOD + f'{at(3)},"1201\n{at(6)},1202\n',
    "Line 3 starts a table with other columns": GOOD + GOOD.replace("HS1", "HS2"),
    "Line 3 starts a table": GOOD + GOOD.replace("HS1_DOME_T", "TI-9"),
    "Line 1 holds data, above the header on line 2": f"{at(3)},1201\n{GOOD}",
    "packed file is damaged or cut short": gzip.compress(GOOD.encode() * 50)[:-20],
    "zip archive": zipped(),
    "workbook is damaged": workbook_with_a_stray_cell()[:500],
    "reaches cell XFD1000000": workbook_with_a_stray_cell(),
    r"old \.xls": b"\xd0\xcf\x11\xe0" + bytes(100),
    "line is longer than": GOOD + "9" * (limits.MAX_LINE_CHARACTERS + 1),
    "more than 2,000 columns": "Time" + ",x" * limits.MAX_COLUMNS + f"\n{at(0)},1\n",
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_the_message_names_the_cause(cause):
    with pytest.raises(InputError, match=cause):
        read(REFUSALS[cause])


@pytest.mark.parametrize(
    ("limit", "cause"), [("MAX_FILE_BYTES", "larger than"), ("MAX_UNPACKED_BYTES", "unpacks to")]
)
def test_size_limits(limit, cause, monkeypatch):
    monkeypatch.setattr(limits, limit, 20)
    with pytest.raises(InputError, match=cause):
        read(gzip.compress(GOOD.encode()))


def test_a_file_that_unpacks_without_end_is_refused_early():
    with pytest.raises(InputError, match="times its size"):
        read(gzip.compress((GOOD + (" " * 999 + "\n") * 30_000).encode()))


@pytest.mark.parametrize(
    ("tag_map", "cause"),
    [
        ("[tags", "not valid TOML"),
        ('[tags]\nA = "S9.dome_temp"', "'S9.dome_temp', which is not STOVE.SIGNAL"),
        ('[phases]\n1 = "resting"', "'resting', which is not one of"),
        ('[tag]\nA = "S1.dome_temp"', "unknown field `tag`"),
    ],
)
def test_a_wrong_map(tag_map, cause):
    with pytest.raises(InputError, match=cause):
        read(GOOD, tag_map=tag_map)


@settings(max_examples=60)
@given(
    st.sampled_from(["expected.csv", "wincc-tag-log.csv", "us-spreadsheet.tsv"]),
    st.lists(
        st.tuples(st.integers(0, 400), st.integers(0, 60), st.text('",;\t\n:-.0 9é', max_size=5)),
        max_size=4,
    ),
    st.integers(0, 600),
)
def test_a_damaged_file_is_read_or_refused_but_never_crashes(name, edits, length):
    text = (EXPORTS / name).read_text()[:length]
    for position, removed, added in edits:
        text = text[:position] + added + text[position + removed :]
    try:
        readings, report = read(text)
    except InputError as error:
        assert str(error)
    else:
        assert 0 < report.taken <= report.rows
        assert all(stove in ("S1", "S2") for _, stove in readings)


def test_a_small_table_comes_as_rows_of_text_under_its_real_header():
    text = "Cases\n\nstove;dome;flow\n;°C;Nm3/h\nS1;1200,5; 7\n;;\nstove;dome;flow\nS2;;8\n"
    header, rows = read_table(text.encode())
    assert header == ["stove", "dome", "flow"]
    assert rows == [(5, ["S1", "1200,5", "7"]), (8, ["S2", "", "8"])]


def test_a_table_without_numbers_keeps_its_header():
    assert read_table(b"stove,note\nS1,worn\n") == (["stove", "note"], [(2, ["S1", "worn"])])
