"""What people have told the control loop to do with a stove."""

from enum import StrEnum

from msgspec import Struct

from stoveops.process.advice import HOLD, Valves

CONTROLLERS = ("expert", "rl", "cbr", "optimizer")


class Mode(StrEnum):
    OFF = "off"
    SHADOW = "shadow"
    ADVISORY = "advisory"
    AUTO = "auto"


class Orders(Struct, frozen=True):
    mode: Mode = Mode.AUTO
    main: str = "expert"
    fallback: str | None = None  # None picks the best commissioned one that needs no flow meter
    failover: bool = True  # False leaves `main` in charge, able or not
    gas_envelope: tuple[float, float] | None = None  # in auto; None is the site's limits
    air_envelope: tuple[float, float] | None = None
    approved: Valves = HOLD  # in advisory: the target that a supervisor has authorised
