from itertools import groupby

import pytest

from stoveops.process.advice import Valves
from tests.support.rig import Rig, Scripted

DEAD = {"gas_flow": None}


def reigns(outcomes):
    return [name for name, _ in groupby(outcome.controller for outcome in outcomes)]


def test_the_fallback_takes_over_when_a_meter_dies_and_hands_back_without_a_bump():
    rig = Rig(fallback := Scripted()).settled()
    failed = rig.run(12, **DEAD)[-1]
    assert (failed.controller, failed.failed_over) == ("rl", True)
    assert "gas_flow" in failed.suspect and not rig.writes
    fallback.target = Valves(gas=52.0)
    rig.run(60, **DEAD)
    assert rig.gas == 52
    for _ in range(400):
        if not (outcome := rig.tick()).failed_over:
            break
    assert outcome.controller == "expert"
    rig.run(15)
    assert rig.gas == pytest.approx(52, abs=0.6)


def test_one_lost_reading_is_no_failover():
    rig = Rig(Scripted()).settled()
    assert reigns([rig.tick(**DEAD), *rig.run(30)]) == ["expert"]


def test_a_controller_that_keeps_failing_does_not_flap():
    main = Scripted("optimizer")
    rig, outcomes = Rig(main, Scripted(), main="optimizer").settled(), []
    for _ in range(20):
        for able, seconds in ((False, 15), (True, 90)):
            main.able = able
            outcomes += rig.run(seconds)
    assert reigns(outcomes) == ["optimizer", "rl", "optimizer", "rl"]


def test_with_no_fit_fallback_it_holds_and_says_so():
    unfit = Scripted(target=Valves(gas=50))
    unfit.able = False
    rig = Rig(unfit).settled()
    outcome = rig.run(60, **DEAD)[-1]
    assert outcome.controller is None and outcome.failed_over and not rig.writes
    assert "no fallback" in str(outcome.reason)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "optimizer"),
        ({"ranking": ["rl", "optimizer"]}, "rl"),
        ({"ranking": []}, None),
        ({"fallback": "rl"}, "rl"),
        ({"failover": False}, "expert"),
    ],
)
def test_which_controller_takes_over(options, expected):
    rig = Rig(Scripted("rl"), Scripted("optimizer"), **options).settled()
    assert rig.run(30, **DEAD)[-1].controller == expected


def test_a_main_controller_that_is_not_in_service_is_named():
    outcome = Rig(main="optimizer").settled().tick()
    assert outcome.controller is None
    assert "optimizer has not been commissioned" in str(outcome.reason)


def test_a_controller_that_raises_is_logged_and_replaced(caplog):
    broken = Scripted("optimizer")
    broken.advise = lambda *_: 1 / 0
    rig = Rig(broken, Scripted(), main="optimizer").settled()
    assert rig.tick().controller == "rl"
    assert "ZeroDivisionError" in caplog.text
