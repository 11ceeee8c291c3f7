"""Describe a trained network, for the controller that will run it."""

import numpy as np

from inference.policy.card import Agreement, PolicyCard, Variant, decision_period
from inference.policy.inputs import PAPER_SIGNALS
from inference.training.learner import Learner
from stoveops.process.history import PHASE_CODES, History
from stoveops.process.signals import Phase
from stoveops.process.site import Site

USUAL_PERCENTILES = (0.1, 99.9)  # so that a spike in the log does not widen a range
RANGE_MARGIN = 0.5  # of the logged span, on either side
SMALLEST_RANGE_MARGIN = 0.1  # of the largest value, for a signal that was nearly constant

Ranges = dict[str, tuple[float, float]]


def logged_ranges(history: History) -> Ranges:
    """The conditions that the plant has burned in, for those of the five signals that it has."""
    burning = [stove.rows(stove.phase == PHASE_CODES[Phase.ON_GAS]) for stove in history.values()]
    ranges = {}
    for signal in PAPER_SIGNALS:
        values = np.concatenate([stove[signal] for stove in burning])
        if np.isfinite(values).any():
            low, high = np.nanpercentile(values, USUAL_PERCENTILES).tolist()
            margin = max(RANGE_MARGIN * (high - low), SMALLEST_RANGE_MARGIN * high)
            ranges[signal] = (round(low - margin, 2), round(high + margin, 2))
    return ranges


def card_for(
    site: Site,
    history: History,
    variant: Variant,
    learner: Learner,
    valve_step: float,
    agreement: Agreement,
) -> PolicyCard:
    return PolicyCard(
        battery=site.battery.slug,
        stoves=site.battery.stoves,
        period_seconds=decision_period(site),
        variant=variant,
        network=learner.settings.network,
        valve_step=valve_step,
        ranges=logged_ranges(history),
        seed=learner.settings.seed,
        steps=learner.step,
        agreement=agreement,
    )
