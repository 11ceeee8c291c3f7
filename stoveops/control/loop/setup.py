"""All that the tick knows of a battery and that does not change between samples."""

from collections.abc import Iterable, Sequence
from typing import Any
from zlib import crc32

import msgspec

from inference.controllers.expert import Expert
from inference.controllers.optimizer import Optimizer
from inference.heat.memory import HeatMemory
from inference.heat.model import HeatModel
from inference.heat.pacer import Pacer
from inference.profile import Profile
from inference.profile.transfer import covering
from inference.seeking import Seeker, SeekerMemory
from inference.sensing import SensorMemory, Sensors
from stoveops.process.advice import Controller
from stoveops.process.site import Site

SENSORS, SEEKER, PACER = "sensors", "seeker", "pacer"
DEFAULT_RANKING = ("optimizer", "rl")


class Setup:
    """Build one for each battery and keep it until its site, profile or models change.

    The expert is always there, and the optimizer when there is a profile. `controllers` adds to
    them, or replaces one by name. `ranking` lists those fit to be a fallback, best first.
    """

    def __init__(
        self,
        site: Site,
        profile: Profile | None = None,
        controllers: Iterable[Controller[Any]] = (),
        ranking: Sequence[str] | None = None,
        heat: HeatModel | None = None,
    ) -> None:
        if profile:
            profile = covering(site, profile)  # the site may have gained a stove since
        self.site = site
        self.profile = profile
        self.heat = heat
        self.sensors = Sensors(site, profile)
        self.seeker = Seeker(site, profile) if profile else None
        self.pacer = Pacer(site, profile, heat) if profile and heat else None
        built_in: list[Controller[Any]] = [Expert(site, profile)]
        if profile:
            built_in.append(Optimizer(site, profile))
        self.controllers = {each.name: each for each in (*built_in, *controllers)}
        self.fallbacks = tuple(
            name
            for name in (DEFAULT_RANKING if ranking is None else ranking)
            if name in self.controllers and not self.controllers[name].needs_flow_meters
        )
        self.memory_types: dict[str, type[Any]] = {SENSORS: SensorMemory, SEEKER: SeekerMemory}
        self.memory_types |= {name: each.memory_type for name, each in self.controllers.items()}
        # A stored memory is used only by what has the same stamp as its maker.
        plant = (site.battery.stoves, site.battery.sample_seconds, profile)
        plant_stamp = crc32(msgspec.msgpack.encode(plant))
        self.stamps = {
            name: crc32(
                str(getattr(self.controllers.get(name), "version", "")).encode(), plant_stamp
            )
            for name in self.memory_types
        }
        if self.pacer:
            self.memory_types[PACER] = HeatMemory
            self.stamps[PACER] = crc32(msgspec.msgpack.encode(heat), plant_stamp)
        self.stamps[SENSORS] = 0  # they notice a new profile themselves, and keep their doubts
        self.decoders = {
            name: msgspec.msgpack.Decoder(kind) for name, kind in self.memory_types.items()
        }
