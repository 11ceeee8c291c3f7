"""What one tick concludes about a stove."""

from msgspec import Struct

from stoveops.process.advice import HOLD, Advice, Phrase, Valves


class Outcome(Struct, kw_only=True):
    controller: str | None  # in charge now; None when no controller is able
    failed_over: bool = False  # the main controller is not the one in charge
    reason: Phrase  # for the proposal, or for holding
    proposal: Valves = HOLD  # the target of the one in charge, within the guard's bounds
    write: Valves = HOLD  # the guarded step to send now, in auto or toward an approved target
    arrived: bool = False  # the approved target is reached, or the guard allows no more of it
    limited: Phrase | None = None  # why the guard trimmed or refused a move, or cuts firing back
    cutback: bool = False  # the guard, not the controller, is moving the valves
    shed: bool = False  # the guard cannot hold a limit: leave auto and alarm
    suspect: dict[str, Phrase] = {}  # distrusted signals, and why
    advice: dict[str, Advice] = {}  # of every controller, while the stove is on gas
    ratio: float | None = None  # air/gas, metered or else soft
    ratio_is_soft: bool = False
    ratio_bounds: tuple[float, float] | None = None
