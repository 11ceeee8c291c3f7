"""Cut a history into what the fit needs: the battery's habits, and each stove's stretches."""

from itertools import pairwise
from math import isnan
from statistics import median

import numpy as np
from msgspec import Struct

from inference.heat.following import OUTLET_SECONDS, Stretch
from inference.heat.model import StoveHeat
from inference.profile import StoveProfile
from inference.profile.statistics import Floats, median_or, robust_spread
from stoveops.process.cycles import CutCycle, cycles_in
from stoveops.process.history import PHASE_CODES, PHASES_BY_CODE, History, StoveHistory
from stoveops.process.phases import BLAST_FLOWING
from stoveops.process.signals import Phase
from stoveops.process.site import Site

STRETCHES_A_BLOW = 20
FLAT = 4.0  # °C: no stove falls so little in a third of its blow, unless a mixer hides it
FLOW_RISE = 1.03  # through a blow: the meter then shows the stove's share, and not the whole
ON_BLAST = PHASE_CODES[Phase.ON_BLAST]


class Habits(Struct, frozen=True):
    cycles: dict[str, list[CutCycle]]  # the whole ones
    order: tuple[str, ...]
    turns: dict[str, float]
    turn_spread: float  # seconds
    blow: float  # seconds on blast, with the overlap
    purge: float
    lead: float
    mixer: bool
    blast_flow: float | None


def blow_of(cycle: CutCycle) -> tuple[float, float]:
    assert cycle.blast_start_ms and cycle.blast_end_ms, "a whole cycle has a blow"
    return cycle.blast_start_ms / 1000, cycle.blast_end_ms / 1000


def whole_cycles(site: Site, record: StoveHistory) -> list[CutCycle]:
    return [cycle for cycle in cycles_in(record, site) if cycle.finished and not cycle.excluded]


def habits_of(site: Site, history: History, cycles: dict[str, list[CutCycle]]) -> Habits:
    blows = sorted((*blow_of(cycle), name) for name, own in cycles.items() for cycle in own)
    blow = median(end - start for start, end, _ in blows)
    turns: dict[str, list[float]] = {name: [] for name in history}
    follows: dict[str, list[str]] = {name: [] for name in history}
    for (start, end, name), (next_start, _, next_name) in pairwise(blows):
        if next_start < end + blow / 4:
            turns[name].append(next_start - start)
            follows[name].append(next_name)
    turn = median_or(np.concatenate([*turns.values()]), blow)
    usual = {name: median_or(np.array(own), turn) for name, own in turns.items()}
    rests = [
        after.gas_start_ms / 1000 - blow_of(before)[1]
        for own in cycles.values()
        for before, after in pairwise(own)
    ]
    records = [history[name].between(start + OUTLET_SECONDS, end) for start, end, name in blows]
    lead = median(blow_of(c)[0] - c.gas_end_ms / 1000 for own in cycles.values() for c in own)
    return Habits(
        cycles,
        _order(site, follows),
        usual,
        robust_spread(np.array([each - usual[name] for name in turns for each in turns[name]])),
        blow,
        median_or(np.array(rests), lead) + blow - turn,
        lead,
        _has_mixer(records),
        _whole_blast_flow(records),
    )


def _order(site: Site, follows: dict[str, list[str]]) -> tuple[str, ...]:
    order, left = [site.battery.stoves[0]], list(site.battery.stoves[1:])
    while left:
        order.append(max(left, key=follows[order[-1]].count))
        left.remove(order[-1])
    return tuple(order)


def _tenth(blow: StoveHistory, signal: str, which: int) -> float:
    return median_or(np.array_split(blow[signal], 10)[which], np.nan)


def _has_mixer(blows: list[StoveHistory]) -> bool:
    falls = np.array([_tenth(b, "blast_temp", 1) - _tenth(b, "blast_temp", 4) for b in blows])
    mixed = np.array([_tenth(b, "outlet_temp", 1) - _tenth(b, "blast_temp", 1) for b in blows])
    mixed -= [_tenth(b, "outlet_temp", 8) - _tenth(b, "blast_temp", 8) for b in blows]
    return bool(np.mean(falls < FLAT) > 0.25 or median_or(mixed, 0.0) > 3 * FLAT)


def _whole_blast_flow(blows: list[StoveHistory]) -> float | None:
    early, late = (np.array([_tenth(b, "blast_flow", at) for b in blows]) for at in (1, 8))
    flowing = early > BLAST_FLOWING
    if not flowing.any() or median_or(late[flowing] / early[flowing], 1.0) > FLOW_RISE:
        return None
    return median_or((early + late)[flowing] / 2, float(np.median(early[flowing])))


def stretches_of(
    site: Site, history: History, name: str, own: StoveHeat, profile: StoveProfile, habits: Habits
) -> list[list[Stretch]]:
    """Of the stove's whole cycles, in runs that each start at a light-off and have no break."""
    runs: list[list[float]] = []
    for cycle in habits.cycles[name]:
        start, end = cycle.gas_start_ms / 1000, blow_of(cycle)[1] + 0.001
        if runs and start - runs[-1][1] < habits.blow:
            runs[-1][1] = end
        else:
            runs.append([start, end])
    records = [history[name].between(start, end) for start, end in runs]
    others = [record for other, record in history.items() if other != name and len(record)]
    return [
        _cut(record, _columns(site, record, others, own, profile, habits), habits.blow)
        for record in (record.rows(record.phase != 0) for record in records)
    ]


def _columns(
    site: Site,
    record: StoveHistory,
    others: list[StoveHistory],
    own: StoveHeat,
    profile: StoveProfile,
    habits: Habits,
) -> list[Floats]:
    """In the order of a Stretch's fields."""
    flows = []
    for line, curve in (("gas", profile.gas), ("air", profile.air)):
        soft = curve.flows(record[f"{line}_valve"], record[f"{line}_pressure"])
        meter = record[f"{line}_flow"]
        flows.append(np.where(np.isnan(meter), soft, meter) if curve.metered else soft)
    blowing = np.ones(len(record))
    for other in others:
        at = np.searchsorted(other.time, record.time).clip(max=len(other) - 1)
        near = abs(other.time[at] - record.time) <= site.gap_seconds
        blowing += near & (other.phase[at] == ON_BLAST)
    alone = np.where(blowing == 1, 1.0, np.nan)
    flow = np.nan_to_num(alone * record["blast_flow"] / (habits.blast_flow or np.nan), nan=1.0)
    temps = (record["dome_temp"], record["waste_gas_temp"])
    blast = (alone * record["blast_temp"], alone * record["outlet_temp"])
    return [own.rate(*flows), *temps, flow / blowing, *blast, blowing]


def _cut(record: StoveHistory, columns: list[Floats], blow: float) -> list[Stretch]:
    *columns, blowing = columns
    shared = (record.phase == ON_BLAST) * blowing
    changes = np.diff(record.phase + 10 * shared, prepend=-1) != 0
    began = record.time[np.flatnonzero(changes)][np.cumsum(changes) - 1]
    slot = (record.time - began) // (blow / STRETCHES_A_BLOW)
    starts = np.flatnonzero(changes | (np.diff(slot, prepend=0) != 0))
    seconds = np.diff(record.time[starts], append=record.time[-1])
    means = []
    for column in columns:
        counts = np.add.reduceat(np.isfinite(column).astype(float), starts)
        sums = np.add.reduceat(np.nan_to_num(column), starts)
        means.append((sums / np.where(counts, counts, np.nan)).tolist())
    return [
        Stretch(PHASES_BY_CODE[code], length, *(None if isnan(v) else v for v in values))  # type: ignore[arg-type]
        for code, length, *values in zip(
            record.phase[starts].tolist(), seconds.tolist(), *means, strict=True
        )
    ]
