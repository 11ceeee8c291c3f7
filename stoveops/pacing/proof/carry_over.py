"""Signs that stored heat outlasted the wash-out.

Bricks take ten cycles or more to settle at a new firing rate. Until then a controller that simply
fires too little looks thrifty, and the blast still holds.
"""

import math
from collections.abc import Sequence

import numpy as np

from stoveops.pacing.proof.blocks import BlockResult
from stoveops.pacing.proof.intervals import estimate
from stoveops.pacing.proof.pairs import Figure, Partners, differences, log_flow, log_gas

FIRST_CYCLE, LAST_CYCLE = slice(1), slice(-1, None)
NOTABLE_DRAW = 0.003  # share of the blast's heat
# A lower bar than a saving must clear: a doubt that is missed costs more than one too many.
STANDARD_ERRORS = 2.0


def borrowed(blocks: Sequence[BlockResult]) -> float | None:
    """The share of these blocks' blast heat that came out of store, if some clearly did."""
    shares = [share for block in blocks if math.isfinite(share := block.drawn)]
    if len(shares) < 2:
        return None
    mean, error = np.mean(shares), np.std(shares, ddof=1) / math.sqrt(len(shares))
    return float(mean) if mean > max(NOTABLE_DRAW, STANDARD_ERRORS * error) else None


def is_fading(sound: Sequence[Partners]) -> bool:
    """Whether the change of gas differs between a block's first and last counted cycles."""
    first, last = ([two.pair(part) for two in sound] for part in (FIRST_CYCLE, LAST_CYCLE))

    def fading(figure: Figure) -> list[float]:
        return np.subtract(differences(first, figure), differences(last, figure)).tolist()

    fit = estimate(fading(log_gas), fading(log_flow))
    return fit is not None and abs(fit.mean) > fit.reach()
