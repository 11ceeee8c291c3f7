"""The parts of the report that show how well the soft meters, stored heat and cases fit."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from casebase.blast.backtest import backtest
from casebase.seeds import Seeds
from inference.heat.model import HeatModel
from inference.profile import Profile, StoveProfile
from inference.profile.curves import BLOCK_SECONDS
from inference.profile.fit import settled_burns
from inference.profile.statistics import block_means
from stoveops.commissioning.report import Cases, HeatFit, LineFit, Points, StoveFit, StoveReserve
from stoveops.process.advice import Phrase, say
from stoveops.process.history import History, StoveHistory
from stoveops.process.site import Site

POINTS_SHOWN = 250
CURVE_MARGIN = 0.05  # in log opening, drawn beyond the openings seen
POOR_HEAT_FIT = 12.0  # °C


def stove_fits(site: Site, profile: Profile, history: History) -> list[StoveFit]:
    fits = []
    for name, stove in profile.stoves.items():
        burns = settled_burns(site, history[name])
        gas, air = _line_fit("gas", stove, burns), _line_fit("air", stove, burns)
        fits.append(StoveFit(name, stove.transferred, stove.usual_ratio, stove.dome_lag, gas, air))
    return fits


def _line_fit(line: str, stove: StoveProfile, burns: list[StoveHistory]) -> LineFit:
    curve, backlash = getattr(stove, line), getattr(stove, f"{line}_valve").backlash
    span = (curve.log_valves[0] - CURVE_MARGIN, curve.log_valves[-1] + CURVE_MARGIN)
    valves = np.unique(np.exp(np.linspace(*span, 60)).clip(0, 100).round(1)).tolist()
    seen = [np.empty((0, 2))]
    for burn in burns:
        valve, flow = burn[f"{line}_valve"], burn[f"{line}_flow"]
        usual = curve.flows(valve, np.full_like(valve, curve.pressure))
        flow = flow * usual / curve.flows(valve, burn[f"{line}_pressure"])
        seen.append(np.column_stack(block_means(burn.time, BLOCK_SECONDS, valve, flow)))
    points = np.concatenate(seen)
    points = points[np.isfinite(points).all(axis=1)]
    shown = points[:: len(points) // POINTS_SHOWN + 1].round(1)
    drawn = Points(valves, [round(curve.flow(valve)) for valve in valves])
    return LineFit(curve.metered, 100 * curve.wander, backlash, drawn, Points(*shown.T.tolist()))


def heat_fit(model: HeatModel) -> HeatFit:
    stoves = [
        StoveReserve(name, own.blows, own.end, own.error, own.previous_blow_error)
        for name, own in model.stoves.items()
    ]
    return HeatFit(model.mixer, model.outlet_measured, model.margin, stoves)


def heat_findings(site: Site, fitted: HeatModel | Phrase) -> Iterator[Phrase]:
    if isinstance(fitted, Phrase):
        yield fitted
        return
    for stove in site.battery.stoves:
        if stove not in fitted.stoves:
            template = "{stove} has too few blows: its stored heat is taken from a neighbour's."
            yield say(template, stove=stove)
        elif (error := fitted.stoves[stove].error) > POOR_HEAT_FIT:
            template = (
                "{stove}: blows end {error:.0f} °C from the model, so pacing will save little."
            )
            yield say(template, stove=stove, error=error)


def cases_found(site: Site, seeds: Seeds) -> Cases:
    blows = [cycle.case for cycle in seeds.cycles if not cycle.kept_out]
    kept_out = Counter(cycle.kept_out for cycle in seeds.cycles if cycle.kept_out)
    cases = Cases(len(blows), len(seeds.moves), dict(kept_out.most_common()))
    if (tested := backtest(site, blows)) and tested.previous_blow is not None:
        cases.forecast_error, cases.previous_blow_error = tested.adapted, tested.previous_blow
    return cases
