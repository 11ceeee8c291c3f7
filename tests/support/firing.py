"""A simulated plant's history and profile, made once for the tests that learn from them."""

from functools import cache

from inference.profile import fit_profile
from stoveops.process.history import StoveHistory
from stoveops.simulator.designs import DEMO
from stoveops.simulator.recording import record_history


@cache
def _recorded():
    return record_history(DEMO, seed=1, hours=18)


def demo_history():
    """A copy, which the caller may spoil."""
    return {
        name: StoveHistory(r.time, r.phase.copy(), {k: v.copy() for k, v in r.signals.items()})
        for name, r in _recorded().items()
    }


@cache
def demo_profile():
    return fit_profile(DEMO.site, _recorded())
