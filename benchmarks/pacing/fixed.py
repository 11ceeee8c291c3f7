"""Find the least fixed firing rate at which a recorded run holds the set point well enough."""

from collections.abc import Callable

from benchmarks.pacing.tape import Balance, Piece, Tape, replay, total

HALVINGS = 8
Scale = Callable[[Tape, Piece], float]


def as_recorded(tape: Tape, piece: Piece) -> float:
    return 1.0


def at_design_air(tape: Tape, piece: Piece) -> float:
    """Takes the pacing out of a run, and leaves its ratio."""
    return tape.design_air * piece.seconds / max(piece.air, 1.0)


def least_rate(
    tapes: list[Tape], short_percent: float, scale: Scale = as_recorded
) -> tuple[float, Balance]:
    """The factor on all these stoves' firing, and the balance at it."""

    def balance(rate: float) -> Balance:
        return total(replay(tape, lambda piece: rate * scale(tape, piece)) for tape in tapes)  # noqa: B023

    low, high, best = 0.7, 1.3, None
    for _ in range(HALVINGS):
        middle = (low + high) / 2
        if (tried := balance(middle)).short_percent <= short_percent:
            high, best = middle, tried
        else:
            low = middle
    return high, best or balance(high)
