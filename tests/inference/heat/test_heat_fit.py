import numpy as np
import pytest

from inference.heat.fit import IN_PARALLEL, TOO_FEW, UNSEEN, fit_heat
from inference.heat.outlook import solve
from stoveops.process.history import PHASE_CODES
from stoveops.process.signals import Phase
from stoveops.simulator.designs import DEMO
from tests.support.commissioned import demo_result, first_hours
from tests.support.firing import demo_history, demo_profile
from tests.support.paced import Paced


def without(*signals):
    history = demo_history()
    for record in history.values():
        for signal in signals:
            record[signal][:] = np.nan
    return history


def test_commissioning_finds_the_mixer_the_timetable_and_the_weak_stove():
    model = demo_result().heat
    assert model.mixer and model.outlet_measured and model.order == ("S1", "S2", "S3")
    assert (model.purge, model.lead) == pytest.approx((360, 360), abs=30)
    assert min(model.stoves, key=lambda name: model.stoves[name].end) == "S2"
    assert all(own.error < 0.6 * own.previous_blow_error for own in model.stoves.values())
    assert [row.stove for row in demo_result().report.heat.stoves] == ["S1", "S2", "S3"]


def test_with_no_outlet_or_flow_meters_it_errs_toward_too_little_reserve():
    history = without("outlet_temp", "blast_flow", "gas_flow", "air_flow")
    history["S3"] = history["S3"].rows(slice(0))
    model = fit_heat(DEMO.site, demo_profile(), history)
    assert model.mixer and not model.outlet_measured and model.blast_flow is None
    assert 1165 < model.stoves["S1"].end < demo_result().heat.stoves["S1"].end
    paced = Paced(heat=model).run(15)
    assert paced.plan.stoves["S3"].firing_rate  # on its neighbour's model


def test_a_history_that_gives_no_model_says_why():
    assert fit_heat(DEMO.site, demo_profile(), first_hours(7)) == TOO_FEW
    assert fit_heat(DEMO.site, demo_profile(), without("blast_temp", "outlet_temp")) == UNSEEN
    parallel = demo_history()
    for record in parallel.values():
        blowing = record.phase == PHASE_CODES[Phase.ON_BLAST]
        record.phase[np.roll(blowing, 800)] = PHASE_CODES[Phase.ON_BLAST]
    assert fit_heat(DEMO.site, demo_profile(), parallel) == IN_PARALLEL


@pytest.mark.parametrize("guess", [-5, 0.7, 1.0, 9])
@pytest.mark.parametrize(("root", "found"), [(0.2, 0.5), (0.8, 0.8), (3, 1.5)])
def test_the_solver_finds_a_root_or_the_nearer_end(guess, root, found):
    at = solve(lambda x: 200 * (x**0.5 - root**0.5), guess, (0.5, 1.5))
    assert at == pytest.approx(found, abs=0.005)
