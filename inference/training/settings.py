"""Everything that decides a training run. The defaults are the paper's Table 1."""

from msgspec import Struct

from inference.policy.card import Network


class Settings(Struct, frozen=True, kw_only=True):
    network: Network = Network.ATTENTION
    seed: int = 0

    steps: int = 400_000
    batch_size: int = 64
    learning_rate: float = 1e-4
    learning_rate_decay: float = 0.2  # the share of the rate that is left at the last step
    discount: float = 0.99
    td_weight: float = 1.0
    margin_weight: float = 20.0
    l2_weight: float = 0.02
    margin: float = 0.8
    target_sync_steps: int = 1_000

    # The paper leaves these open. They are ordinary values for its kind of loss, and not tuned.
    n_step: int = 10
    priority_exponent: float = 0.4
    importance_exponent: float = 0.6  # at the first step; it rises to 1 at the last
