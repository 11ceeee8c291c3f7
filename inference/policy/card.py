"""What is stored beside a policy's ONNX bytes: the plant it is for, and how to run it."""

from enum import IntEnum, StrEnum

from msgspec import Struct

from stoveops.process.site import Site

WINDOW = 15  # records in a state, as in the paper
PAPER_PERIOD_SECONDS = 3.0


class Action(IntEnum):
    """What to do with the gas valve, in the order of the network's Q-values."""

    DECREASE = 0
    HOLD = 1
    INCREASE = 2

    @property
    def direction(self) -> int:
        return self - Action.HOLD


class Network(StrEnum):
    ATTENTION = "Attention-MLP"
    MLP = "MLP"
    CONV3 = "Conv3-MLP"
    RNN2 = "RNN2-MLP"
    RNN2C = "RNN2C-MLP"


class Variant(StrEnum):
    TWIN = "twin"  # practises on a twin of the plant, with the seeker's estimates as inputs
    PAPER = "paper"  # imitates the logged moves from the paper's five signals


class Agreement(Struct, frozen=True):
    """How often the network picks the labelled action on burns that it was not trained on."""

    accuracy: float
    always_hold: float  # the accuracy of never moving the valve
    recall: tuple[float | None, ...]  # by Action; None for one that was never the label


class PolicyCard(Struct, frozen=True, kw_only=True):
    battery: str  # the slug of the plant whose history it learned from
    stoves: tuple[str, ...]
    period_seconds: float  # between two records of the window
    variant: Variant
    network: Network
    valve_step: float  # % of travel for one action
    ranges: dict[str, tuple[float, float]]  # what training covered; it abstains outside
    seed: int
    steps: int
    agreement: Agreement

    def fits(self, site: Site) -> bool:
        return (
            self.battery == site.battery.slug
            and set(self.stoves) == set(site.battery.stoves)
            and self.period_seconds == decision_period(site)
        )


def decision_period(site: Site) -> float:
    """The whole number of the site's samples that comes nearest to the paper's 3 s."""
    sample = site.battery.sample_seconds
    return sample * max(1, round(PAPER_PERIOD_SECONDS / sample))
