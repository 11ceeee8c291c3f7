"""Turn a battery's history into a case, or into the query for a blow that has not ended."""

from math import nan

import numpy as np

from casebase.blast.case import BURN_STEP_SECONDS, STEP_SECONDS, Blow
from casebase.blast.faults import fault_of
from casebase.blast.mixer import held_temp, shows_mixer
from casebase.blast.stretches import Stretch, blow_rows, last_burn, last_stretch
from casebase.retrieval.attribute import Floats, Values, known
from stoveops.process.history import PHASE_CODES, History, StoveHistory
from stoveops.process.signals import Phase
from stoveops.process.site import Site

OPENING_SAMPLES = 2  # a blow is forecast by its second sample, so a case may know no more
EDGE_SECONDS = 120  # averaged for a value at the start or the end of a phase
LATE_SECONDS = 1800
FLOW_SECONDS = 300
HANDOVER_SECONDS = 360  # two stoves that overlap for longer are blowing in parallel
MIXER_SIGNALS = ("blast_temp", "dome_temp")
# A burn that ended longer ago than this, with no readings since, may not be the latest.
MAX_UNSEEN_SECONDS = 600


def describe_blow(site: Site, history: History, stove: str, start: float, end: float) -> Blow:
    """The blow that began at `start`, as far as it had got by `end`."""
    own = history[stove]
    blow = blow_rows(own, start, end)
    opening = blow.rows(slice(OPENING_SAMPLES))
    case = Blow(stove=stove, start_ms=round(start * 1000))
    case.values = _battery_values(site, history, start) | known(
        {
            "initial_blast_dome": _mean(site, opening, "dome_temp"),
            "opening_blast": _mean(site, opening, "blast_temp"),
            "opening_outlet": _mean(site, opening, "outlet_temp"),
        }
    )
    burn = last_burn(site, own, start)
    if burn and _watched(own, burn.end, start):
        _add_burn_so_far(site, own, burn, case)
        case.values |= _finished_burn_values(site, burn)
        case.values["wait_minutes"] = max(0.0, start - burn.end) / 60
    case.blast_curve = blow_curve(site, blow, "blast_temp", start)
    case.outlet_curve = blow_curve(site, blow, "outlet_temp", start)
    case.dome_curve = blow_curve(site, blow, "dome_temp", start)
    case.values |= _handover(history, stove, start, float(blow.time.max(initial=start)))
    return case


def _handover(history: History, stove: str, start: float, last: float) -> Values:
    """How many of the curve's last points were taken with the next stove already on blast."""
    for name, rows in history.items():
        tail = rows.between(max(start, last - HANDOVER_SECONDS), last + 1e-3)
        blowing = tail.phase == PHASE_CODES[Phase.ON_BLAST]
        if name != stove and blowing.any() and not blowing[0]:
            joined = tail.time[blowing.argmax()]
            shared = (last - start) // STEP_SECONDS - (joined - start) // STEP_SECONDS
            return {"handover_minutes": float(shared)}
    return {}


def describe_burn(site: Site, history: History, stove: str, now: float) -> Blow:
    """What is known at `now` of the blow that will follow the present burn."""
    case = Blow(stove=stove, values=_battery_values(site, history, now))
    if burn := last_burn(site, history[stove], now):
        _add_burn_so_far(site, history[stove], burn, case)
    return case


def blow_curve(site: Site, blow: StoveHistory, signal: str, start: float) -> list[float]:
    if fault_of(site, blow, signal):
        return []
    return _curve(blow, signal, np.arange(start, blow.time[-1] + 1e-3, STEP_SECONDS))


def _curve(rows: StoveHistory, signal: str, times: Floats) -> list[float]:
    """The signal at `times`: the median of the nearest readings, which ignores noise and spikes."""
    present = np.isfinite(rows[signal])
    time, values = rows.time[present], rows[signal][present]
    # The window narrows at either end, where a one-sided one would be biased by the slope.
    reach = np.clip(np.minimum(times - time[0], time[-1] - times), 0, STEP_SECONDS / 4)
    around = times[:, None] + reach[:, None] * np.linspace(-1, 1, 11)
    return np.median(np.interp(around, time, values), axis=1).round(1).tolist()


def _add_burn_so_far(site: Site, own: StoveHistory, burn: Stretch, case: Blow) -> None:
    if not burn.seen_start:
        return
    case.values |= known(
        {
            "initial_dome": _mean(site, burn.rows.rows(slice(OPENING_SAMPLES)), "dome_temp"),
            "initial_waste_gas": _mean(site, burn.first(EDGE_SECONDS), "waste_gas_temp"),
        }
    )
    times = np.arange(burn.start, burn.end + 1e-3, BURN_STEP_SECONDS)[1:]
    if burn.whole and not fault_of(site, burn.rows, "dome_temp"):
        case.burn_dome_curve = _curve(burn.rows, "dome_temp", times)
    if burn.whole and not fault_of(site, burn.rows, "waste_gas_temp"):
        case.burn_waste_gas_curve = _curve(burn.rows, "waste_gas_temp", times)
    previous = last_stretch(site, own, Phase.ON_BLAST, burn.start)
    if previous and _watched(own, previous.end, burn.start):
        case.values |= _previous_blow_values(site, previous)


def _previous_blow_values(site: Site, blow: Stretch) -> Values:
    values = {
        "last_blast": _mean(site, blow.rows, "blast_temp", blow.last(EDGE_SECONDS)),
        "previous_final_dome": _mean(site, blow.rows, "dome_temp", blow.last(EDGE_SECONDS)),
    }
    if blow.whole:
        values["previous_blast"] = _mean(site, blow.rows, "blast_temp")
        values["previous_minutes"] = blow.seconds / 60
    return known(values)


def _finished_burn_values(site: Site, burn: Stretch) -> Values:
    rows, hours = burn.rows, burn.seconds / 3600
    late, edge = burn.last(LATE_SECONDS), burn.last(EDGE_SECONDS)
    values = {
        "final_dome": _mean(site, rows, "dome_temp", edge),
        "final_waste_gas": _mean(site, rows, "waste_gas_temp", edge),
    }
    if burn.whole or burn.end - late.time[0] >= LATE_SECONDS - site.gap_seconds:
        values["late_dome"] = _mean(site, rows, "dome_temp", late)
    if burn.whole:
        values |= {
            "mean_dome": _mean(site, rows, "dome_temp"),
            "mean_waste_gas": _mean(site, rows, "waste_gas_temp"),
            "heating_minutes": hours * 60,
            "gas_sum": hours * _mean(site, rows, "gas_flow"),
            "air_sum": hours * _mean(site, rows, "air_flow"),
            "mean_gas_pressure": _mean(site, rows, "gas_pressure"),
            "gas_firing": hours * _firing(site, rows, "gas_valve", "gas_pressure"),
            "air_firing": hours * _firing(site, rows, "air_valve", "air_pressure"),
        }
    return known(values)


def _battery_values(site: Site, history: History, now: float) -> Values:
    """What the furnace is taking, from the stove that blew last."""
    found = (last_stretch(site, rows, Phase.ON_BLAST, now) for rows in history.values())
    blows = sorted(filter(None, found), key=lambda blow: (-blow.end, blow.start))
    if not blows:
        return {}
    # The median passes over the changeover, in which two stoves share the flow.
    values = {"blast_flow": _median_flow(site, blows[0].last(FLOW_SECONDS))}
    # Two blows are asked, since one weak stove may never reach the set point.
    for blow in blows[:2]:
        blast, dome = (blow_curve(site, blow.rows, s, blow.start) for s in MIXER_SIGNALS)
        if level := held_temp(blast, dome):
            return known(values | {"mixer_on": 1, "mixer_temp": level})
        if blow.seen_start and shows_mixer(blast, dome):
            values["mixer_on"] = 0
    return known(values)


def _median_flow(site: Site, rows: StoveHistory) -> float:
    return nan if fault_of(site, rows, "blast_flow") else float(np.nanmedian(rows["blast_flow"]))


def _mean(site: Site, rows: StoveHistory, signal: str, part: StoveHistory | None = None) -> float:
    """The mean over `rows`, or over a part of them. NaN unless the sensor worked throughout."""
    values = (rows if part is None else part)[signal]
    if fault_of(site, rows, signal) or np.isnan(values).all():
        return nan
    return float(np.nanmean(values))


def _firing(site: Site, rows: StoveHistory, valve: str, pressure: str) -> float:
    if fault_of(site, rows, valve) or fault_of(site, rows, pressure):
        return nan
    return float(np.nanmean(rows[valve].clip(0) * np.sqrt(rows[pressure].clip(0))))


def _watched(history: StoveHistory, start: float, end: float) -> bool:
    times = np.concatenate([[start], history.between(start, end).time, [end]])
    return bool(np.diff(times).max() <= MAX_UNSEEN_SECONDS)
