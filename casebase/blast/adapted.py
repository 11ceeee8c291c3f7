"""The default forecast: retrieved curves, each adapted to the query before they are averaged.

A regression over the retrieved cases learns how a curve shifts with each attribute. Shifting every
curve by its difference from the query, and taking their weighted mean, is the same as evaluating
that regression at the query, which is how it is computed.
"""

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from casebase.blast.case import BLOW_CURVES, Blow
from casebase.blast.estimate import (
    COVERAGE,
    Estimate,
    Neighbourhood,
    estimate,
    features_of,
    reach_of,
)
from casebase.blast.features import (
    MIN_FIT_CASES,
    MIN_KNOWN_SHARE,
    odd_meters,
)
from casebase.blast.library import Library, Method
from casebase.blast.mixer import EARLY, drop_to_main, held_temp, minutes_to_loss
from casebase.blast.prediction import Prediction, cite, points
from casebase.blast.regression import TINY, fit_ridge
from casebase.retrieval.attribute import Floats
from stoveops.process.site import Site

NEIGHBOURS = 120  # about four for each feature
MIN_HELD_SHARE = 0.3  # of the cases were held flat, if the plant uses a mixer
LOOKAHEAD_MINUTES = 10  # forecast beyond now, in a blow that overruns


def adapted_forecast(site: Site, library: Library, query: Blow) -> Prediction:
    matches, cases = library.retrieve(library.index, _searchable(library, query), NEIGHBOURS)
    ignored = [name for name, odd in odd_meters([*cases, query]).items() if odd[-1]]
    if ignored:
        trusted = {name: value for name, value in query.values.items() if name not in ignored}
        prediction = adapted_forecast(site, library, replace(query, values=trusted))
        return replace(prediction, ignored=ignored)
    if not cases:
        return Prediction(method=Method.ADAPTED)

    weights = 1 / (1 + (matches.distances / (np.median(matches.distances) + TINY)) ** 2)
    longest = round(float(np.quantile([len(case.blast_curve) for case in cases], COVERAGE)))
    so_far = max(len(getattr(query, name)) for name in BLOW_CURVES)
    length = max(round(site.battery.on_blast_minutes) + 1, longest, so_far + LOOKAHEAD_MINUTES)
    prediction = _predict(site, Neighbourhood(query, cases, weights, length))
    prediction.case_count = len(cases)
    prediction.citations = cite(library, library.index, matches, weights / weights.sum())
    return prediction


def _searchable(library: Library, query: Blow) -> Blow:
    """Early in a burn nothing that carries weight may be known. Any typical case will then do."""
    index = library.index
    weighted = [name for name, weight in zip(index.names, index.weights, strict=True) if weight]
    if query.values.keys() & weighted:
        return query
    return replace(query, values=dict(zip(index.names, index.centre, strict=True)))


def _predict(site: Site, near: Neighbourhood) -> Prediction:
    levels = np.array([held_temp(c.blast_curve, c.dome_curve) for c in near.cases], dtype=float)
    level = _level_now(near.query, levels)
    prediction = Prediction(method=Method.ADAPTED, set_point=level or site.battery.blast_set_point)
    if level is None and np.isfinite(levels).mean() < MIN_HELD_SHARE:
        blast = estimate(near, "blast_curve")
        unmixed = blast.curve
    else:
        blast, outlet, unmixed = _through_mixer(near, levels, level or np.inf)
        prediction.outlet = points(outlet)
    if prediction.set_point:
        prediction.minutes_to_loss = minutes_to_loss(unmixed, prediction.set_point)

    measured = near.query.blast_curve
    ahead = slice(len(measured), None)
    prediction.blast = measured + points(blast.curve[ahead])
    if np.isfinite(blast.below).all():
        # Rounded to the readings' own tenth, a narrow band would gain every tie at its edge.
        prediction.low = measured + (blast.curve - blast.below)[ahead].round(2).tolist()
        prediction.high = measured + (blast.curve + blast.above)[ahead].round(2).tolist()
    return prediction


def _level_now(query: Blow, levels: Floats) -> float | None:
    """Where a mixer will hold this blow: judged by the blow itself, the last ones, or the cases."""
    if level := held_temp(query.blast_curve, query.dome_curve) or query.values.get("mixer_temp"):
        return level
    if query.values.get("mixer_on") == 0 or np.isfinite(levels).mean() < MIN_HELD_SHARE:
        return None
    return float(np.nanmedian(levels))


def _through_mixer(
    near: Neighbourhood, levels: Floats, level: float
) -> tuple[Estimate, Floats, Floats]:
    """The blast, the outlet, and what the blast would be with the mixer shut.

    A held blast says little about the heat left, so the outlet is forecast and then capped.
    Where the outlet is not measured, the dome stands in for it.
    """
    source = next(
        name
        for name in ("outlet_curve", "dome_curve", "blast_curve")
        if np.mean([bool(getattr(case, name)) for case in near.cases]) >= MIN_KNOWN_SHARE
    )
    hot, sources = estimate(near, source), near.curves(source)
    blasts = near.curves("blast_curve", extended=False)
    ceilings = np.nan_to_num(levels, nan=np.inf)[:, None]
    drop = drop_to_main(*([c.alone(name) for c in near.cases] for name in (source, "blast_curve")))
    ripples = blasts - np.minimum(sources - drop, ceilings)
    ripple, noise = _ripple(near, ripples, alike=np.isfinite(levels) == np.isfinite(level))

    unmixed = hot.curve - drop
    low, middle, high = np.minimum([unmixed - hot.below, unmixed, unmixed + hot.above], level)
    blast = Estimate(middle + ripple, np.hypot(middle - low, noise), np.hypot(high - middle, noise))
    return blast, hot.curve if source == "outlet_curve" else unmixed, unmixed


def _ripple(
    near: Neighbourhood, ripples: Floats, alike: NDArray[np.bool_]
) -> tuple[Floats, Floats]:
    """What the cap leaves unexplained, and its band, from the cases that were mixed alike."""
    rows = alike & np.isfinite(ripples[:, 0]) if alike.any() else np.isfinite(ripples[:, 0])
    ripple = np.ma.median(np.ma.masked_invalid(ripples[rows]), axis=0).filled(0)
    noise = reach_of(ripples[rows] - ripple)
    if rows.sum() >= MIN_FIT_CASES:
        # The main recovers from wherever the last stove left it, so the first minutes vary.
        early, features = slice(EARLY.start), features_of(near)
        fit = fit_ridge(
            features[:-1][rows], np.nan_to_num(ripples[rows, early]), near.weights[rows]
        )
        ripple[early] = fit.predict(features[-1])
        noise[early] = reach_of(fit.errors) * fit.stretch(features[-1])
    return ripple, noise
