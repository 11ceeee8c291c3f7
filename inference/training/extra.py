"""Reach the trainer from code that must also load without the `train` extra."""

from collections.abc import Callable

from inference.policy.runtime import Policy
from stoveops.process.errors import InputError


def load_trainer(otherwise: str = "") -> Callable[..., Policy]:
    """`train_policy`. `otherwise` tells the user what else they can do if it is not installed."""
    try:
        from inference.training.train import train_policy
    except ModuleNotFoundError as error:
        advice = f"Install the training extra: pip install '.[train]'. {otherwise}"
        raise InputError(f"Training needs {error.name}. {advice.strip()}") from None
    return train_policy
