"""How a control valve moves, and how much it passes. Positions are in % open."""

from stoveops.process.combustion import Quantity


def installed_curve(opening: Quantity, exponent: Quantity, authority: Quantity) -> Quantity:
    """Share of the full flow, at equal supply pressure.

    The valve's own area grows as a power of its opening. `authority` is its share of the pressure
    drop when wide open: the burner takes the rest, which flattens the top of the curve.
    """
    area = (opening / 100) ** exponent
    return area / (authority + (1 - authority) * area * area) ** 0.5


def follow(follower: Quantity, leader: Quantity, slack: Quantity) -> Quantity:
    """Where a part ends up when dragged by another, with `slack` of play either side."""
    return leader + clamp(follower - leader, slack)


def clamp(value: Quantity, limit: Quantity) -> Quantity:
    """`value` held within ±`limit`, for floats and arrays alike."""
    return (abs(value + limit) - abs(value - limit)) / 2
