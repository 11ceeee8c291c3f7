import numpy as np
import pytest

from stoveops.process.blast_heat import blast_heat, blown_by_stove
from stoveops.process.buckets import Buckets
from stoveops.process.cycles import cycles_in
from stoveops.process.figures import Ledger
from stoveops.process.history import history_from_samples
from stoveops.process.site import parse_site
from stoveops.simulator.battery import SimulatedBattery
from stoveops.simulator.designs import DEMO
from stoveops.simulator.recording import drive
from tests.support.plant import SITE_FILE
from tests.support.steady import BLAST_FLOW, BLAST_TEMP, GAS_FLOW, steady_history

SITE = parse_site(SITE_FILE)


def first_cycle(history, distrusted=()):
    cycle = cycles_in(history["S1"], SITE)[0]
    return Ledger.of_history(history, SITE).figures("S1", cycle, distrusted)


def test_blast_heat_matches_the_tables():
    # Air's mean heat capacity is 1.307 kJ/Nm³K up to 200 °C, and 1.433 up to 1,200 °C.
    assert blast_heat(1e6, 1200) == pytest.approx(1.433 * 1200 - 1.307 * 200, rel=0.005)


@pytest.mark.parametrize("one_meter", [False, True])
def test_an_overlap_is_shared_however_the_blast_is_metered(one_meter):
    figures = first_cycle(steady_history(4, one_meter=one_meter))
    assert (figures.burn_seconds, figures.blow_seconds) == (108 * 60, 63 * 60)
    assert figures.gas == pytest.approx(GAS_FLOW * 1.8)
    assert figures.blast_volume == pytest.approx(BLAST_FLOW)
    assert figures.gas_per_heat == pytest.approx(figures.gas / blast_heat(BLAST_FLOW, BLAST_TEMP))
    assert (figures.dome_peak, figures.waste_gas_peak) == (1313.5, 313.5)
    assert (figures.blast_mean, figures.blast_lowest) == (1150, 1149)
    assert (figures.coverage, figures.failed) == (1, [])


@pytest.mark.parametrize(("other_flow", "share"), [(1, 0.5), (0.9, 1)])
def test_stoves_in_parallel_share_a_meter_only_if_they_read_alike(other_flow, share):
    ours, theirs = (steady_history(3, one_meter=True)["S1"].rows(slice(240, 360)) for _ in "ab")
    theirs["blast_flow"][:] *= other_flow
    minutes = {"S1": Buckets.of_history(ours, SITE), "S2": Buckets.of_history(theirs, SITE)}
    assert blown_by_stove(minutes)["S1"].volume.sum() == pytest.approx(share * BLAST_FLOW)


def test_the_stoves_heat_adds_up_to_what_the_simulated_furnace_got():
    plant, samples, true_gj = SimulatedBattery(DEMO, seed=2), [], 0
    for sample in drive(plant, hours=2.2):
        samples.append(sample)
        true_gj += plant.truth().blast_heat * DEMO.site.battery.sample_seconds / 1e6
    history = history_from_samples(samples)
    minutes = {name: Buckets.of_history(own, DEMO.site) for name, own in history.items()}
    counted = sum(blown.heat.sum() for blown in blown_by_stove(minutes).values())
    assert counted == pytest.approx(true_gj, rel=0.02)  # its meters are biased


@pytest.mark.parametrize(
    ("signal", "rows", "value", "lost"),
    [
        ("gas_flow", slice(50, 90), np.nan, "gas"),
        ("gas_flow", slice(50, 90), 0, "gas"),
        ("gas_flow", slice(50, 90), 41_000, "gas"),
        ("blast_flow", slice(300, 330), 0, "heat"),
        ("blast_temp", slice(330, 366), np.nan, "blast_lowest"),
        ("dome_temp", slice(200, 228), np.nan, "dome_peak"),
    ],
)
def test_a_figure_is_left_out_when_its_instrument_failed(signal, rows, value, lost):
    history = steady_history(4)
    history["S1"][signal][rows] = value
    figures = first_cycle(history)
    assert getattr(figures, lost) is None
    assert figures.failed == [signal]
    assert (figures.gas_per_heat is None) == (signal != "dome_temp")


def test_a_few_bad_values_do_not_make_a_cycle_look_thrifty():
    history = steady_history(4)
    history["S1"]["gas_flow"][50:58] = np.nan
    assert first_cycle(history).gas == pytest.approx(GAS_FLOW * 1.8)


def test_a_meter_that_the_sensor_checks_distrusted_gives_no_figure():
    assert first_cycle(steady_history(4), ["gas_flow"]).gas_per_heat is None


def test_a_plant_without_flow_meters_still_gets_its_temperatures():
    history = steady_history(4)
    for own in history.values():
        own["gas_flow"][:] = own["blast_flow"][:] = np.nan
    figures = first_cycle(history)
    assert (figures.gas, figures.heat, figures.failed) == (None, None, [])
    assert figures.blast_mean == 1150


def test_a_gap_shows_in_the_coverage_and_leaves_no_total():
    history = steady_history(4)
    history["S1"] = history["S1"].rows(np.r_[0:60, 120:480])
    figures = first_cycle(history)
    assert figures.coverage == pytest.approx(1 - 30 / 177, abs=0.01)
    assert (figures.gas, figures.gas_per_heat) == (None, None)
