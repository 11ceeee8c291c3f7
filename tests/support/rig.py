"""One stove under the tick, with ideal valves and whatever temperatures a test gives it."""

import math
import random
from datetime import UTC, datetime, timedelta

from msgspec import Struct
from msgspec.structs import replace

from stoveops.control.loop.orders import Orders
from stoveops.control.loop.setup import Setup
from stoveops.control.loop.state import State
from stoveops.control.loop.step import advance
from stoveops.process.advice import HOLD, Advice, say
from stoveops.process.signals import Phase, Sample
from stoveops.process.site import parse_site
from tests.support.plant import BURNING, SITE_FILE, reading

SITE = parse_site(SITE_FILE)
START = datetime(2026, 3, 1, tzinfo=UTC)


def site_with(**limits):
    return replace(SITE, limits=replace(SITE.limits, **limits))


class Nothing(Struct):
    pass


class Scripted:
    """A controller that wants whatever the test sets."""

    needs_flow_meters = False
    memory_type = Nothing

    def __init__(self, name="rl", target=HOLD):
        self.name, self.target, self.able = name, target, True

    def advise(self, memory, now, burners):
        return dict.fromkeys(burners, Advice(self.target, say("As scripted."), self.able))


class Rig:
    def __init__(self, *controllers, site=SITE, ranking=None, period=3.0, slack=0.0, **orders):
        self.setup, self.state = Setup(site, None, controllers, ranking), State()
        self.orders, self.time, self.period = Orders(**orders), START, period
        self.signals = dict(BURNING)
        self.slack = slack  # the measured position stops this far short of a command
        self.writes = []
        self._noise = random.Random(0)

    @property
    def now(self):
        return self.time.timestamp()

    @property
    def gas(self):
        return self.signals["gas_valve"]

    @property
    def air(self):
        return self.signals["air_valve"]

    @property
    def ratio(self):
        return self._flow("air") / self._flow("gas")

    def order(self, **changes):
        self.orders = replace(self.orders, **changes)

    def _flow(self, line):
        opening, pressure = (
            self.signals[name] / BURNING[name] for name in (f"{line}_valve", f"{line}_pressure")
        )
        return BURNING[f"{line}_flow"] * opening**1.3 * math.sqrt(pressure)

    def sample(self, phase=Phase.ON_GAS, **shown):
        """`shown` replaces what the instruments show, for this sample only."""
        self.time += timedelta(seconds=self.period)
        signals = self.signals | {"gas_flow": self._flow("gas"), "air_flow": self._flow("air")}
        for name in sorted(signals.keys() - {"gas_valve", "air_valve"}):
            signals[name] *= 1 + self._noise.uniform(-1e-4, 1e-4)  # or it would count as frozen
        return Sample(self.time, [reading("S1", phase, **signals | shown)])

    def tick(self, fresh=True, **shown):
        sample = self.sample(**shown)
        outcome = advance(self.setup, self.state, sample, {"S1": self.orders}, fresh)["S1"]
        self.obey(outcome.write)
        return outcome

    def obey(self, write):
        if write:
            self.writes.append(write)
        for name, command in (("gas_valve", write.gas), ("air_valve", write.air)):
            if command is not None:
                behind = min(max(self.signals[name] - command, -self.slack), self.slack)
                self.signals[name] = command + behind

    def run(self, seconds, **shown):
        return [self.tick(**shown) for _ in range(round(seconds / self.period))]

    def settled(self):
        """Past light-off, with the usual ratio learned, and nothing moved yet."""
        self.run(150, fresh=False)
        return self

    def warm(self, signal, value):
        """Bring a temperature to `value`, slowly enough to be believed."""
        outcomes = []
        while gap := value - self.signals[signal]:
            self.signals[signal] += min(max(gap, -3), 3)
            outcomes.append(self.tick())
        return outcomes
