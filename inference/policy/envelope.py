"""What a learned policy is not trusted with: running rich, and plants unlike its training."""

from inference.policy.card import Action, PolicyCard
from stoveops.process.advice import Burner, Phrase, say
from stoveops.process.signals import SIGNALS

RICHEST = 0.04  # below the seeker's best ratio: room for its largest probe, and for noise
LEANEST = 0.3  # above the best ratio: twice the guard's bounds, and past any slip in training
HOT_DEGREES = 5.0  # over the dome target

TOO_RICH = say("Running rich: the envelope overrules the Q-network and takes gas off.")
NEARLY_RICH = say("More gas would run rich: the envelope holds the valve.")
HOT = say("The dome is over its target: the envelope allows no more gas.")


def soft_ratio(burner: Burner) -> float | None:
    air, gas = burner.soft_air_flow, burner.soft_gas_flow
    return air / gas if air and gas else None


def overrule(
    action: Action, burner: Burner, valve_step: float, over_target: float
) -> tuple[Action, Phrase] | None:
    """The action to take instead and why, if the network's is not allowed."""
    if burner.peak and (ratio := soft_ratio(burner)):
        room = ratio / burner.peak.ratio - 1 + RICHEST
        if room < 0 and action is not Action.DECREASE:
            return Action.DECREASE, TOO_RICH
        if room < valve_step * burner.gas_gain and action is Action.INCREASE:
            return Action.HOLD, NEARLY_RICH
    if over_target > HOT_DEGREES and action is Action.INCREASE:
        return Action.HOLD, HOT
    return None


def unfamiliar(card: PolicyCard, burner: Burner) -> Phrase | None:
    """Why the network must not be asked about this reading, if there is a reason."""
    for name, (low, high) in card.ranges.items():
        value = getattr(burner.reading, name)
        if value is None:
            template = "{signal} is missing or not trusted, and the Q-network needs it."
            return say(template, signal=SIGNALS[name].label)
        if not low <= value <= high:
            return say(
                "{signal} is {value:.1f} {unit}, outside what the Q-network was trained on.",
                signal=SIGNALS[name].label,
                value=value,
                unit=SIGNALS[name].unit,
            )
    # Far on the rich side it does not abstain, which would leave the stove there: see `overrule`.
    ratio = soft_ratio(burner)
    if burner.peak and ratio and (lean := ratio / burner.peak.ratio - 1) > LEANEST:
        template = "The ratio is {lean:.0f}% lean, outside what the Q-network was trained on."
        return say(template, lean=100 * lean)
    return None
