"""Train the `rl` controller's policy for one plant."""

from collections.abc import Callable
from typing import Any

from inference.policy.card import Network, Variant
from inference.policy.runtime import Policy
from inference.training.logs import Logs, logged_episodes
from inference.training.paper import PaperTraining
from inference.training.settings import Settings
from stoveops.process.history import History
from stoveops.process.site import Site

STEPS_PER_REPORT = 5_000


def train_policy(
    site: Site,
    profile: Any,
    history: History,
    *,
    variant: Variant = Variant.PAPER,
    network: Network = Network.ATTENTION,
    steps: int | None = None,
    seed: int = 0,
    progress: Callable[[float], object] = lambda share: None,
) -> Policy:
    """A checked policy. `progress` is told the share done; poor history raises InputError."""
    settings = Settings(network=network, seed=seed, steps=steps or Settings().steps)
    run = PaperTraining(site, Logs.split(logged_episodes(site, history)), settings)
    while run.steps_left:
        progress(min(1, run.advance(STEPS_PER_REPORT).step / settings.steps))
    return run.policy()
