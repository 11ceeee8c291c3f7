import pytest
from msgspec.structs import replace

from casebase.blast.follower import BlowFollower
from casebase.blast.library import Library
from casebase.blast.scoring import curve_error
from stoveops.process.samples import to_ms
from stoveops.process.signals import Phase
from tests.casebase.plants import LEARNED_FROM, recording

MINUTE = 60_000


def follow(samples, case):
    """The times and curves of the forecasts for this case's stove."""
    plant = recording()
    follower = BlowFollower(plant.site, Library.of(plant.cases[:LEARNED_FROM]))
    answers = [(to_ms(sample.time), follower.feed(sample).get(case.stove)) for sample in samples]
    return [(time, answer["blast_temp"]) for time, answer in answers if answer]


@pytest.fixture
def case():
    return recording().cases[LEARNED_FROM + 4]


@pytest.mark.parametrize(("minutes_seen", "error"), [(140, 3), (40, 6), (1, 12)])
def test_one_forecast_by_the_third_sample_however_little_was_seen(case, minutes_seen, error):
    start = case.start_ms
    [(time, curve)] = follow(
        recording().samples_between(start - minutes_seen * MINUTE, start + 60 * MINUTE), case
    )
    assert time <= start + 2000 * recording().site.battery.sample_seconds
    assert curve_error(curve, case.alone()) < error


def test_a_blow_joined_in_the_middle_has_no_start_to_forecast_from(case):
    assert (
        follow(
            recording().samples_between(case.start_ms + MINUTE, case.start_ms + 60 * MINUTE), case
        )
        == []
    )


def test_a_flickering_phase_and_repeated_samples_give_no_second_forecast(case):
    samples = recording().samples_between(case.start_ms - MINUTE, case.start_ms + 20 * MINUTE)
    flicker = [replace(reading, phase=Phase.CHANGEOVER) for reading in samples[50].readings]
    samples[50] = replace(samples[50], readings=flicker)
    assert len(follow(samples + samples, case)) == 1
