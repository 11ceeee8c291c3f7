import numpy as np
import pytest

from inference.policy.inputs import PAPER_SIGNALS
from inference.training.cards import logged_ranges
from inference.training.logs import Logs, logged_episodes, usual_step
from stoveops.process.errors import InputError
from stoveops.process.history import PHASE_CODES, StoveHistory
from stoveops.process.signals import Phase
from stoveops.simulator.designs import DEMO

SITE = DEMO.site
BURN = 2_000  # samples


def log(burns, seconds=3.0, valve=(50, 50.4, 50.5, 50.1)):
    """Burns a day apart, in which the valve repeats a pattern and the dome gains 0.1 a sample."""
    count = np.arange(round(BURN * 3 / seconds))
    time = np.concatenate([86_400 * day + seconds * count for day in range(burns)])
    signals = {signal: np.full(len(time), 8.0) for signal in PAPER_SIGNALS}
    signals["gas_valve"] = np.resize(np.array(valve, float), len(time))
    signals["dome_temp"] = np.tile(1100 + 0.1 * count, burns)
    return StoveHistory(time, np.full(len(time), PHASE_CODES[Phase.ON_GAS]), signals)


def test_moves_become_actions_and_the_domes_rise_the_reward():
    episodes = logged_episodes(SITE, {"S1": log(4)})
    assert episodes[0].action[:3].tolist() == [2, 1, 0]  # 0.1 is the gauge's last digit, no move
    assert episodes[0].reward == pytest.approx(0.1)
    assert usual_step(SITE, episodes) == pytest.approx(0.4)


def test_a_faster_log_is_thinned_to_three_seconds():
    episode = logged_episodes(SITE, {"S1": log(4, seconds=1.0)})[0]
    assert episode.reward[1:-1] == pytest.approx(0.3)


def test_27_cycles_split_into_19_and_8():
    episodes = logged_episodes(SITE, {"S1": log(27)})
    training, test = Logs.split(episodes)
    assert (len(training), len(test)) == (19, 8)
    assert {*map(id, training + test)} == {*map(id, episodes)}


def test_incomplete_burns_are_left_out_and_too_few_are_refused():
    history = log(5).rows(slice(BURN * 3 // 4, None))
    history["dome_temp"][-BURN // 2 :] = np.nan
    with pytest.raises(InputError, match=r"4 or more whole burns .* has 3"):
        logged_episodes(SITE, {"S1": history})


def test_a_valve_that_never_moved_is_refused():
    with pytest.raises(InputError, match="never move"):
        usual_step(SITE, logged_episodes(SITE, {"S1": log(4, valve=[50])}))


def test_ranges_ignore_a_spike_and_a_signal_that_the_plant_lacks():
    history = log(4)
    history["gas_pressure"][7] = 90
    history["air_pressure"][:] = np.nan
    ranges = logged_ranges({"S1": history})
    assert ranges["gas_pressure"] == (7.2, 8.8)
    assert "air_pressure" not in ranges
