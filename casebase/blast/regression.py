"""Ridge regression that picks its own penalty and knows its own error, by leaving one case out."""

from dataclasses import dataclass

import numpy as np

from casebase.retrieval.attribute import Floats

PENALTIES = np.logspace(-3, 3, 13)
# A case whose error is more than this many times the median counts for less, as in Huber's loss.
ODD_ERROR = 3.0
TINY = 1e-9


@dataclass(frozen=True, slots=True)
class Fit:
    centre: Floats
    level: Floats  # the targets at the centre
    slopes: Floats  # by feature and target
    # Each case's error had it been left out, scaled to a case at the centre of the others.
    errors: Floats
    whitening: Floats

    def predict(self, features: Floats) -> Floats:
        return self.level + (features - self.centre) @ self.slopes

    def stretch(self, features: Floats) -> float:
        """How many times larger than `errors` the error at these features is likely to be."""
        leverage = np.sum(((features - self.centre) @ self.whitening) ** 2)
        return float(np.sqrt(1 + leverage + 1 / len(self.errors)))


def fit_ridge(features: Floats, targets: Floats, weights: Floats) -> Fit:
    """Both tables have one row per case, of which there are at least two."""
    first = _fit(features, targets, weights)
    size = np.abs(first.errors).mean(axis=1) + TINY
    return _fit(features, targets, weights * np.minimum(1, ODD_ERROR * np.median(size) / size) ** 2)


def _fit(features: Floats, targets: Floats, weights: Floats) -> Fit:
    share = weights / weights.sum()
    centre, level = share @ features, share @ targets
    root = np.sqrt(share * len(share))[:, None]
    _, singular, axes = np.linalg.svd(root * (features - centre), full_matrices=False)
    along = (features - centre) @ axes.T
    moments = (root**2 * along).T @ (targets - level)

    def left_out(penalty: float) -> tuple[Floats, Floats]:
        """Each case's error in a fit without it, and how far it lies from the others."""
        shrunk = along / (singular**2 + penalty)
        remoteness = (1 / len(share) + np.sum(shrunk * along, axis=1))[:, None]
        freedom = np.maximum(1 - root**2 * remoteness, TINY)
        return (targets - level - shrunk @ moments) / freedom, remoteness / freedom

    penalty = min(PENALTIES, key=lambda p: float(share @ np.abs(left_out(p)[0]).mean(axis=1)))
    errors, remoteness = left_out(penalty)
    spread = singular**2 + penalty
    slopes = axes.T @ (moments / spread[:, None])
    return Fit(centre, level, slopes, errors / np.sqrt(1 + remoteness), axes.T / np.sqrt(spread))
