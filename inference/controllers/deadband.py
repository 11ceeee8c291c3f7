"""Decide how much of an error in the ratio is worth a move."""

from math import copysign


def worth_correcting(error: float, deadband: float) -> float:
    """Nothing inside the deadband. Outside it, all but half a deadband.

    The gas pressure wanders both ways, so a full correction is soon undone. Stopping short saves
    about a third of the valve's travel and costs next to no heat.
    """
    return error - copysign(deadband / 2, error) if abs(error) > deadband else 0.0
