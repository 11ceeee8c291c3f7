"""The simulator as a link, in this process."""

from datetime import UTC, datetime, timedelta

from stoveops.links.base import Link, Raw, Scan
from stoveops.links.handshake import APP_HEARTBEAT
from stoveops.links.plc.program import Plc
from stoveops.links.settings import SimulatedSettings
from stoveops.process.site import Site
from stoveops.simulator.battery import SimulatedBattery
from stoveops.simulator.designs import DESIGNS
from stoveops.simulator.faults import Fault

# Further behind the wall's clock than this, as after a laptop's sleep, the simulator skips ahead.
MAX_LAG = timedelta(seconds=30)
MAX_SKIPPED_STEPS = 2_000  # in one poll: about 0.1 s of work

# Each battery's simulator outlives its link, so that an edited site file does not reset the plant.
_running: dict[str, SimulatedBattery] = {}


def hand_over(slug: str, simulator: SimulatedBattery) -> None:
    """Have this battery's link continue from a simulator that has already made its history."""
    _running[slug] = simulator


class SimulatedLink(Link[SimulatedSettings]):
    """Goes through the simulated PLC's checks. Its operator grants remote at every heartbeat."""

    def __init__(self, settings: SimulatedSettings, site: Site, stored_until: datetime) -> None:
        super().__init__(settings, site)
        design, simulator = DESIGNS[settings.design], _running.get(site.battery.slug)
        if simulator is None or simulator.design != design or simulator.time < stored_until:
            start = max(stored_until, datetime.now(UTC).replace(microsecond=0))
            simulator = SimulatedBattery(design, settings.seed, start)
            hand_over(site.battery.slug, simulator)
        simulator.clear()  # `follow` starts the listed faults again
        self._plc = Plc(simulator, site.limits, settings)
        self._polled = False
        self._faults: dict[int, Fault] = {}

    def follow(self, listed: dict[int, Fault]) -> list[int]:
        """Have exactly these faults, by their ids. Gives the ids of those whose time is over."""
        simulator = self._plc.battery
        for key in self._faults.keys() - listed.keys():
            simulator.clear(self._faults[key])
        for key in listed.keys() - self._faults.keys():
            simulator.inject(listed[key])
        self._faults = listed
        return [key for key, fault in listed.items() if fault not in simulator.faults]

    def mix_to(self, set_point: float | None) -> None:
        """Do what an operator would at the PLC, if the plant has a mixer."""
        if set_point and self._plc.battery.set_point:
            self._plc.battery.set_point = set_point

    async def poll(self) -> Scan:
        if self._polled:  # the PLC made the first sample as it started
            self._plc.step()
        self._polled = True
        for _ in range(MAX_SKIPPED_STEPS):
            if self._plc.battery.time > datetime.now(UTC) - MAX_LAG:
                break
            self._plc.step()
        return await self.read()

    async def _open(self) -> None:
        pass

    async def _close(self) -> None:
        pass

    async def _read(self) -> Scan:
        image = self._plc.image()
        return Scan(self._plc.sample.time, {name: Raw(image[name]) for name in self.read_tags})

    async def _write(self, raw: dict[str, float]) -> None:
        self._plc.write(raw)
        if APP_HEARTBEAT in raw:
            self._plc.arm(*self._plc.stoves)
