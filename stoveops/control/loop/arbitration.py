"""Choose the controller in charge: leave one that cannot work at once, and return to it slowly."""

from msgspec import Struct

from stoveops.control.loop.orders import Orders
from stoveops.control.loop.setup import Setup
from stoveops.process.advice import Advice

GRACE_SECONDS = 5.0  # one or two bad samples hold the valve, and change nothing else
RETURN_SECONDS = 60.0  # of unbroken health, before a preferred controller takes charge again
RESUME_SECONDS = 15.0  # the same, when nothing else is in charge
MOST_RELAPSES = 4  # each doubles the wait
FORGIVEN_SECONDS = 3600.0


class Charge(Struct, array_like=True):
    order: tuple[str, ...] = ()  # of preference
    controller: str | None = None
    healthy_seconds: dict[str, float] = {}  # for each able candidate above the one in charge
    unable_seconds: float = 0.0  # of the one in charge
    relapses: int = 0
    calm_seconds: float = 0.0  # since the last change
    tried: bool = False  # under this order

    def follow(self, setup: Setup, orders: Orders) -> None:
        """Start from the main controller whenever people choose anew."""
        fallbacks = (orders.fallback,) if orders.fallback else setup.fallbacks
        order = (orders.main, *fallbacks) if orders.failover else (orders.main,)
        if order != self.order:
            self.order, self.healthy_seconds, self.tried = order, {}, False
            self.controller = orders.main if orders.main in setup.controllers else None
            self.unable_seconds, self.relapses = 0.0, 0

    def choose(self, advice: dict[str, Advice], failover: bool, seconds: float) -> None:
        if not failover:
            return
        able = [name for name in self.order if name in advice and advice[name].able]
        self.calm_seconds += seconds
        if self.controller in able:
            self.unable_seconds = 0.0
            if self.calm_seconds > FORGIVEN_SECONDS and self.controller == self.order[0]:
                self.relapses = 0
            self._return(able[: able.index(self.controller)], RETURN_SECONDS, seconds)
        elif self.controller is None and self.tried:
            self._return(able, RESUME_SECONDS, seconds)
        elif self.unable_seconds >= GRACE_SECONDS or not self.tried:
            self.relapses = min(self.relapses + 1, MOST_RELAPSES + 1)
            self._hand_to(able[0] if able else None)
        else:
            self.unable_seconds += seconds
        self.tried = True

    def _return(self, preferred: list[str], wait: float, seconds: float) -> None:
        self.healthy_seconds = {
            name: self.healthy_seconds.get(name, 0.0) + seconds for name in preferred
        }
        for name, healthy in self.healthy_seconds.items():
            if healthy >= wait * 2 ** max(self.relapses - 1, 0):
                self._hand_to(name)
                return

    def _hand_to(self, controller: str | None) -> None:
        self.controller, self.healthy_seconds = controller, {}
        self.unable_seconds = self.calm_seconds = 0.0
