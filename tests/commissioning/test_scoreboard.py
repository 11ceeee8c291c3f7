import pytest
from msgspec import Struct
from msgspec.structs import replace

from stoveops.commissioning.pipeline.scoreboard import Arena, objection
from stoveops.commissioning.report import HOLDING
from stoveops.process.advice import Advice, Valves, say
from tests.support.commissioned import demo_result


def entries():
    return {entry.controller: entry for entry in demo_result().report.scoreboard}


def test_the_optimizer_beats_holding_without_meters_and_is_the_first_fallback():
    assert entries()["optimizer"].flame_loss < 0.5 * entries()[HOLDING].flame_loss
    assert entries()[HOLDING].valve_travel == 0
    ranking = demo_result().report.ranking
    assert ranking[0] == "optimizer"
    assert not {"expert", HOLDING} & {*ranking}


class Nothing(Struct):
    pass


class AlwaysRicher:
    name, needs_flow_meters, memory_type = "rl", False, Nothing
    saw_meter = False

    def advise(self, memory, now, burners):
        self.saw_meter |= any(burner.reading.gas_flow for burner in burners.values())
        return dict.fromkeys(burners, Advice(Valves(gas=95), say("More gas.")))


def test_a_controller_that_loses_to_holding_is_no_fallback():
    result, richer = demo_result(), AlwaysRicher()
    arena = Arena(result.twin, result.profile, lambda site: [richer], runs=1, hours=0.5)
    report = replace(result.report, scoreboard=arena.scoreboard(lambda share: None))
    assert report.scoreboard[-1].controller == "rl"
    assert report.ranking == ["optimizer"]
    assert not richer.saw_meter


@pytest.mark.parametrize(
    ("change", "grade", "words"),
    [
        ({}, "good", None),
        ({"unburnt": 50}, "good", "unburnt"),
        ({"breaches": ["valve_rate_max"]}, "good", "valve_rate_max"),
        ({"flame_loss": float("nan")}, "fair", "does not clearly beat"),
        ({}, "poor", "too poor"),
        ({"controller": "optimizer"}, "poor", None),
    ],
)
def test_objections(change, grade, words):
    entry = replace(entries()["optimizer"], **{"controller": "rl"} | change)
    found = objection(entry, [*entries().values()], grade)
    assert words in str(found) if words else found is None


@pytest.mark.parametrize(("share", "first"), [(0.9, "optimizer"), (0.5, "rl")])
def test_a_learned_controller_must_win_clearly_to_come_first(share, first):
    optimizer = entries()["optimizer"]
    learned = replace(optimizer, controller="rl", flame_loss=share * optimizer.flame_loss)
    assert replace(demo_result().report, scoreboard=[learned, optimizer]).ranking[0] == first
