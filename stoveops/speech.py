"""Phrases in the reader's language."""

from typing import Any

import msgspec
from django.utils.translation import gettext

from stoveops.process.advice import Phrase


def spoken(phrase: Phrase | str | None) -> str:
    if not isinstance(phrase, Phrase):
        return phrase or ""
    values = {n: spoken(it) if isinstance(it, Phrase) else it for n, it in phrase.values.items()}
    return gettext(phrase.template).format_map(values)


def spoken_sentences(stored: Any) -> str:
    """Of a list of phrases, as a JSON column holds it."""
    return " ".join(map(spoken, msgspec.convert(stored, list[Phrase])))
