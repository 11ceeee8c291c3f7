"""Run a controller in closed loop on a simulated plant or a twin, and score it."""

from collections import Counter, deque
from collections.abc import Callable, Mapping
from typing import Protocol

from msgspec import Struct

from stoveops.process.advice import Valves
from stoveops.process.combustion import SECONDS_PER_HOUR
from stoveops.process.signals import Reading, Sample
from stoveops.process.site import Site

SETTLING_SECONDS = 600.0  # flame loss counts from ten minutes after light-off
BLAST_SHORTFALL = 5.0  # °C under the set point that counts as short
POSITION_TOLERANCE = 0.051  # %: positions are reported to a tenth
KJ_PER_GJ = 1e6

Decide = Callable[[Sample], Mapping[str, Valves]]


class Firing(Struct):
    """What is really happening in a burning stove, which no controller is shown."""

    burn_seconds: float
    flame_loss: float  # °C below the hottest flame that any gas flow gives at this air flow
    fuel: float  # kW
    unburnt: float  # kW
    dome_temp: float
    waste_gas_temp: float
    best_ratio: float  # air/gas as healthy meters would show it


class Truth(Struct):
    firing: dict[str, Firing]  # of the stoves on gas
    blast_temp: float | None = None  # None when nothing blows, or the plant models no blast
    blast_heat: float = 0.0  # kW given to the blast


class Plant(Protocol):
    site: Site

    def step(self) -> Sample:
        """Advance by one sample period, and report."""
        ...

    def move(self, stove: str, valves: Valves) -> object:
        """Send a burning stove's valves to these positions."""
        ...

    def truth(self) -> Truth:
        """The state behind the latest sample."""
        ...


class Score(Struct, frozen=True, kw_only=True):
    hours: float
    burn_hours: float  # summed over the stoves
    flame_loss: float  # °C, mean from ten minutes after light-off
    unburnt: float  # % of the fuel's energy
    valve_travel: float  # % of travel ordered per burn hour, both valves
    moves: float  # per burn hour
    breaches: dict[str, int]  # samples, by the name of the limit in the site file
    dome_mean: float  # °C, over the same time as the flame loss
    dome_peak: float
    waste_gas_peak: float
    fuel: float  # GJ
    blast_heat: float  # GJ
    blast_mean: float | None  # °C
    blast_min: float | None
    blast_short: float | None  # % of the time more than 5 °C under the set point


def run_trial(plant: Plant, decide: Decide, hours: float) -> Score:
    """Show `decide` every sample for `hours`, and send its moves to the plant unguarded."""
    tally = _Tally(plant.site)
    for _ in range(round(hours * SECONDS_PER_HOUR / plant.site.battery.sample_seconds)):
        sample = plant.step()
        tally.add_truth(plant.truth())
        moves = decide(sample)
        for reading in sample.readings:
            if valves := moves.get(reading.stove):
                tally.add_move(reading, valves)
                plant.move(reading.stove, valves)
    return tally.score()


class _Orders(Struct):
    """What one valve has been told in this burn."""

    position: float
    last_minute: deque[tuple[float, float]]  # time and signed travel


class _Tally:
    def __init__(self, site: Site) -> None:
        self.limits, self.set_point = site.limits, site.battery.blast_set_point
        self.period = site.battery.sample_seconds
        self.samples = self.burning = self.settled = self.moves = 0
        self.flame_loss = self.dome = self.fuel = self.unburnt = self.travel = 0.0
        self.dome_peak = self.waste_gas_peak = self.blast_heat = 0.0
        self.blast_temps: list[float] = []
        self.breaches: Counter[str] = Counter()
        self.orders: dict[str, dict[str, _Orders]] = {}

    def add_truth(self, truth: Truth) -> None:
        self.samples += 1
        for firing in truth.firing.values():
            self._add_firing(firing)
        for stove in self.orders.keys() - truth.firing.keys():
            del self.orders[stove]
        if truth.blast_temp is not None:
            self.blast_temps.append(truth.blast_temp)
            self.blast_heat += truth.blast_heat

    def _add_firing(self, firing: Firing) -> None:
        self.burning += 1
        self.fuel += firing.fuel
        self.unburnt += firing.unburnt
        if firing.burn_seconds >= SETTLING_SECONDS:
            self.settled += 1
            self.flame_loss += firing.flame_loss
            self.dome += firing.dome_temp
        if firing.dome_temp > self.dome_peak:
            self.dome_peak = firing.dome_temp
        if firing.waste_gas_temp > self.waste_gas_peak:
            self.waste_gas_peak = firing.waste_gas_temp
        if firing.dome_temp > self.limits.dome_max:
            self.breaches["dome_max"] += 1
        if firing.waste_gas_temp > self.limits.waste_gas_max:
            self.breaches["waste_gas_max"] += 1

    def add_move(self, reading: Reading, valves: Valves) -> None:
        orders = self.orders.setdefault(reading.stove, {})
        before = self.travel
        for valve, target in (("gas_valve", valves.gas), ("air_valve", valves.air)):
            if target is not None:
                measured = getattr(reading, valve)
                if valve not in orders:
                    orders[valve] = _Orders(target if measured is None else measured, deque())
                self._add_order(valve, orders[valve], measured, target)
        self.moves += self.travel > before

    def _add_order(
        self, valve: str, orders: _Orders, measured: float | None, target: float
    ) -> None:
        now, travel = self.samples * self.period, target - orders.position
        self.travel += abs(travel)
        orders.position = target
        orders.last_minute.append((now, travel))
        while orders.last_minute[0][0] <= now - 60:
            orders.last_minute.popleft()
        # A step may start from the last order or from the measured position.
        step = abs(travel) if measured is None else min(abs(travel), abs(target - measured))
        rate = abs(sum(travel for _, travel in orders.last_minute))
        low, high = getattr(self.limits, valve)
        excesses = (
            (valve, max(low - target, target - high)),
            ("valve_step_max", step - self.limits.valve_step_max),
            ("valve_rate_max", rate - self.limits.valve_rate_max),
        )
        for limit, excess in excesses:
            if excess > POSITION_TOLERANCE:
                self.breaches[limit] += 1

    def score(self) -> Score:
        burn_hours = self.burning * self.period / SECONDS_PER_HOUR
        blast, short = self.blast_temps, None
        if blast and self.set_point is not None:
            floor = self.set_point - BLAST_SHORTFALL
            short = 100 * sum(temp < floor for temp in blast) / len(blast)
        return Score(
            hours=self.samples * self.period / SECONDS_PER_HOUR,
            burn_hours=burn_hours,
            flame_loss=_mean(self.flame_loss, self.settled),
            unburnt=100 * _mean(self.unburnt, self.fuel),
            valve_travel=_mean(self.travel, burn_hours),
            moves=_mean(self.moves, burn_hours),
            breaches=dict(self.breaches),
            dome_mean=_mean(self.dome, self.settled),
            dome_peak=self.dome_peak,
            waste_gas_peak=self.waste_gas_peak,
            fuel=self.fuel * self.period / KJ_PER_GJ,
            blast_heat=self.blast_heat * self.period / KJ_PER_GJ,
            blast_mean=sum(blast) / len(blast) if blast else None,
            blast_min=min(blast, default=None),
            blast_short=short,
        )


def _mean(total: float, weight: float) -> float:
    return total / weight if weight else 0.0
