import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stoveops.historian import source
from stoveops.historian.numbers import read_numbers
from stoveops.historian.rows import impossible, infer_phases
from stoveops.process.errors import InputError
from stoveops.process.history import PHASE_CODES
from stoveops.process.phases import infer_phase
from stoveops.process.signals import SIGNALS, Reading
from tests.historian.files import at, column, read, to_text


def flows(*cells, separator=";", name="HS1_GAS_F", **options):
    rows = [["Time", name], *([at(3 * i), cell] for i, cell in enumerate(cells))]
    return column(read(to_text(rows, separator), **options)[0], "gas_flow")


@settings(max_examples=30)
@given(
    st.lists(st.integers(-(10**8), 10**8), min_size=1, max_size=5),
    st.sampled_from([(",", "."), (".", ","), ("\xa0", ","), ("'", "."), ("", ","), ("", ".")]),
)
def test_numbers_in_any_convention(cents, marks):
    spelling = str.maketrans({",": marks[0], ".": marks[1]})
    cells = [f"{cent / 100:,.2f}".translate(spelling) for cent in cents]
    assert read_numbers({"x": cells})["x"] == [cent / 100 for cent in cents]


def test_a_mark_that_could_be_either_is_asked_about():
    with pytest.raises(InputError, match=r"'21\.530'.*--decimal point or --decimal comma"):
        flows("21.530", "816")
    assert flows("21.530", "816", decimal="comma") == [21530, 816]
    assert flows("21.530", "816", decimal="point") == [21.53, 816]
    assert flows("21.530", separator=",") == [21.53]


def test_a_number_late_in_the_file_settles_the_mark(monkeypatch):
    monkeypatch.setattr(source, "BLOCK_CHARACTERS", 100)
    assert flows(*["21.530"] * 12, "816,5") == [21530] * 12 + [816.5]


def test_another_column_settles_the_mark():
    readings, _ = read(f"Time;HS1_GAS_F;Other\n{at(0)};21,530;4.5\n")
    assert column(readings, "gas_flow") == [21530]


def test_bad_values_become_missing_never_zero():
    cells = ["Shutdown", "#N/A", "NaN", "inf", "1e99", "-", "about 5", "-9999"]
    assert flows("7", *cells) == [7] + [None] * len(cells)


def test_units_are_converted():
    assert flows("300", name="HS1_GAS_F (Nm³/min)") == [18000]
    assert flows("21.5", name="S1.gas_flow", tag_map='[units]\n"S1.gas_flow" = "kNm3/h"') == [21500]
    readings, _ = read(f"Time,HS1_DOME_T\n,degF\n{at(0)},2192\n{at(3)},0\n")
    assert column(readings, "dome_temp") == [1200, None]
    with pytest.raises(InputError, match="'kPa' is not a unit of gas_flow"):
        flows("5", name="HS1_GAS_F [kPa]")


def test_states_as_words_or_codes():
    cells = ["On Gas", "送风", "3,0", "9"]
    text = to_text([["Time", "HS1_STATE"], *([at(3 * i), c] for i, c in enumerate(cells))], ";")
    assert column(read(text)[0], "phase") == ["on_gas", "on_blast", "changeover", None]
    with pytest.raises(InputError, match=r"\[phases\]"):
        read(f"Time,S1.phase\n{at(0)},1\n", tag_map="[tags]")


def test_two_values_for_one_time_keep_the_first_good_one_and_are_counted():
    readings, report = read(f"Time,HS1_GAS_F\n{at(0)},Bad\n{at(0)},5\n{at(0)},6\n{at(0)},5\n")
    assert (column(readings, "gas_flow"), report.contradicted) == ([5], 1)


AMOUNTS = st.sampled_from([None, 0.0, 2.0, 2.1, 1000.0, 1001.0, 5000.0, 5001.0, -60.0, 1e7])


@given(st.fixed_dictionaries(dict.fromkeys(SIGNALS, AMOUNTS)))
def test_the_rules_for_columns_agree_with_those_for_live_samples(signals):
    row = np.array([[signals[name] for name in SIGNALS]], dtype=float)
    assert infer_phases(row)[0] == PHASE_CODES.get(infer_phase(Reading("S1", **signals)), 0)
    for value, signal in zip(row[0], SIGNALS.values(), strict=True):
        assert np.isnan(value) or impossible(signal, value) != signal.is_possible(value)
