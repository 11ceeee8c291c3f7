"""Regress a curve on the retrieved cases, and find the band around it."""

from dataclasses import dataclass

import numpy as np

from casebase.blast.case import BLOW_CURVES, BURN_CURVES, Blow
from casebase.blast.curves import blow_table, stack
from casebase.blast.features import MIN_FIT_CASES, RESOLUTIONS, attribute_table, design
from casebase.blast.regression import TINY, fit_ridge
from casebase.retrieval.attribute import Floats

COVERAGE = 0.9
PROGRESS_RESOLUTION = 2.0  # °C
RECENT_POINTS = 5


@dataclass(frozen=True, slots=True)
class Estimate:
    curve: Floats
    below: Floats  # the band's reach on either side; NaN when the cases are too few to tell
    above: Floats


@dataclass(frozen=True, slots=True)
class Neighbourhood:
    query: Blow
    cases: list[Blow]
    weights: Floats
    length: int  # of the forecast, in points

    def curves(self, name: str, *, extended: bool = True) -> Floats:
        return blow_table(self.cases, name, self.length, extended=extended)


def estimate(near: Neighbourhood, name: str) -> Estimate:
    curves = near.curves(name)
    have = np.isfinite(curves[:, 0])
    # Once the blow is under way, only the change from its latest point is left to forecast.
    seen = near.query.alone(name)
    anchor = seen[-1] if len(seen) > 1 else 0.0
    targets = (curves - curves[:, [len(seen) - 1]] if anchor else curves)[have]
    if have.sum() < MIN_FIT_CASES:
        unknown = np.full(near.length, np.nan)
        return Estimate(anchor + np.average(targets, 0, near.weights[have]), unknown, unknown)

    features = features_of(near)
    fit = fit_ridge(features[:-1][have], targets, near.weights[have])
    curve = anchor + fit.predict(features[-1])
    # Where a short blow was carried on, its error says nothing of the real one.
    measured = np.isfinite(near.curves(name, extended=False)[have])
    measured[:, measured.sum(axis=0) < MIN_FIT_CASES] = True
    reach = reach_of(np.where(measured, fit.errors, np.nan)) * fit.stretch(features[-1])
    if anchor:
        curve[: len(seen)] = seen
    return Estimate(curve, reach, reach)


def features_of(near: Neighbourhood) -> Floats:
    """A row for each case and a last one for the query, with only what the query knows."""
    everyone = [*near.cases, near.query]
    progress = _progress(near)
    table = np.hstack([attribute_table(everyone), progress])
    resolutions = np.append(RESOLUTIONS, np.full(progress.shape[1], PROGRESS_RESOLUTION))
    given = np.isfinite(table[-1])
    return design(everyone, table[:, given], resolutions[given])


def _progress(near: Neighbourhood) -> Floats:
    """How far the burn or the blow has got, and how far each case had got by the same time."""
    query, tables = near.query, []
    if query.start_ms is None:
        for name in BURN_CURVES:
            if seen := getattr(query, name):
                tables.append(stack([getattr(c, name) for c in (*near.cases, query)], len(seen)))
    else:
        for name in BLOW_CURVES:
            if len(seen := query.alone(name)) > 1:
                tables.append(np.vstack([near.curves(name)[:, : len(seen)], seen]))
    columns = [
        column
        for table in tables
        for column in (table[:, -1], table[:, -RECENT_POINTS:].mean(axis=1), table.mean(axis=1))
    ]
    return np.reshape(columns, (len(columns), len(near.cases) + 1)).T


def reach_of(errors: Floats) -> Floats:
    """Half the band at each minute: the typical error then, times the multiple of it that covers
    enough of all the errors. Pooling the minutes steadies a quantile of so few cases."""
    sizes = np.ma.masked_invalid(np.abs(errors))
    typical = sizes.mean(axis=0) + TINY
    if not typical.count():
        return np.zeros(errors.shape[1])
    return typical.filled(typical.max()) * np.quantile((sizes / typical).compressed(), COVERAGE)
