import sys

import numpy as np
import pytest

from stoveops.commissioning.pipeline import Effort, commission
from stoveops.process.errors import InputError
from stoveops.simulator.designs import DEMO
from tests.support.commissioned import first_hours

QUICK = Effort(policy=False, runs=1, hours=0.3)


def spoilt(signal, value):
    history = first_hours(7)
    for record in history.values():
        (record.phase if signal == "phase" else record[signal])[:] = value
    return history


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (dict, "no history.*import_history"),
        (lambda: first_hours(0.001), "too short"),
        (lambda: first_hours(2), r"too short: the stoves have 3\.\d hours"),
        (
            lambda: {n: r.rows(slice(0, None, 100)) for n, r in first_hours(18).items()},
            "300 s apart",
        ),
        (lambda: spoilt("phase", 2), "No stove is ever on gas"),
        (lambda: spoilt("dome_temp", np.nan), "dome_temp is missing"),
        (lambda: spoilt("dome_temp", 1300), "dome_temp never changes"),
        (lambda: spoilt("gas_valve", np.nan), "gas_valve is missing"),
    ],
)
def test_a_refusal_names_the_cause(make, words):
    with pytest.raises(InputError, match=words):
        commission(DEMO.site, make(), QUICK)


def test_weak_history_is_used_and_each_weakness_is_named():
    history = first_hours(12)
    del history["S3"]
    history["S1"]["dome_temp"][3000:5500] = 1300
    history["S2"]["air_pressure"][:4000] = np.nan
    for record in history.values():
        record["gas_flow"][:] = np.nan
    report = commission(DEMO.site, history, QUICK).report
    said = "\n".join(map(str, report.findings))
    assert "The history is short" in said
    assert "Without gas_flow" in said
    assert "S1: dome_temp failed the sensor checks" in said
    assert "S2: air_pressure is missing" in said
    assert "S3 has too little history" in said
    assert "S2: dome_temp" not in said
    assert "expert" not in [entry.controller for entry in report.scoreboard]


def test_without_the_training_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "inference.training.train", None)
    with pytest.raises(InputError, match=r"pip install '\.\[train\]'"):
        commission(DEMO.site, first_hours(7))
