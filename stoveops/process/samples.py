"""Turn what a plant sends into samples that the rest of the program can trust."""

from datetime import UTC, datetime

import msgspec
from msgspec.structs import replace

from stoveops.process.errors import InputError
from stoveops.process.phases import infer_phase
from stoveops.process.signals import SIGNALS, Reading, Sample
from stoveops.process.site import Site

YEARS = range(1980, 2200)

_decoder = msgspec.json.Decoder(Sample | list[Sample])


def parse_samples(text: bytes | str, site: Site) -> list[Sample]:
    """Clean samples from JSON that holds one sample or a list of them."""
    try:
        decoded = _decoder.decode(text)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise InputError(f"Not a valid sample: {error}") from None
    samples = decoded if isinstance(decoded, list) else [decoded]
    return [clean_sample(sample, site) for sample in samples]


def clean_sample(sample: Sample, site: Site) -> Sample:
    """The sample with its time in the plant's zone, impossible values blanked and phases known."""
    named = [reading.stove for reading in sample.readings]
    for stove in named:
        if stove not in site.battery.stoves:
            known = ", ".join(site.battery.stoves)
            raise InputError(f"Unknown stove {stove[:40]!r}. This battery has {known}.")
        if named.count(stove) > 1:
            raise InputError(f"Stove {stove} appears twice in the sample at {sample.time}.")
    if not named:
        raise InputError(f"The sample at {sample.time} has no readings.")
    return Sample(_plant_time(sample.time, site), [clean_reading(r) for r in sample.readings])


def clean_reading(reading: Reading) -> Reading:
    if unknown := [name for name in reading.bad if name not in SIGNALS]:
        raise InputError(f"`bad` names {unknown[0][:40]!r}, which is not a signal.")
    bad = tuple(
        name
        for name, signal in SIGNALS.items()
        if name in reading.bad
        or ((value := getattr(reading, name)) is not None and not signal.is_possible(value))
    )
    if bad:
        reading = replace(reading, bad=bad, **dict.fromkeys(bad))
    if reading.phase is None:
        reading = replace(reading, phase=infer_phase(reading))
    return reading


def _plant_time(time: datetime, site: Site) -> datetime:
    if time.year not in YEARS:
        raise InputError(f"The time {time} is not between {YEARS[0]} and {YEARS[-1]}.")
    if time.tzinfo is None:
        time = time.replace(tzinfo=site.zone)
        if time.utcoffset() != time.replace(fold=1).utcoffset():
            raise InputError(
                f"The time {time:%Y-%m-%d %H:%M:%S} is skipped or repeated by a daylight-saving "
                f"change in {site.battery.time_zone}. Send it with its UTC offset."
            )
    return time.astimezone(site.zone)


def to_ms(time: datetime) -> int:
    """Milliseconds since 1970, the form in which readings keep their time."""
    return round(time.timestamp() * 1000)


def from_ms(time_ms: int) -> datetime:
    return datetime.fromtimestamp(time_ms / 1000, UTC)
