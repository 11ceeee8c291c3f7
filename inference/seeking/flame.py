"""How much cooler a flame is off its best ratio: two slopes that meet in a rounded corner.

Ratios are in % (100 times their log), lean positive. The slopes follow from a heat balance on any
blast-furnace gas. The corner's width is the burner's own, and is learned.
"""

from math import sqrt

LEAN_SLOPE = 4.0  # °C for 1% of air that only dilutes the flame
RICH_SLOPE = 7.0  # °C for 1% of gas that does not burn

_MEAN, _TILT = (LEAN_SLOPE + RICH_SLOPE) / 2, (LEAN_SLOPE - RICH_SLOPE) / 2
_FLOOR = sqrt(LEAN_SLOPE * RICH_SLOPE)
_SHIFT = -_TILT / _FLOOR  # of the peak from the corner, in widths


def shortfall(off: float, width: float, doubt: float) -> tuple[float, float, float]:
    """°C below the peak, and its derivatives by `off` and by the log of `width`.

    `doubt` is the variance of `off`. It blurs the corner, as averaging over `off` would.
    """
    from_corner = off + _SHIFT * width
    root = sqrt(from_corner * from_corner + width * width + doubt)
    slope = _MEAN * from_corner / root + _TILT
    loss = _MEAN * root + _TILT * from_corner - _FLOOR * width
    return loss, slope, width * (slope * _SHIFT + _MEAN * width / root - _FLOOR)
