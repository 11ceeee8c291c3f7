import math

import numpy as np
import pytest
from msgspec.structs import replace
from scipy import stats

from stoveops.pacing import wording
from stoveops.pacing.proof.blocks import LeftOut, TrialCycle, wash_out
from stoveops.pacing.proof.design import GasAnalysis
from stoveops.pacing.proof.intervals import PRIOR_PAIRS, RISK, estimate
from stoveops.pacing.proof.report import Verdict, report_on
from stoveops.process.pacing import Demand
from tests.support.trials import DESIGN, made_up_blocks


def said(report):
    opening = wording.headline(DESIGN, report), wording.outlook(report)
    return " ".join(map(str, filter(None, (*opening, *wording.cautions(DESIGN, report)))))


def ever_excludes(report, truth):
    looks = [step.so_far for step in report.steps if step.so_far and step.so_far.low is not None]
    assert looks
    return any(not look.low <= truth <= look.high for look in looks)


def test_a_controller_run_against_itself_shows_no_saving_however_often_it_is_read():
    reports = [report_on(DESIGN, made_up_blocks(seed)) for seed in range(60)]
    assert sum(ever_excludes(report, 0) for report in reports) <= RISK * len(reports)


def test_a_real_saving_is_found_and_what_the_washout_burnt_is_not_counted():
    reports = [report_on(DESIGN, made_up_blocks(seed, 0.03, windfall=0.1)) for seed in range(20)]
    assert sum(report.verdict is Verdict.SAVES for report in reports) >= 19
    assert sum(ever_excludes(report, -3) for report in reports) <= 1
    assert said(reports[0]).startswith("Optimizer burns 3.")


def test_a_loss_is_called_one():
    report = report_on(DESIGN, made_up_blocks(0, -0.04))
    assert "more gas than Expert" in said(report)


def test_more_blast_under_one_controller_is_not_taken_for_a_saving():
    report = report_on(DESIGN, made_up_blocks(0, flow_bias=0.04))
    assert np.mean([step.change for step in report.steps]) < -2
    assert not ever_excludes(report, 0)


def test_living_on_stored_heat_is_not_called_a_saving():
    report = report_on(DESIGN, made_up_blocks(0, 0.03, cooling=3))
    assert report.verdict is Verdict.BORROWED
    assert report.borrowed == pytest.approx(3, abs=0.5)
    assert "Optimizer burnt less gas, but was still drawing on stored heat" in said(report)


def test_a_saving_that_stored_heat_cannot_account_for_stands_with_a_caution():
    report = report_on(DESIGN, made_up_blocks(0, 0.08, cooling=1.5))
    assert report.verdict is Verdict.SAVES
    assert "% of its blast heat came out of store" in said(report)


def test_a_washout_that_is_too_short_is_pointed_out():
    design = replace(DESIGN, washout=1)
    report = report_on(design, made_up_blocks(0, design=design, windfall=0.1))
    assert "stored heat may outlast the wash-out" in said(report)


def test_a_saving_that_was_paid_for_with_a_cooler_blast_says_so():
    assert "°C cooler under Optimizer" in said(report_on(DESIGN, made_up_blocks(0, 0.03, cooler=6)))


@pytest.mark.parametrize("blocks", [0, 1, 2, 5, 8])
def test_too_few_blocks_cannot_tell_even_a_large_saving(blocks):
    report = report_on(DESIGN, made_up_blocks(0, 0.2)[:blocks])
    assert report.verdict is Verdict.TOO_FEW
    assert "cannot yet tell" in said(report)
    assert report.more_blocks >= 12 - blocks


def test_an_undecided_trial_says_how_much_longer_it_needs():
    report = report_on(DESIGN, made_up_blocks(0, 0.005)[:16])
    assert report.verdict is Verdict.UNDECIDED
    assert f"about {report.more_blocks} more blocks" in said(report)


def test_blocks_under_different_set_points_or_site_files_are_not_compared():
    blocks = made_up_blocks(0)
    hotter = [replace(cycle, demand=Demand(1200)) for cycle in blocks[0].cycles]
    blocks[0], blocks[2] = replace(blocks[0], cycles=hotter), replace(blocks[2], site_stamp=1)
    report = report_on(DESIGN, blocks)
    assert (report.pairs, report.lost_pairs) == (13, 2)


def test_a_stove_washes_out_again_after_an_upset():
    faults = [None, None, LeftOut.BROKEN, None, None]
    cycles = [TrialCycle("S1", time, None, fault) for time, fault in enumerate(faults)]
    marks = [cycle.left_out for cycle in wash_out(cycles, 1)]
    assert marks == ["washout", None, "broken", "washout", None]


def test_the_interval_ends_where_the_bayes_factor_reaches_twenty():
    differences = np.random.default_rng(0).normal(size=9)
    fit = estimate(differences.tolist(), [0] * 9)
    t = stats.ttest_1samp(differences, fit.mean + fit.reach()).statistic
    with_an_effect = stats.t.pdf(t, 8, scale=math.sqrt(1 + 9 / PRIOR_PAIRS))
    assert with_an_effect / stats.t.pdf(t, 8) == pytest.approx(1 / RISK)


def test_co2_and_energy_follow_from_the_gas():
    gas = GasAnalysis(co=25, h2=0, co2=20)
    assert gas.heating_value == pytest.approx(0.25 * 12.63, rel=0.005)
    assert gas.stack_co2 == pytest.approx(0.45 * 1.964, rel=0.001)
    figures = report_on(replace(DESIGN, gas=gas), made_up_blocks(0, 0.03)).figures
    assert figures.co2_per_heat.baseline == pytest.approx(360 * gas.stack_co2, rel=0.03)
    # Two stoves, eight cycles a day each, 280 GJ a cycle.
    saved = figures.gas_per_heat.change.estimate / 100 * 360 * 2 * 8 * 280
    assert figures.gas_a_day.estimate == pytest.approx(saved, rel=0.04)
    assert figures.co2_a_day.estimate == pytest.approx(saved * gas.stack_co2 / 1000, rel=0.04)
