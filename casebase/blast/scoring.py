"""Compare a forecast with the blow that followed."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from casebase.blast.mixer import minutes_to_loss
from casebase.blast.prediction import Prediction


class Score(Struct, frozen=True):
    error: float  # mean absolute, °C
    covered: float | None  # the share of the minutes that fell inside the band
    loss_error: float | None  # minutes late (+) or early in saying when the set point is lost


def curve_error(curve: Sequence[float], measured: Sequence[float], skip: int = 0) -> float | None:
    """The mean absolute error over the minutes that both have, after the first `skip`."""
    pairs = np.array(list(zip(curve[skip:], measured[skip:], strict=False)))
    return float(np.abs(np.diff(pairs)).mean()) if len(pairs) else None


def score(prediction: Prediction, measured: Sequence[float], skip: int = 0) -> Score | None:
    """`skip` is how many minutes had been measured when the forecast was made."""
    error = curve_error(prediction.blast, measured, skip)
    if error is None:
        return None
    band = list(zip(prediction.low, measured, prediction.high, strict=False))[skip:]
    covered = float(np.mean([low <= value <= high for low, value, high in band])) if band else None
    return Score(error, covered, _loss_error(prediction, measured))


def _loss_error(prediction: Prediction, measured: Sequence[float]) -> float | None:
    """Times beyond the end of the blow cannot be checked, so they count as its end."""
    if prediction.set_point is None or prediction.minutes_to_loss is None:
        return None
    end = len(measured) - 1
    lost = minutes_to_loss(np.array(measured), prediction.set_point)
    said, happened = min(prediction.minutes_to_loss, end), end if lost is None else min(lost, end)
    return None if said == happened == end else said - happened
