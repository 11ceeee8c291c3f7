"""Find the cases that an engineer should look at: duplicates, conflicts and outliers. Pure."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import StrEnum

import numpy as np
from msgspec import Struct

from casebase.blast import case as blast
from casebase.blast.case import Blow
from casebase.blast.curves import blow_table
from casebase.blast.features import MIN_METER_CASES, RESOLUTIONS, attribute_table, design
from casebase.blast.regression import fit_ridge
from casebase.blast.scoring import curve_error
from casebase.dome import case as dome
from casebase.dome.case import Move, enriches
from casebase.retrieval.attribute import Attribute, Floats, table_of
from casebase.retrieval.index import Index
from stoveops.process.advice import Phrase, say

# Distances between problems, in standard deviations.
SAME, ALIKE = 0.05, 0.2
SAME_CURVE, OTHER_CURVE = 0.5, 10.0  # °C, mean difference
SAME_STEP = 0.2  # % of travel
ODD_VALUE = 8.0  # robust standard deviations from the median
ODD_CURVE, LEAST_ODD_CURVE = 6.0, 5.0  # times the median error, and °C
MAD_TO_DEVIATION = 1.4826
ROWS_AT_ONCE = 128  # SciPy's tree would add 25 MB to the web process, for good


class Flaw(StrEnum):
    DUPLICATE = "duplicate"
    CONFLICT = "conflict"
    OUTLIER = "outlier"


class Finding(Struct):
    flaw: Flaw
    case_id: int
    other_id: int | None  # the case that it repeats or contradicts
    reason: Phrase


def find_in_blows(cases: Mapping[int, Blow], weights: Mapping[str, float]) -> list[Finding]:
    def compare(one: int, other: int) -> tuple[Flaw, Phrase] | None:
        apart = curve_error(cases[one].alone(), cases[other].alone()) or 0.0
        if apart <= SAME_CURVE:
            return Flaw.DUPLICATE, say("The same burn and the same curve.")
        if apart >= OTHER_CURVE:
            return Flaw.CONFLICT, say("Alike burns, but curves {apart:.0f} °C apart.", apart=apart)
        return None

    return [*_find(cases, blast.ATTRIBUTES, weights, compare), *_odd_curves(cases)]


def find_in_moves(cases: Mapping[int, Move], weights: Mapping[str, float]) -> list[Finding]:
    def compare(one: int, other: int) -> tuple[Flaw, Phrase] | None:
        a, b = cases[one], cases[other]
        if max(abs(a.gas_step - b.gas_step), abs(a.air_step - b.air_step)) <= SAME_STEP:
            return Flaw.DUPLICATE, say("The same problem and the same move.")
        if enriches(a) != enriches(b):
            return Flaw.CONFLICT, say("Alike problems, but opposite moves.")
        return None

    return list(_find(cases, dome.ATTRIBUTES, weights, compare))


def _find(
    cases: Mapping[int, Blow | Move],
    attributes: Sequence[Attribute],
    weights: Mapping[str, float],
    compare: Callable[[int, int], tuple[Flaw, Phrase] | None],
) -> Iterator[Finding]:
    ids = np.array(sorted(cases), dtype=int)
    table = table_of((cases[pk].values for pk in ids), [each.name for each in attributes])
    stoves = np.array([cases[pk].stove for pk in ids])
    index = Index(attributes, table, weights)
    if len(ids) < 2 or not index.weights.any():
        return
    points = np.nan_to_num(index.scores) * np.sqrt(index.weights / index.weights.sum())
    for stove in np.unique(stoves):
        own = stoves == stove
        own_ids = ids[own].tolist()
        for earlier, later, distance in _alike(points[own][:, index.weights > 0]):
            verdict = compare(own_ids[later], own_ids[earlier])
            if verdict and (verdict[0] is Flaw.CONFLICT or distance <= SAME):
                yield Finding(verdict[0], own_ids[later], own_ids[earlier], verdict[1])
        yield from _odd_values(own_ids, table[own], attributes)


def _alike(points: Floats) -> list[tuple[int, int, float]]:
    """Each point with its nearest neighbour, if that is within ALIKE; the earlier row first."""
    pairs, squares = {}, np.sum(points**2, axis=1)
    for first in range(0, len(points), ROWS_AT_ONCE):
        rows = np.arange(len(points))[first : first + ROWS_AT_ONCE]
        # The square of each distance, less the row's own square, which is the same for all.
        rough = squares - 2 * points[rows] @ points.T
        rough[rows - first, rows] = np.inf
        for row, other in zip(rows.tolist(), rough.argmin(axis=1).tolist(), strict=True):
            distance = math.dist(points[row], points[other])
            if other != row and distance < ALIKE:
                pairs[min(row, other), max(row, other)] = distance
    return [(*pair, distance) for pair, distance in sorted(pairs.items())]


def _odd_values(
    ids: Sequence[int], table: Floats, attributes: Sequence[Attribute]
) -> Iterator[Finding]:
    for attribute, column in zip(attributes, table.T, strict=True):
        if np.isfinite(column).sum() >= MIN_METER_CASES:
            usual = float(np.nanmedian(column))
            gaps = np.abs(column - usual)
            spread = max(MAD_TO_DEVIATION * float(np.nanmedian(gaps)), attribute.resolution)
            for row in np.flatnonzero(gaps > ODD_VALUE * spread).tolist():
                reason = say(
                    "{label} is {value:g}, where {usual:g} is usual.",
                    label=attribute.label,
                    value=float(column[row]),
                    usual=usual,
                )
                yield Finding(Flaw.OUTLIER, ids[row], None, reason)


def _odd_curves(cases: Mapping[int, Blow]) -> Iterator[Finding]:
    """Curves that the other cases would not have foretold from these attributes."""
    ids, blows = list(cases), list(cases.values())
    if len(blows) < MIN_METER_CASES:
        return
    length = round(float(np.median([len(blow.alone()) for blow in blows])))
    curves = blow_table(blows, "blast_curve", length, extended=True)
    features = design(blows, attribute_table(blows), RESOLUTIONS)
    errors = np.abs(fit_ridge(features, curves, np.ones(len(blows))).errors).mean(axis=1)
    for row in np.flatnonzero(errors > max(ODD_CURVE * np.median(errors), LEAST_ODD_CURVE)):
        reason = say(
            "Its curve is {error:.0f} °C from what its burn suggests.", error=float(errors[row])
        )
        yield Finding(Flaw.OUTLIER, ids[row], None, reason)
