"""A plant's recent burns side by side, as block means since light-off."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from inference.profile import Profile, StoveProfile
from inference.profile.statistics import Floats
from stoveops.process.history import History, StoveHistory
from stoveops.process.phases import VALVE_OPEN
from stoveops.process.signals import Phase
from stoveops.process.site import Site
from stoveops.process.valves import follow

BLOCK_SECONDS = 15.0  # short beside the dome's lag, and long enough to quieten the gauges
MOST_BURNS = 32  # of each stove: about four days, and a bound on the time that a fit takes
LEAST_BURN_SECONDS = 900.0


@dataclass(frozen=True, slots=True)
class BurnTable:
    """Columns are indexed by block and then burn, with NaN where nothing is known."""

    block_seconds: float
    stove: NDArray[np.str_]  # of each burn
    ratio: Floats  # logarithm of the soft air/gas ratio over the stove's usual one
    dome: Floats
    waste_gas: Floats

    @property
    def since(self) -> Floats:
        """Seconds from light-off to the middle of each block."""
        return (np.arange(len(self.ratio)) + 0.5) * self.block_seconds


def recent_burns(site: Site, history: History) -> dict[str, list[StoveHistory]]:
    """The latest burns whose light-off is on record, for each stove that has any."""
    burns = {}
    for name in site.battery.stoves:
        if (record := history.get(name)) is not None:
            whole = [
                burn
                for burn in record.runs(Phase.ON_GAS, site.gap_seconds)
                if burn.time[-1] - burn.time[0] >= LEAST_BURN_SECONDS
                and len(record.between(burn.time[0] - site.gap_seconds, burn.time[0]))
            ]
            if whole:
                burns[name] = whole[-MOST_BURNS:]
    return burns


def tabulate(profile: Profile, burns: dict[str, list[StoveHistory]], seconds: float) -> BurnTable:
    """The first `seconds` of every burn."""
    named = [(name, burn) for name, own in burns.items() for burn in own]
    period = float(np.median([np.median(np.diff(burn.time)) for _, burn in named]))
    block = period * max(1, round(BLOCK_SECONDS / period))
    blocks = int(seconds / block)
    columns = np.empty((3, blocks, len(named)))
    for index, (name, burn) in enumerate(named):
        slots = ((burn.time - burn.time[0] + period / 2) // block).astype(np.intp)
        ratio = _log_ratio(profile.stoves[name], burn)
        for column, values in zip(
            columns, (ratio, burn["dome_temp"], burn["waste_gas_temp"]), strict=True
        ):
            column[:, index] = slot_means(slots, values, blocks)
    return BurnTable(block, np.array([name for name, _ in named]), *columns)


def slot_means(slots: NDArray[np.intp], values: Floats, count: int) -> Floats:
    """The mean of the known values in each of the first `count` slots, or NaN."""
    known = np.isfinite(values) & (slots >= 0) & (slots < count)
    totals = np.bincount(slots[known], values[known], count)
    counts = np.bincount(slots[known], minlength=count)
    return np.divide(totals, counts, out=np.full(count, np.nan), where=counts > 0)


def air_positions(stove: StoveProfile, record: StoveHistory) -> Floats:
    """An air valve that reports no position is taken to stay at its usual one."""
    return np.nan_to_num(record["air_valve"], nan=stove.air_valve.usual)


def _log_ratio(stove: StoveProfile, burn: StoveHistory) -> Floats:
    gas_valve = _through_backlash(burn["gas_valve"], stove.gas_valve.backlash)
    air_valve = _through_backlash(air_positions(stove, burn), stove.air_valve.backlash)
    ratio = stove.air.flows(air_valve, burn["air_pressure"])
    ratio /= stove.gas.flows(gas_valve, burn["gas_pressure"])
    return np.where(gas_valve > VALVE_OPEN, np.log(ratio / stove.usual_ratio), np.nan)


def _through_backlash(positions: Floats, backlash: float) -> Floats:
    if not backlash:
        return positions
    known, disc = np.isfinite(positions), 0.0
    discs = positions.copy()
    discs[known] = [disc := follow(disc, at, backlash / 2) for at in positions[known].tolist()]
    return discs
