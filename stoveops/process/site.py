"""The site file: what an engineer states about one battery."""

import re
import tomllib
from typing import Annotated, Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import msgspec
from msgspec import Meta, Struct

from stoveops.process.advice import say
from stoveops.process.errors import InputError

MAX_SITE_FILE_CHARACTERS = 200_000

Percent = Annotated[float, Meta(ge=0, le=100)]
Celsius = Annotated[float, Meta(ge=100, le=1700)]
Minutes = Annotated[float, Meta(ge=5, le=600)]
Ratio = Annotated[float, Meta(gt=0, le=20)]


class BatterySpec(Struct, frozen=True, forbid_unknown_fields=True):
    slug: str
    name: Annotated[str, Meta(min_length=1, max_length=100)]
    time_zone: str
    stoves: Annotated[tuple[str, ...], Meta(min_length=2, max_length=4)]
    on_gas_minutes: Minutes
    on_blast_minutes: Minutes
    sample_seconds: Annotated[float, Meta(ge=0.1, le=60)] = 3.0
    blast_set_point: Celsius | None = None

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[a-zA-Z0-9_-]{1,50}", self.slug):
            raise ValueError(
                say("slug {slug!r} must be 1 to 50 letters, digits, - or _", slug=self.slug)
            )
        if any(character < " " for character in self.name):
            raise ValueError(say("name must be one line of text"))
        for stove in self.stoves:
            # A dot would make tag names such as "S1.dome_temp" ambiguous.
            if not re.fullmatch(r"\w([\w #-]{0,18}[\w#])?", stove):
                raise ValueError(
                    say(
                        "stove name {stove!r} must be 1 to 20 letters, digits, spaces, #, - or _",
                        stove=stove,
                    )
                )
        if len({stove.casefold() for stove in self.stoves}) < len(self.stoves):
            raise ValueError(say("two stoves have the same name"))
        try:
            ZoneInfo(self.time_zone)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError(
                say(
                    "time_zone {time_zone!r} is not a zone name such as 'Asia/Shanghai'",
                    time_zone=self.time_zone,
                )
            ) from None


class Limits(Struct, frozen=True, forbid_unknown_fields=True):
    dome_target: Celsius
    dome_max: Celsius
    waste_gas_max: Celsius
    gas_pressure_min: Annotated[float, Meta(ge=0, le=100)]  # kPa
    gas_valve: tuple[Percent, Percent]
    air_valve: tuple[Percent, Percent]
    valve_step_max: Annotated[float, Meta(gt=0, le=10)] = 1.0  # % of travel per sample
    valve_rate_max: Annotated[float, Meta(gt=0, le=600)] = 20.0  # % of travel per minute
    air_gas_ratio: tuple[Ratio, Ratio] | None = None  # metered; None is the usual ratio ±15%
    light_off_seconds: Annotated[float, Meta(ge=0, le=1800)] = 60.0

    def __post_init__(self) -> None:
        if self.dome_target >= self.dome_max:
            raise ValueError(say("dome_target must be below dome_max"))
        for name in ("gas_valve", "air_valve", "air_gas_ratio"):
            bounds = getattr(self, name)
            if bounds and bounds[0] >= bounds[1]:
                raise ValueError(
                    say(
                        "{name} must be [lowest, highest], not {bounds}",
                        name=name,
                        bounds=str(list(bounds)),
                    )
                )


class Site(Struct, frozen=True, forbid_unknown_fields=True):
    battery: BatterySpec
    limits: Limits
    link: dict[str, Any] | None = None  # its shape depends on the protocol: see stoveops.links

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.battery.time_zone)

    @property
    def stale_seconds(self) -> float:
        """Readings older than this are not live, and never cause a move."""
        return max(8.0, 2.5 * self.battery.sample_seconds)

    @property
    def gap_seconds(self) -> float:
        """A silence longer than this is a gap: nothing is assumed about what happened in it."""
        return max(60.0, 5 * self.battery.sample_seconds)


def parse_site(text: str) -> Site:
    if len(text) > MAX_SITE_FILE_CHARACTERS:
        raise InputError(
            say("A site file holds at most {most:,} characters.", most=MAX_SITE_FILE_CHARACTERS)
        )
    try:
        return msgspec.convert(tomllib.loads(text), Site)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(say("The site file is not valid TOML: {why}", why=str(error))) from None
    except msgspec.ValidationError as error:
        raise InputError(
            say("The site file is wrong: {why}", why=str(error).replace("`$.", "`"))
        ) from None
