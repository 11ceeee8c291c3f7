"""Find the valve moves in a plant's history that brought the dome nearer its target."""

from collections.abc import Iterator

import numpy as np

from casebase.blast.faults import fault_of
from casebase.dome.case import MAX_STEP, DomeSettings, Move, effect_of, problem
from casebase.retrieval.attribute import known
from stoveops.process.cycles import cycles_in
from stoveops.process.history import History, StoveHistory
from stoveops.process.signals import SIGNALS, Reading
from stoveops.process.site import Site

MAX_SEEDS = 300  # for each stove: few enough to review, and the latest are kept
SETTLING_SECONDS = 300  # after light-off the dome rises too fast to show a move's effect
MOVE_SECONDS = 30  # steps within this time are one move
MEAN_SECONDS = 15  # over which readings are averaged, against noise
MIN_STEP = 0.3  # % of travel
# A move that only made up for a change of pressure teaches nothing, and nor does a tiny one.
STEADY_PRESSURE = 0.02
RATIO_CHANGES = (0.008, 0.08)


def moves_in(site: Site, history: History) -> list[Move]:
    moves: list[Move] = []
    for stove, rows in history.items():
        own: list[Move] = []
        for cycle in reversed(cycles_in(rows, site)):
            burn = rows.between(cycle.gas_start_ms / 1000, cycle.gas_end_ms / 1000)
            if not cycle.excluded and len(own) < MAX_SEEDS and _sound(site, burn):
                own = [*_moves_of_burn(site, stove, burn), *own]
        moves += own[-MAX_SEEDS:]
    return moves


def _sound(site: Site, burn: StoveHistory) -> bool:
    """The dome and the gas valve were recorded, and no meter that was recorded had failed."""
    meters = [name for name in ("gas_flow", "air_flow") if np.isfinite(burn[name]).any()]
    return not any(fault_of(site, burn, name) for name in ("dome_temp", "gas_valve", *meters))


def _moves_of_burn(site: Site, stove: str, burn: StoveHistory) -> Iterator[Move]:
    settings, time, valve = DomeSettings(), burn.time, burn["gas_valve"]
    steps = np.interp(time + MOVE_SECONDS, time, valve) - valve
    begins = (np.abs(steps) >= MIN_STEP) & (np.diff(valve, append=np.nan) * steps > 0)
    free_from = time[0] + SETTLING_SECONDS + settings.lag_seconds
    for start in time[begins & (time < time[-1] - settings.lag_seconds)]:
        if start >= free_from:
            free_from = start + settings.lag_seconds
            if move := _judged(site, stove, burn, float(start), settings):
                yield move


def _judged(
    site: Site, stove: str, burn: StoveHistory, start: float, settings: DomeSettings
) -> Move | None:
    lag = settings.lag_seconds
    times = (start - lag, start, start + MOVE_SECONDS + MEAN_SECONDS, start + lag)
    earlier, before, moved, after = (_around(stove, burn, time) for time in times)
    minutes = (start - burn.time[0]) / 60
    values = problem(before, site.limits.dome_target, minutes, earlier.waste_gas_temp)
    if not (earlier.dome_temp and before.dome_temp and after.dome_temp):
        return None
    move = Move(
        stove=stove,
        start_ms=round(start * 1000),
        values={name: round(value, 3) for name, value in values.items()},
        gas_step=_step(before.gas_valve, moved.gas_valve),
        air_step=_step(before.air_valve, moved.air_valve),
    )
    effect = effect_of(move, after.dome_temp - 2 * before.dome_temp + earlier.dome_temp)
    trim = move.gas_step and max(abs(move.gas_step), abs(move.air_step)) <= MAX_STEP
    deviated = abs(values["dome_error"]) > settings.deviation
    if not (effect and trim and deviated and _changed_ratio(move, after)):
        return None
    move.effect = effect
    return move


def _around(stove: str, burn: StoveHistory, time: float) -> Reading:
    """The mean of the readings just before `time`."""
    first, last = np.searchsorted(burn.time, (time - MEAN_SECONDS, time), side="right")
    window = slice(min(first, last - 1), last)
    return Reading(stove, None, **known({name: burn[name][window].mean() for name in SIGNALS}))  # type: ignore[arg-type]


def _step(before: float | None, after: float | None) -> float:
    step = 0.0 if before is None or after is None else after - before
    return round(step, 1) if abs(step) >= MIN_STEP else 0.0


def _changed_ratio(move: Move, after: Reading) -> bool:
    """Whether the move, and not the gas pressure, made a modest change to the mixture."""
    pressure = move.values.get("gas_pressure")
    if pressure and after.gas_pressure and abs(after.gas_pressure / pressure - 1) > STEADY_PRESSURE:
        return False
    if "gas_air_ratio" not in move.values or not (after.gas_flow and after.air_flow):
        return True
    change = after.gas_flow / after.air_flow / move.values["gas_air_ratio"] - 1
    return RATIO_CHANGES[0] <= change * np.sign(move.gas_step - move.air_step) <= RATIO_CHANGES[1]
