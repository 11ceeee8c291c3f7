"""Let the tick drive a simulator or a twin."""

from collections.abc import Callable

from stoveops.control.loop.orders import Orders
from stoveops.control.loop.setup import Setup
from stoveops.control.loop.state import State
from stoveops.control.loop.step import advance
from stoveops.process.advice import Valves
from stoveops.process.signals import Sample


def decider(setup: Setup, orders: Orders | None = None) -> Callable[[Sample], dict[str, Valves]]:
    """A `decide` for `run_trial`, with every stove under the same orders. Use it for one trial."""
    state = State()
    for_each = dict.fromkeys(setup.site.battery.stoves, orders or Orders())

    def decide(sample: Sample) -> dict[str, Valves]:
        outcomes = advance(setup, state, sample, for_each)
        return {stove: outcome.write for stove, outcome in outcomes.items() if outcome.write}

    return decide
