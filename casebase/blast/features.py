"""The tables that cases are regressed on, and the check of flow meters that they allow."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from casebase.blast.case import ATTRIBUTES, METERED, NAMES, Blow
from casebase.blast.regression import TINY, fit_ridge
from casebase.retrieval.attribute import Floats, table_of

RESOLUTIONS = np.array([attribute.resolution for attribute in ATTRIBUTES])
MIN_KNOWN_SHARE = 0.6  # of the cases must have a feature for it to be used
MIN_FIT_CASES = 5
MIN_METER_CASES = 12
# A meter is distrusted when its sum is off by this many median errors, and by this share.
METER_ODD_ERRORS, METER_ODD_SHARE = 8.0, 0.03


def attribute_table(cases: Sequence[Blow]) -> Floats:
    return table_of((case.values for case in cases), NAMES)


def design(cases: Sequence[Blow], table: Floats, resolutions: Floats) -> Floats:
    """Standardised features and each stove's identity, with the cases' unknown values estimated."""
    usable = np.isfinite(table).mean(axis=0) >= MIN_KNOWN_SHARE
    table, resolutions = table[:, usable], resolutions[usable]
    centre = np.nansum(table, axis=0) / np.isfinite(table).sum(axis=0)
    spread = np.sqrt(np.nansum((table - centre) ** 2, axis=0) / len(table))
    stoves = np.array([case.stove for case in cases])
    identity = stoves[:, None] == np.unique(stoves)
    return _fill(np.hstack([(table - centre) / np.maximum(spread, resolutions), identity]))


def _fill(table: Floats) -> Floats:
    """Estimate each hole from the columns that have none."""
    holes = np.isnan(table)
    whole = table[:, ~holes.any(axis=0)]
    filled = np.nan_to_num(table)
    for column in np.flatnonzero(holes.any(axis=0)):
        have = ~holes[:, column]
        if have.sum() >= MIN_FIT_CASES:
            fit = fit_ridge(whole[have], table[have, column, None], np.ones(have.sum()))
            filled[~have, column] = fit.predict(whole[~have])[:, 0]
    return filled


def odd_meters(cases: Sequence[Blow]) -> dict[str, NDArray[np.bool_]]:
    """For each metered sum, the cases in which it disagrees with the valves and temperatures.

    A drifting meter looks healthy on its own. It shows only against other burns.
    """
    table = attribute_table(cases)
    unmetered = [name not in METERED for name in NAMES]
    odd = {name: np.zeros(len(cases), dtype=bool) for name in METERED}
    if len(cases) < MIN_METER_CASES:
        return odd
    features = design(cases, table[:, unmetered], RESOLUTIONS[unmetered])
    for name in METERED:
        sums = table[:, NAMES.index(name)]
        have = np.isfinite(sums)
        if have.sum() >= MIN_METER_CASES:
            fit = fit_ridge(features[have], np.log(sums[have, None] + TINY), np.ones(have.sum()))
            errors = np.abs(fit.errors[:, 0])
            odd[name][have] = errors > max(METER_ODD_ERRORS * np.median(errors), METER_ODD_SHARE)
    return odd
