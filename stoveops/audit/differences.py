"""Say in sentences what differs between two sets of settings, so that a search finds a key."""

from typing import Any

from stoveops.process.advice import Phrase, say

MOST_TOLD = 12


def flattened(settings: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested keys are joined by dots."""
    flat: dict[str, Any] = {}
    for name, value in settings.items():
        key = prefix + name
        flat |= flattened(value, f"{key}.") if isinstance(value, dict) else {key: value}
    return flat


def differences(before: dict[str, Any], after: dict[str, Any]) -> list[Phrase]:
    old, new = flattened(before), flattened(after)
    keys = [key for key in old | new if old.get(key) != new.get(key)]
    told = [_told(key, old.get(key), new.get(key)) for key in keys[:MOST_TOLD]]
    if untold := len(keys) - len(told):
        told.append(say("Other settings changed too: {count}.", count=untold))
    return told


def _told(key: str, old: object, new: object) -> Phrase:
    if old is None:
        return say("Set {key} to {new}.", key=key, new=str(new))
    if new is None:
        return say("Removed {key}, which was {old}.", key=key, old=str(old))
    return say("Changed {key} from {old} to {new}.", key=key, old=str(old), new=str(new))
