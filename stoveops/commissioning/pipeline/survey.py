"""Say what is wrong with a history: what stops commissioning, and what only weakens it."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from inference.profile import Profile
from inference.profile.statistics import Floats, finite
from stoveops.commissioning.report import Coverage
from stoveops.process.advice import Phrase, say
from stoveops.process.cycles import cycles_in
from stoveops.process.errors import InputError
from stoveops.process.history import PHASE_CODES, History, StoveHistory
from stoveops.process.signals import Phase
from stoveops.process.site import Site

LEAST_BURNS = 4  # in the whole battery
ADVISED_CYCLES = 48  # with which the blast forecast settles: about two days of three stoves
ESSENTIAL = ("dome_temp", "gas_valve")
LEAST_ESSENTIAL_SHARE = 0.3  # of the time on gas
NOTABLE_SHARE = 0.02
SLOW_SAMPLING = 2.0  # times the site file's period
WITHOUT = {
    "gas_pressure": say("Without gas_pressure, soft meters cannot follow the gas main."),
    "air_pressure": say("Without air_pressure, soft meters cannot follow the air main."),
    "air_valve": say("Without air_valve, the air/gas ratio cannot be told from the valves."),
    "waste_gas_temp": say("Without waste_gas_temp, its limit cannot be guarded."),
    "gas_flow": say("Without gas_flow, the gas valve's curve is assumed, and expert cannot work."),
    "air_flow": say("Without air_flow, the air valve's curve is assumed, and expert cannot work."),
}


def coverage_of(site: Site, history: History) -> list[Coverage]:
    rows = []
    for stove, record in history.items():
        steps = np.diff(record.time, prepend=record.time[:1])
        hours = np.where(steps <= site.gap_seconds, steps, 0) / 3600
        cycles = [cycle for cycle in cycles_in(record, site) if cycle.finished]
        whole = sum(not cycle.excluded for cycle in cycles)
        burning = float(hours[_on_gas(record)].sum())
        rows.append(Coverage(stove, float(hours.sum()), burning, len(cycles), whole))
    return rows


def refuse_if_too_poor(site: Site, history: History) -> None:
    if not any(map(len, history.values())):
        raise InputError(say("There is no history to learn from. Load some with `import_history`."))
    if problems := [*_too_short(site, history)] or [*_lacks_essentials(history)]:
        raise InputError(
            say("This history cannot be commissioned. {why}", why=" ".join(map(str, problems)))
        )


def _too_short(site: Site, history: History) -> Iterator[Phrase]:
    burn_hours = sum(row.burn_hours for row in coverage_of(site, history))
    needed = LEAST_BURNS * site.battery.on_gas_minutes / 60
    if (period := _period(history)) > site.gap_seconds:
        yield say(
            "Its readings are {period:,.0f} s apart, too far to show a valve's effect on the "
            "dome. Export them every {stated:g} s, as the site file says.",
            period=period,
            stated=site.battery.sample_seconds,
        )
    elif not any(_on_gas(record).any() for record in history.values()):
        yield say("No stove is ever on gas in it. Check the phase column, or the gas valve's.")
    elif burn_hours < needed:
        yield say(
            "It is too short: the stoves have {hours:.1f} hours on gas between them, and "
            "{burns} burns ({needed:.1f} hours) are the least. Four days are advised.",
            hours=burn_hours,
            burns=LEAST_BURNS,
            needed=needed,
        )


def _lacks_essentials(history: History) -> Iterator[Phrase]:
    for signal in ESSENTIAL:
        values = _while_burning(history, signal)
        if (share := np.isfinite(values).mean()) < LEAST_ESSENTIAL_SHARE:
            yield say(
                "{signal} is missing, bad or frozen for {share:.0%} of the time on gas, "
                "and nothing can be learned without it.",
                signal=signal,
                share=float(1 - share),
            )
        elif np.ptp(finite(values)) == 0:
            stuck = float(finite(values)[0])
            yield say(
                "{signal} never changes: it is stuck at {value:g}.", signal=signal, value=stuck
            )


def findings(site: Site, history: History, trusted: History, profile: Profile) -> list[Phrase]:
    """`trusted` is the history less what the sensor checks distrusted."""
    found = [*_of_extent(site, history)]
    absent = [s for s in WITHOUT if np.isnan(_while_burning(history, s)).all()]
    found += [WITHOUT[signal] for signal in absent]
    for stove, record in history.items():
        if profile.stoves[stove].transferred:
            found.append(say("{stove} has too little history: its model is transferred from its "
                             "neighbours.", stove=stove))  # fmt: skip
            continue
        for signal in (*ESSENTIAL, *WITHOUT):
            if signal not in absent:
                found += _of_signal(stove, signal, record, trusted[stove])
        for line in ("gas", "air"):
            if f"{line}_flow" not in absent and not getattr(profile.stoves[stove], line).metered:
                sentence = "{stove}: {line}_flow does not follow its valve, so no curve was fitted."
                found.append(say(sentence, stove=stove, line=line))
    return found


def _of_extent(site: Site, history: History) -> Iterator[Phrase]:
    coverage = coverage_of(site, history)
    cycles, whole = sum(row.cycles for row in coverage), sum(row.whole_cycles for row in coverage)
    if whole < ADVISED_CYCLES:
        sentence = "The history is short: {whole} whole cycles, where {advised} are advised."
        yield say(sentence, whole=whole, advised=ADVISED_CYCLES)
    if cycles - whole > 0.25 * cycles:
        sentence = "{broken} of {cycles} cycles have a gap or an interruption."
        yield say(sentence, broken=cycles - whole, cycles=cycles)
    if (period := _period(history)) > SLOW_SAMPLING * site.battery.sample_seconds:
        sentence = "Readings are {period:.0f} s apart, where the site file says {stated:g} s."
        yield say(sentence, period=period, stated=site.battery.sample_seconds)


def _of_signal(
    stove: str, signal: str, record: StoveHistory, trusted: StoveHistory
) -> Iterator[Phrase]:
    missing = np.isnan(record[signal][_on_gas(record)])
    distrusted = np.isnan(trusted[signal][_on_gas(record)]) & ~missing
    lacks = Phrase("{stove}: {signal} is missing for {share:.0%} of the time on gas.")
    fails = Phrase("{stove}: {signal} failed the sensor checks for {share:.0%} of the time on gas.")
    for rows, sentence in ((missing, lacks), (distrusted, fails)):
        if rows.mean() >= NOTABLE_SHARE:
            yield say(sentence.template, stove=stove, signal=signal, share=float(rows.mean()))


def _on_gas(record: StoveHistory) -> NDArray[np.bool_]:
    return record.phase == PHASE_CODES[Phase.ON_GAS]


def _while_burning(history: History, signal: str) -> Floats:
    return np.concatenate([record[signal][_on_gas(record)] for record in history.values()])


def _period(history: History) -> float:
    steps = np.concatenate([np.diff(record.time) for record in history.values()])
    return float(np.median(steps)) if len(steps) else 0.0
