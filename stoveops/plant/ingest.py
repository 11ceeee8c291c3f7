"""Store live samples, whenever and however often they arrive."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta

from django.db import transaction
from django.utils import timezone
from msgspec import Struct

from stoveops.plant import timeline
from stoveops.plant.models import Battery
from stoveops.plant.prepared import execute
from stoveops.plant.readings import load_samples, merge_readings
from stoveops.process.errors import InputError
from stoveops.process.samples import to_ms
from stoveops.process.signals import SIGNALS, Sample

# Storing a sample from further ahead would make every true one look late until then.
MAX_CLOCK_LEAD = timedelta(minutes=5)
STRETCH_BREAK_MS = 3_600_000

_MARK_NEWEST = "UPDATE plant_battery SET latest_ms = %s, fresh_until = %s WHERE id = %s"
_MARK_UNLESS_OVERTAKEN = f"{_MARK_NEWEST} AND latest_ms = %s"


class Receipt(Struct):
    samples: int
    new: int  # newer than any before, so the control loop will see them
    conflicts: int  # values that differ from stored ones, which were kept


def store_samples(battery: Battery, samples: Sequence[Sample]) -> Receipt:
    """Store clean samples, all or none."""
    if not samples:
        return Receipt(0, 0, 0)
    samples = sorted(samples, key=lambda sample: to_ms(sample.time))
    fresh_until = _fresh_until(battery, samples[-1].time)
    times_ms = [to_ms(sample.time) for sample in samples]
    with transaction.atomic():
        latest_ms = _mark_newest(battery, times_ms[-1], fresh_until)
        merge_readings(
            battery,
            (
                (ms, r)
                for ms, sample in zip(times_ms, samples, strict=True)
                for r in sample.readings
            ),
        )
        conflicts = 0
        is_next = len(samples) == 1 and times_ms[0] > latest_ms
        if not (is_next and timeline.extend(battery, samples[0].readings, times_ms[0])):
            for stretch in _stretches(samples):
                conflicts += _settle(battery, stretch)
    if times_ms[-1] > latest_ms:
        battery.latest_ms, battery.fresh_until = times_ms[-1], fresh_until
    return Receipt(len(samples), len({ms for ms in times_ms if ms > latest_ms}), conflicts)


def _mark_newest(battery: Battery, time_ms: int, fresh_until: datetime | None) -> int:
    """Lock the timeline, and note the time if it is the newest. Gives the newest before it."""
    mark, latest_ms = (time_ms, fresh_until, battery.pk), battery.latest_ms
    if time_ms > latest_ms and execute(_MARK_UNLESS_OVERTAKEN, *mark, latest_ms):
        return latest_ms
    latest_ms = timeline.lock_timeline(battery)
    ahead = latest_ms > to_ms(timezone.now() + MAX_CLOCK_LEAD)
    if not battery.simulated and (ahead or battery.clock_was_set_back):
        latest_ms = 0  # our own clock has been set back, so that sample's time was false
    if time_ms > latest_ms:
        execute(_MARK_NEWEST, *mark)
    return latest_ms


def _fresh_until(battery: Battery, time: datetime) -> datetime | None:
    now = timezone.now()
    lifetime = timedelta(seconds=battery.site.stale_seconds)
    if battery.simulated:  # its clock may run faster than the wall's
        return now + lifetime
    if time - now > MAX_CLOCK_LEAD:
        raise InputError(
            f"The sample at {time.isoformat()} is {(time - now).total_seconds() / 60:.0f} minutes "
            "in the future. Check the sender's clock and time zone."
        )
    # A clock that runs well ahead hides a sample's age. In UTC, because a sum in the plant's zone
    # is an hour out when daylight saving ends.
    return min(time.astimezone(UTC), now) + lifetime if time - now <= lifetime else None


def _stretches(samples: Sequence[Sample]) -> Iterator[Sequence[Sample]]:
    """Split at long silences, so that two samples a year apart cost no more than two samples."""
    first = 0
    for index in range(1, len(samples)):
        if to_ms(samples[index].time) - to_ms(samples[index - 1].time) > STRETCH_BREAK_MS:
            yield samples[first:index]
            first = index
    yield samples[first:]


def _settle(battery: Battery, stretch: Sequence[Sample]) -> int:
    """Cut the timeline around merged samples, and count their values that were not taken."""
    first_ms, last_ms = to_ms(stretch[0].time), to_ms(stretch[-1].time)
    for stove in battery.stoves_by_name.values():
        timeline.recut(stove, first_ms, last_ms)
    stored = {
        (to_ms(sample.time), reading.stove): reading
        for sample in load_samples(battery, first_ms, last_ms)
        for reading in sample.readings
    }
    return sum(
        getattr(sent, name) not in (None, getattr(kept, name))
        for sample in stretch
        for sent in sample.readings
        if sent != (kept := stored[to_ms(sample.time), sent.stove])
        for name in ("phase", *SIGNALS)
    )
