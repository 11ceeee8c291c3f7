import numpy as np
import pytest

from stoveops.process.cycles import cut_cycles, cut_spans
from stoveops.process.site import parse_site
from tests.support.plant import SITE_FILE

SITE = parse_site(SITE_FILE)
CODES = {"?": 0, "gas": 1, "blast": 2, "change": 3, "bottled": 4, "silence": -1}


def cycles(script):
    """From words such as "gas:110": a phase and its minutes, with a reading every 30 s."""
    steps = [word.split(":") for word in script.split()]
    codes = np.concatenate([[CODES[name]] * round(float(length) * 2) for name, length in steps])
    times_ms = np.arange(len(codes)) * 30_000
    return cut_cycles(cut_spans(times_ms[codes >= 0], codes[codes >= 0], SITE), SITE)


def test_a_cycle_is_a_burn_and_the_next_blow():
    whole, running = cycles("blast:10 gas:110 change:5 blast:60 change:5 gas:20")
    ends = (whole.gas_start_ms, whole.gas_end_ms, whole.blast_start_ms, whole.blast_end_ms)
    assert [ms / 60_000 for ms in ends] == [10, 119.5, 125, 184.5]
    assert (whole.finished, whole.excluded) == (True, "")
    assert (running.finished, running.blast_start_ms, running.excluded) == (False, None, "")


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("gas:110 blast:60 gas:5", ""),
        ("change:1 gas:50 ?:0.5 gas:60 bottled:20 blast:60 gas:5", ""),
        ("gas:50 blast:60 gas:5", "The burn began before the readings do."),
        ("change:1 gas:50 silence:5 gas:55 blast:60 gas:5", "The readings have a gap."),
        ("change:1 gas:110 blast:30 silence:40 gas:5", "The readings have a gap."),
        ("change:1 gas:50 bottled:10 gas:50 blast:60 gas:5", "The burn was interrupted."),
        ("change:1 gas:110 blast:30 bottled:9 blast:30 gas:5", "The blow was interrupted."),
        ("change:1 gas:110 bottled:300 gas:5", "No blow followed the burn."),
    ],
)
def test_an_unsound_cycle_says_why(script, reason):
    first, _ = cycles(script)
    assert first.excluded == reason
