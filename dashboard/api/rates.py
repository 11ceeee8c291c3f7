"""How often a client may call. Each web process counts for itself, so counting costs no trip."""

import math
import threading
from collections.abc import Callable, Hashable
from time import monotonic

from django.http import HttpRequest
from ninja.errors import Throttled

from dashboard.api.auth import BatteryToken
from stoveops.access.models import Token

MAX_CLIENTS = 10_000


class Rate:
    """A client may make `burst` calls at once, and earns them back at `per_second`."""

    def __init__(self, per_second: int, burst: int, clock: Callable[[], float] = monotonic) -> None:
        self.per_second, self.burst, self._clock = per_second, burst, clock
        self._clients: dict[Hashable, tuple[float, float]] = {}  # calls left, and as of when
        self._lock = threading.Lock()

    def spend(self, client: Hashable) -> None:
        """Raises Throttled. A refused call costs nothing, so waiting as told always works."""
        with self._lock:
            now = self._clock()
            left, since = self._clients.pop(client, (self.burst, now))
            left = min(self.burst, left + (now - since) * self.per_second)
            self._clients[client] = (left - 1 if left >= 1 else left, now)
            if len(self._clients) > MAX_CLIENTS:
                del self._clients[next(iter(self._clients))]  # the one longest unseen
        if left < 1:
            raise Throttled(math.ceil((1 - left) / self.per_second))


# Apart, so that a greedy reader cannot use up what a gateway with the same token needs.
READS = Rate(per_second=100, burst=5_000)
POSTS = Rate(per_second=1_000, burst=30_000)  # a day of 3 s samples, sent one by one
# By address. Only failures count, so a good token behind the same address is never refused.
BAD_TOKENS = Rate(per_second=10, burst=300)


class BearerToken(BatteryToken):
    def __call__(self, request: HttpRequest) -> Token | None:
        token = super().__call__(request)
        if token is None:
            BAD_TOKENS.spend(request.META.get("REMOTE_ADDR"))
        else:
            (POSTS if request.method == "POST" else READS).spend(token.pk)
        return token
