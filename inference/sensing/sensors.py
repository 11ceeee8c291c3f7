"""Check each reading, and pass on only what can be trusted."""

from collections.abc import Mapping, Sequence

from inference.profile.traits import Profile
from inference.sensing.memory import SensorMemory
from inference.sensing.stove import Checked, StoveSensors
from stoveops.process.advice import HOLD, Valves
from stoveops.process.signals import Reading
from stoveops.process.site import Site


class Sensors:
    """The checks for one battery. With no profile they learn the plant as they go."""

    def __init__(self, site: Site, profile: Profile | None = None) -> None:
        stoves = profile.stoves if profile else {}
        self._stoves = {name: StoveSensors(site, stoves.get(name)) for name in site.battery.stoves}

    def check(
        self,
        memory: SensorMemory,
        now: float,
        readings: Sequence[Reading],
        written: Mapping[str, Valves] | None = None,
    ) -> dict[str, Checked]:
        """Updates `memory` in place. `written` is what was sent to the valves since last time."""
        checked = {}
        for reading in readings:
            name = reading.stove
            sensors = self._stoves[name]
            stove = memory.stoves.get(name)
            if stove is None or stove.basis != sensors.basis:
                stove = memory.stoves[name] = sensors.begin(stove, now, reading.phase)
            valves = written.get(name, HOLD) if written else HOLD
            checked[name] = sensors.check(stove, now, reading, valves, readings)
        return checked
