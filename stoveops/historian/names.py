"""Comparing names as people do: whatever their case, spacing and punctuation."""

import re
import unicodedata

# Punctuation between digits is kept apart, since TI-1.1 and TI-11 are different tags.
_BETWEEN_DIGITS = re.compile(r"(?<=\d)[\W_]+(?=\d)")
_PUNCTUATION = re.compile(r"[^\w\0]|_")
_BRACKETED_END = re.compile(r"(.*\S)\s*[(\[{]([^()\[\]{}]*)[)\]}]")
MAX_SHOWN_CHARACTERS = 60


def fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().strip()


def name_key(name: str) -> str:
    return _PUNCTUATION.sub("", _BETWEEN_DIGITS.sub("\0", fold(name))).replace("\0", ".")


def split_note(name: str) -> tuple[str, str]:
    """'Dome (°C)' as 'Dome' and '°C'. The note is empty if there is none."""
    found = _BRACKETED_END.fullmatch(unicodedata.normalize("NFKC", name).strip())
    return (found[1], found[2]) if found else (name, "")


def shown(text: str) -> str:
    """A user's text, short and harmless enough to quote in a message."""
    return repr(text if len(text) <= MAX_SHOWN_CHARACTERS else text[:MAX_SHOWN_CHARACTERS] + "…")
