from datetime import UTC, datetime, timedelta
from random import Random

import pytest
from django.utils import timezone
from msgspec.structs import asdict

from stoveops.plant import timeline
from stoveops.plant.ingest import store_samples
from stoveops.plant.models import Cycle, Reading
from stoveops.plant.readings import load_history, load_samples
from stoveops.process.cycles import cut_spans, cycles_in
from stoveops.process.errors import InputError
from stoveops.process.samples import clean_sample, to_ms
from stoveops.process.signals import Phase
from tests.support.plant import sample

START = datetime(2026, 3, 14, tzinfo=UTC)


def stored(battery):
    return [each.readings[0] for each in load_samples(battery, 0, 2**60)]


def spans(battery):
    return list(battery.stoves_by_name["S1"].spans.values_list("phase", "start_ms", "end_ms"))


def test_a_reading_comes_back_with_its_quality(battery):
    sent = clean_sample(sample(START, dome_temp=3276.7, gas_flow=None), battery.site)
    store_samples(battery, [sent])
    assert stored(battery) == sent.readings
    assert stored(battery)[0].bad == ("dome_temp",)


def test_a_repeat_fills_holes_but_replaces_nothing(battery):
    store_samples(battery, [sample(START, gas_flow=None)])
    again = store_samples(battery, [sample(START, gas_flow=None)])
    assert (again.new, again.conflicts) == (0, 0)
    other = store_samples(battery, [sample(START, gas_flow=19_000.0, dome_temp=1000.0)])
    assert (other.new, other.conflicts) == (0, 1)
    [reading] = stored(battery)
    assert (reading.gas_flow, reading.dome_temp) == (19_000, 1290)


@pytest.mark.parametrize(("age", "fresh"), [(1, True), (-2, True), (30, False), (-60, False)])
def test_only_a_sample_of_about_now_is_fresh(battery, age, fresh):
    store_samples(battery, [sample(timezone.now() - timedelta(seconds=age))])
    assert (battery.fresh_seconds > 0) == fresh


def test_a_batch_with_a_sample_from_the_future_is_refused_whole(battery):
    with pytest.raises(InputError, match="60 minutes in the future"):
        store_samples(battery, [sample(START), sample(timezone.now() + timedelta(hours=1))])
    assert stored(battery) == []


def test_a_cycle_keeps_its_row_when_its_start_arrives_late(battery):
    burn = [sample(START + timedelta(seconds=30 * index)) for index in range(10)]
    store_samples(battery, burn[5:])
    before = Cycle.objects.get()
    store_samples(battery, burn[:5])
    assert Cycle.objects.values_list("pk", "gas_start_ms").get() == (before.pk, to_ms(START))


def shift(random):
    phases = [Phase.ON_GAS, Phase.CHANGEOVER, Phase.ON_BLAST] * 5
    phases = [random.choice([*Phase, None]) if random.random() < 0.2 else it for it in phases]
    time = START
    for phase in phases:
        for _ in range(random.randint(1, 6)):
            time += timedelta(seconds=random.choices([25, 70, 5000], [30, 1, 1])[0])
            yield sample(time, phase)


def assert_cut_as_if_all_at_once(battery):
    history = load_history(battery)["S1"]
    whole = cut_spans((history.time * 1000).round().astype(int), history.phase, battery.site)
    assert spans(battery) == [(span.phase, span.start_ms, span.end_ms) for span in whole]
    expected = [asdict(cycle) for cycle in cycles_in(history, battery.site)]
    assert list(Cycle.objects.values(*expected[0])) == expected


@pytest.mark.parametrize("seed", range(8))
def test_the_order_of_arrival_does_not_change_the_timeline(battery, seed):
    random = Random(seed)
    samples = list(shift(random))
    closing = sample(samples[-1].time + timedelta(seconds=25), Phase.BOTTLED)
    arrivals = samples + random.sample(samples, 10)
    if seed:
        random.shuffle(arrivals)
    while arrivals:
        size = random.choice([1, 1, 5])
        store_samples(battery, arrivals[:size])
        del arrivals[:size]
    store_samples(battery, [closing])
    assert len(stored(battery)) == len(samples) + 1
    assert_cut_as_if_all_at_once(battery)


def test_removing_the_middle_of_a_long_span_keeps_both_ends(battery, monkeypatch):
    monkeypatch.setattr(timeline, "DAY_MS", 200_000)
    store_samples(battery, [sample(START + timedelta(seconds=20 * index)) for index in range(99)])
    hole = (to_ms(START) + 500_000, to_ms(START) + 1_300_000)
    Reading.objects.filter(time_ms__range=hole).delete()
    timeline.recut(battery.stoves_by_name["S1"], *hole)
    assert len(spans(battery)) == 2
    assert_cut_as_if_all_at_once(battery)


@pytest.mark.parametrize("utc", ["00:59:57", "01:30:00"])
def test_freshness_holds_through_the_end_of_daylight_saving(battery, monkeypatch, utc):
    now = datetime.fromisoformat(f"2026-10-25T{utc}Z")
    monkeypatch.setattr(timezone, "now", lambda: now)
    store_samples(battery, [clean_sample(sample(now), battery.site)])
    assert battery.fresh_seconds == 8


def test_a_clock_set_back_makes_nothing_old_look_live(battery, monkeypatch):
    store_samples(battery, [sample(timezone.now())])
    now = timezone.now() - timedelta(minutes=4)
    monkeypatch.setattr(timezone, "now", lambda: now)
    assert battery.fresh_seconds == 0
    assert store_samples(battery, [sample(now)]).new == 1
    assert battery.fresh_seconds == 8
