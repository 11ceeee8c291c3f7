"""Record what passed through each stove in a run, and play it again at other firing rates.

A replay uses the simulator's own bricks and the run's own gas, blast and timetable. It takes a
fiftieth of the run's time, which is what makes a search for the best fixed rate affordable.
"""

from collections.abc import Callable, Iterable
from copy import deepcopy
from dataclasses import dataclass, field
from typing import NamedTuple

from stoveops.process.combustion import SECONDS_PER_HOUR, Flame, Fuel, air_heat
from stoveops.process.signals import Phase
from stoveops.process.trial import BLAST_SHORTFALL
from stoveops.simulator.battery import SimulatedBattery
from stoveops.simulator.bricks import Bricks

PIECE_SECONDS = 30.0


@dataclass(slots=True)
class Piece:
    """A stretch of one phase. All but the first three are sums over its seconds."""

    phase: Phase
    shared: bool  # another stove is on blast too
    fuel: Fuel
    seconds: float = 0.0
    energy: float = 0.0  # kJ of fuel
    air: float = 0.0
    blast: float = 0.0
    temp: float = 0.0
    a: float = 0.0
    b: float = 0.0


@dataclass
class Tape:
    """One stove's."""

    bricks: Bricks  # at the start
    set_point: float
    cold_blast: float
    design_air: float
    pieces: list[Piece] = field(default_factory=list)
    scored_from: int = 0  # the first piece after the warm-up


class Balance(NamedTuple):
    fuel: float = 0.0  # kJ
    heat: float = 0.0  # given to the blast, or added to the bricks
    short: float = 0.0  # seconds
    blowing: float = 0.0

    @property
    def fuel_per_heat(self) -> float:
        return self.fuel / self.heat

    @property
    def short_percent(self) -> float:
        return 100 * self.short / self.blowing


def total(balances: Iterable[Balance]) -> Balance:
    return Balance(*map(sum, zip(*balances, strict=True)))


class Recorder:
    def __init__(self, plant: SimulatedBattery) -> None:
        design, self.plant = plant.design, plant
        assert plant.set_point, "pacing needs a set point"
        air = design.gas_flow * design.best_ratio
        self.tapes = [
            Tape(
                deepcopy(own.bricks),
                plant.set_point,
                design.cold_blast_temp,
                air * own.build.air_valve,
            )
            for own in plant.stoves.values()
        ]

    def start_scoring(self) -> None:
        for tape in self.tapes:
            tape.scored_from = len(tape.pieces)

    def record(self) -> None:
        stoves, fuel = self.plant.stoves.values(), self.plant.supply.fuel
        seconds = self.plant.site.battery.sample_seconds
        overlap = sum(stove.phase is Phase.ON_BLAST for stove in stoves) > 1
        for stove, tape in zip(stoves, self.tapes, strict=True):
            # Gas goes on burning for as long as its valve takes to shut.
            phase = Phase.ON_GAS if stove.flame else stove.phase
            phase = Phase.CHANGEOVER if phase is Phase.ON_GAS and not stove.flame else phase
            shared = overlap and phase is Phase.ON_BLAST
            last = tape.pieces[-1] if tape.pieces else None
            if (
                not last
                or (last.phase, last.shared) != (phase, shared)
                or last.seconds >= PIECE_SECONDS
            ):
                tape.pieces.append(last := Piece(phase, shared, fuel))
            last.seconds += seconds
            last.blast += stove.blast_flow * seconds
            if flame := stove.flame:
                last.energy += stove.gas_flow * fuel.heating_value * seconds / SECONDS_PER_HOUR
                last.air += stove.air_flow * seconds
                last.temp += flame.temp * flame.a * seconds
                last.a += flame.a * seconds
                last.b += flame.b * seconds


def stored(bricks: Bricks) -> float:
    bricks.settle()
    return bricks.checkerwork.stored_heat(bricks.layers)


def play(
    tape: Tape, pieces: list[Piece], bricks: Bricks, scale: Callable[[Piece], float]
) -> Balance:
    """Each burning piece has its air and gas multiplied by `scale`."""
    fuel, heat, short, blowing = 0.0, -stored(bricks), 0.0, 0.0
    floor, cold = tape.set_point - BLAST_SHORTFALL, air_heat(tape.cold_blast)
    for piece in pieces:
        seconds = piece.seconds
        if piece.phase is Phase.ON_GAS:
            rate = scale(piece) / seconds
            bricks.fire(Flame(piece.temp / piece.a, 1.0, piece.a * rate, piece.b * rate), seconds)
            fuel += piece.energy * rate * seconds
        elif piece.phase is Phase.ON_BLAST:
            before, volume = bricks.outlet_temp, piece.blast * bricks.mixer_share(tape.set_point)
            bricks.blow(volume / seconds, seconds)
            bricks.settle()
            heat += volume * (air_heat(bricks.outlet_temp) - cold) / SECONDS_PER_HOUR
            blowing += seconds / (1 + piece.shared)
            if bricks.outlet_temp < floor and not piece.shared:
                fall = max(before - bricks.outlet_temp, 1e-9)
                short += seconds * min((floor - bricks.outlet_temp) / fall, 1.0)
        else:
            bricks.rest(seconds)
    return Balance(fuel, heat + stored(bricks), short, blowing)


def warmed_up(tape: Tape, scale: Callable[[Piece], float]) -> Bricks:
    bricks = deepcopy(tape.bricks)
    play(tape, tape.pieces[: tape.scored_from], bricks, scale)
    return bricks


def replay(tape: Tape, scale: Callable[[Piece], float] = lambda piece: 1.0) -> Balance:
    """The balance after the warm-up."""
    return play(tape, tape.pieces[tape.scored_from :], warmed_up(tape, scale), scale)
