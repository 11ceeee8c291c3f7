"""Turn finished cycles into cases, keeping out those that would mislead."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from casebase.blast.case import METERED, Blow
from casebase.blast.describe import describe_blow
from casebase.blast.faults import DEAD, FROZEN, MISSING, fault_of
from casebase.blast.features import odd_meters
from casebase.blast.stretches import blow_rows
from stoveops.process.advice import Phrase, say
from stoveops.process.cycles import CutCycle, cycles_in
from stoveops.process.history import History, StoveHistory
from stoveops.process.signals import SIGNALS
from stoveops.process.site import Site

BURN_SIGNALS = ("dome_temp", "waste_gas_temp", "gas_flow", "air_flow", "gas_pressure")
BLOW_SIGNALS = ("blast_temp", "dome_temp", "outlet_temp")
ESSENTIAL = {"dome_temp", "blast_temp"}
BURN, BLOW = say("burn"), say("blow")
FAULT_WORDS = {
    MISSING: Phrase("{signal} was missing or bad during the {what}."),
    FROZEN: Phrase("{signal} was frozen during the {what}."),
    DEAD: Phrase("{signal} read no flow during the {what}."),
}

SHORTEST_SHARE = 1 / 3  # of the planned length; anything shorter was cut off
# The furnace has stopped or slowed if the blast stays under this share of its median so long.
STOP_FLOW_SHARE, STOP_SECONDS = 0.6, 120
CHANGEOVER_SECONDS = 300  # at either end of a blow, two stoves may share the flow


class Screened(Struct):
    """A finished cycle. Its case may be used only if nothing keeps it out."""

    case: Blow
    gas_start_ms: int
    kept_out: str
    faults: dict[str, str]  # a sentence for each signal that did not work


def cases_in(site: Site, history: History) -> list[Screened]:
    """Every finished cycle, in the order of their blows."""
    found = [
        screen_cycle(site, history, stove, cycle)
        for stove, rows in history.items()
        for cycle in cycles_in(rows, site)
        if cycle.finished
    ]
    judge_sensors(found, [])
    return sorted(found, key=lambda screened: screened.case.start_ms or screened.gas_start_ms)


def screen_cycle(site: Site, history: History, stove: str, cycle: CutCycle) -> Screened:
    """Judge a cycle on its own. `judge_sensors` then judges it beside others."""
    if cycle.blast_start_ms is None or cycle.blast_end_ms is None:
        return Screened(Blow(stove=stove), cycle.gas_start_ms, cycle.excluded, {})
    start, end = cycle.blast_start_ms / 1000, (cycle.blast_end_ms + 1) / 1000
    burn = history[stove].between(cycle.gas_start_ms / 1000, (cycle.gas_end_ms + 1) / 1000)
    blow = blow_rows(history[stove], start, end)
    faults = {
        signal: str(say(FAULT_WORDS[fault].template, signal=SIGNALS[signal].label, what=word))
        for rows, signals, word in ((burn, BURN_SIGNALS, BURN), (blow, BLOW_SIGNALS, BLOW))
        for signal in signals
        if (fault := fault_of(site, rows, signal))
    }
    case = describe_blow(site, history, stove, start, end)
    kept_out = cycle.excluded or str(_stop(site, burn, blow) or "")
    if not kept_out and "heating_minutes" not in case.values:
        kept_out = "The burn began before the readings do."
    return Screened(case, cycle.gas_start_ms, kept_out, faults)


def judge_sensors(found: Sequence[Screened], approved: Sequence[Blow]) -> None:
    """Keep out cycles with a bad sensor. One that most cycles lack is simply not fitted here."""
    usable = [screened for screened in found if not screened.kept_out]
    lacking = Counter(signal for screened in usable for signal in screened.faults)
    lacking.update(signal for case in approved for signal in _lacks(case))
    for screened in usable:
        screened.kept_out = " ".join(
            sentence
            for signal, sentence in screened.faults.items()
            if signal in ESSENTIAL or lacking[signal] <= (len(usable) + len(approved)) / 2
        )
    usable = [screened for screened in usable if not screened.kept_out]
    for name, odd in odd_meters([*(screened.case for screened in usable), *approved]).items():
        for row in np.flatnonzero(odd[: len(usable)]):
            label = SIGNALS[METERED[name]].label
            why = say("{label} disagrees with the valves and temperatures.", label=label)
            usable[row].kept_out = str(why)


def _lacks(case: Blow) -> list[str]:
    shown_by = {"mean_waste_gas": "waste_gas_temp", "mean_gas_pressure": "gas_pressure", **METERED}
    lacks = [signal for name, signal in shown_by.items() if name not in case.values]
    return lacks if case.outlet_curve else [*lacks, "outlet_temp"]


def _stop(site: Site, burn: StoveHistory, blow: StoveHistory) -> Phrase | None:
    planned_burn, planned_blow = site.battery.on_gas_minutes, site.battery.on_blast_minutes
    if not len(burn) or not len(blow):
        return say("The readings are no longer stored.")
    for word, rows, planned in ((BURN, burn, planned_burn), (BLOW, blow, planned_blow)):
        if (minutes := np.ptp(rows.time) / 60) < SHORTEST_SHARE * planned:
            return say("The {what} stopped after {minutes:.0f} min.", what=word, minutes=minutes)
    if (wait := (blow.time[0] - burn.time[-1]) / 60) > planned_blow:
        return say("The stove stood for {wait:.0f} min before its blow.", wait=wait)
    middle = blow.between(blow.time[0] + CHANGEOVER_SECONDS, blow.time[-1] - CHANGEOVER_SECONDS)
    flow = middle["blast_flow"][np.isfinite(middle["blast_flow"])]
    if len(flow):
        low = np.mean(flow < STOP_FLOW_SHARE * np.quantile(flow, 0.9))
        if low * np.ptp(middle.time) > STOP_SECONDS:
            return say("The furnace stopped or slowed during the blow.")
    return None
