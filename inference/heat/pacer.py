"""Follow a battery's stored heat sample by sample, and plan about once a minute."""

from zlib import crc32

from inference.heat import tracking
from inference.heat.battery import Battery
from inference.heat.memory import Gathering, HeatMemory
from inference.heat.model import HeatModel
from inference.heat.planning import Planning
from inference.heat.timetable import Timetable
from inference.heat.verdict import judge
from inference.profile import Profile
from stoveops.process.advice import Burner
from stoveops.process.pacing import Demand
from stoveops.process.signals import Phase, Reading
from stoveops.process.site import Site

PACED_BY = "optimizer"
PLAN_SECONDS, COUNTDOWN_SECONDS, VERDICT_SECONDS = 60.0, 180.0, 900.0
LONGEST_GAP = 600.0  # seconds over which the stoves are taken to have carried on as they were
# Gas is short when its pressure is near the least allowed, and well under the usual.
NEAR_LEAST_PRESSURE, UNDER_USUAL_PRESSURE = 1.25, 0.8
GAS_VALVE_WIDE = 1.0  # % from the top of its range
SHORTAGE_CUT, SHORTAGE_RELIEF, LEAST_GAS_LEFT = 0.08, 0.02, 0.4  # of the firing, in each plan


class Pacer:
    def __init__(self, site: Site, profile: Profile, model: HeatModel) -> None:
        self.battery = Battery(site, profile, model)
        # Batteries that share a worker take turns to plan.
        self.offset = crc32(site.battery.slug.encode()) % VERDICT_SECONDS

    def update(
        self,
        memory: HeatMemory,
        now: float,
        readings: list[Reading],
        burners: dict[str, Burner],
        demand: Demand,
    ) -> None:
        """Take in a sample, and set the `pace` of each burner that has one."""
        battery, before, memory.time = self.battery, memory.time, now
        if now - before > max(LONGEST_GAP, battery.site.gap_seconds):
            _lose_track(memory, now)
        changes = {}
        for reading in readings:
            phase, known = tracking.phase_of(battery, reading), memory.gathered.get(reading.stove)
            if phase and (known is None or known.phase is not phase):
                changes[reading.stove] = phase
        if changes:
            self._change_phases(memory, now, changes)
        tracking.gather(battery, memory, readings, burners)
        due = self._passed(before, now, PLAN_SECONDS)
        if memory.gathered and (due or changes or demand != memory.demand):
            if due:
                self._watch_gas_main(memory, burners)
            if memory.followed < now or memory.gathered.keys() - memory.stores.keys():
                tracking.catch_up(battery, memory, now)
            self._judge(memory, before, demand, due)
            steered = [name for name, burner in burners.items() if burner.steered_by == PACED_BY]
            memory.demand = demand
            memory.plan = Planning(battery, memory, steered).plan(now)
        for name, burner in burners.items():
            burner.pace = memory.paces.get(name)

    def _passed(self, before: float, now: float, period: float) -> bool:
        return (now + self.offset) // period > (before + self.offset) // period

    def _change_phases(self, memory: HeatMemory, now: float, changes: dict[str, Phase]) -> None:
        if memory.stores:
            tracking.catch_up(self.battery, memory, now)
        for name, phase in changes.items():
            if phase is Phase.ON_BLAST and name in memory.stores:
                tracking.hand_over(self.battery, memory, name)
            memory.gathered[name] = Gathering(phase)

    def _judge(self, memory: HeatMemory, before: float, demand: Demand, due: bool) -> None:
        # The first verdict waits for its turn, or a restart would judge every battery at once.
        first = memory.verdict is None and memory.plan is not None and due
        counting_down = memory.verdict and memory.verdict.minutes
        period = COUNTDOWN_SECONDS if counting_down else VERDICT_SECONDS
        stale = first or (memory.plan and self._passed(before, memory.time, period))
        if self.battery.set_point(demand) and (stale or demand != memory.demand):
            if self.battery.set_point(demand) != self.battery.set_point(memory.demand):
                memory.mixed_to = 0.0
            memory.verdict = judge(self.battery, memory, demand) if memory.timetable.queue else None

    def _watch_gas_main(self, memory: HeatMemory, burners: dict[str, Burner]) -> None:
        short = any(map(self._starved, burners.values()))
        left = memory.gas_left + (-SHORTAGE_CUT if short else SHORTAGE_RELIEF)
        memory.gas_left = min(max(left, LEAST_GAS_LEFT), 1.0)

    def _starved(self, burner: Burner) -> bool:
        limits, reading = self.battery.site.limits, burner.reading
        usual, pressure = self.battery.profiles[reading.stove].gas.pressure, reading.gas_pressure
        if pressure is None or pressure > UNDER_USUAL_PRESSURE * usual:
            return False
        wide_open = (reading.gas_valve or 0.0) > limits.gas_valve[1] - GAS_VALVE_WIDE
        return wide_open or pressure < NEAR_LEAST_PRESSURE * limits.gas_pressure_min


def _lose_track(memory: HeatMemory, now: float) -> None:
    """Anything may have happened, so each stove is placed afresh by its readings."""
    memory.followed, memory.timetable, memory.plan, memory.verdict = now, Timetable(), None, None
    memory.gathered, memory.stores, memory.paces, memory.short = {}, {}, {}, 0.0
