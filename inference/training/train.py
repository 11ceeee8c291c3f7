"""Train the `rl` controller's policy for one plant."""

from collections.abc import Callable

from msgspec.structs import replace

from inference.policy.card import Network, Variant
from inference.policy.runtime import Policy
from inference.profile import Profile
from inference.training import apprenticeship
from inference.training.cards import card_for
from inference.training.export import export
from inference.training.paper import PaperTraining
from inference.training.practice import SCALING
from inference.training.settings import Settings
from inference.twin import Twin, fit_twin
from stoveops.process.errors import InputError
from stoveops.process.history import History
from stoveops.process.site import Site

STEPS_PER_REPORT = 5_000
MOST_STEPS = 10_000_000  # 25 times the paper's schedule
MOST_SEED = 2**31 - 1

Progress = Callable[[float], object]


def train_policy(
    site: Site,
    profile: Profile,
    history: History,
    *,
    variant: Variant = Variant.TWIN,
    network: Network = Network.ATTENTION,
    steps: int | None = None,
    seed: int = 0,
    twin: Twin | None = None,
    progress: Progress = lambda share: None,
) -> Policy:
    """A checked policy. `progress` is told the share done; poor history raises InputError.

    Pass a `twin` that is already fitted to this history, to save fitting it again.
    """
    usual = Settings() if variant is Variant.PAPER else apprenticeship.SETTINGS
    steps = usual.steps if steps is None else steps
    if not 1 <= steps <= MOST_STEPS:
        raise InputError(f"The number of steps must be from 1 to {MOST_STEPS:,}, not {steps}.")
    if not 0 <= seed <= MOST_SEED:
        raise InputError(f"The seed must be from 0 to {MOST_SEED}, not {seed}.")
    settings = replace(usual, network=network, seed=seed, steps=steps)
    if variant is Variant.PAPER:
        return _from_logs(site, history, settings, progress)
    return _in_twin(twin or fit_twin(site, profile, history), history, settings, progress)


def _from_logs(site: Site, history: History, settings: Settings, progress: Progress) -> Policy:
    run = PaperTraining(site, history, settings)
    while run.steps_left:
        progress(min(1, run.advance(STEPS_PER_REPORT).step / settings.steps))
    return run.policy()


def _in_twin(twin: Twin, history: History, settings: Settings, progress: Progress) -> Policy:
    run = apprenticeship.Apprenticeship(twin, settings)
    agreement = run.serve(progress)
    card = card_for(twin.site, history, Variant.TWIN, run.learner, run.valve_step, agreement)
    longest = max(run.episodes, key=lambda episode: len(episode.action))
    return Policy(card, export(run.learner, SCALING, longest))
