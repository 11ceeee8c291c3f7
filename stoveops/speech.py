"""Phrases, and the English that phrases were flattened to, in the reader's language."""

import re
from functools import cache
from string import Formatter
from typing import Any, NamedTuple

import msgspec
from django.conf import settings
from django.utils.translation import get_language, gettext, override, trans_real

from stoveops.process.advice import Phrase

# Values under these names are our own words too. Any other may be a user's, and is left alone.
OWN_WORDS = {"why", "what", "kind", "signal", "label", "controller", "main", "fallback", "plc"}
NUMBERS = {"number", "count"}
LEAST_FIXED = 7  # characters: a template such as “{low} to {high}” would fit far too much
LONGEST = 1000  # characters of a text that is searched for templates
MOST_SENTENCES = 10


def spoken(phrase: Phrase | str | None) -> str:
    if not isinstance(phrase, Phrase):
        return phrase or ""
    values = {name: _value(name, value) for name, value in phrase.values.items()}
    return gettext(phrase.template).format_map(values)


def spoken_sentences(stored: Any) -> str:
    """Of a list of phrases, as a JSON column holds it."""
    return " ".join(map(spoken, msgspec.convert(stored, list[Phrase])))


def retold(english: object) -> str:
    """For an error's message, or a text column: finds the phrases that it was made from.

    Whatever fits no template stays as it is.
    """
    text, language = str(english), get_language()
    if language in (None, settings.LANGUAGE_CODE) or not 0 < len(text) <= LONGEST:
        return text
    ends = [stop.end() for stop in re.finditer(r"\.(?= )", text)] + [len(text)]
    if len(ends) > MOST_SENTENCES:
        return text
    fitted = ((end, _fitted(text[:end], language)) for end in reversed(ends))
    end, head = next(((end, it) for end, it in fitted if it), (ends[0], text[: ends[0]]))
    return f"{head} {retold(text[end + 1 :])}" if end < len(text) else head


def in_english(words: object) -> str:
    """Of a lazy translation, for storing: each reader gets it translated later."""
    with override(None):
        return str(words)


def _value(name: str, value: float | str | Phrase) -> float | str:
    if isinstance(value, Phrase):
        return spoken(value)
    return retold(value) if name in OWN_WORDS and isinstance(value, str) else value


class _Template(NamedTuple):
    fixed: list[str]
    pattern: str
    translation: str


def _fitted(text: str, language: str) -> str | None:
    if (whole := gettext(text)) != text:
        return whole
    for fixed, pattern, translation in _templates(language):
        if all(part in text for part in fixed) and (found := re.fullmatch(pattern, text)):
            return translation.format_map({n: _value(n, it) for n, it in found.groupdict().items()})
    return None


@cache
def _templates(language: str) -> list[_Template]:
    """Those with the most fixed text come first, since they are the surest fit."""
    catalogue = trans_real.translation(language)._catalog  # type: ignore[attr-defined]  # no public way
    found = [
        _template(english, translation)
        for english, translation in catalogue.items()
        if isinstance(english, str) and re.search(r"\{[a-z_]+[!:}]", english)
    ]
    found.sort(key=lambda it: -sum(map(len, it.fixed)))
    return [it for it in found if sum(map(len, it.fixed)) >= LEAST_FIXED]


def _template(english: str, translation: str) -> _Template:
    fixed, pattern = [], ""
    for part, name, spec, _ in Formatter().parse(english):
        fixed.append(part)
        pattern += re.escape(part)
        if f"(?P<{name}>" in pattern:
            pattern += f"(?P={name})"
        elif spec or name in NUMBERS:
            pattern += rf"(?P<{name}>\S+?)"
        elif name:  # only a cause may run over the end of a sentence
            pattern += f"(?P<{name}>.+?)" if name == "why" else rf"(?P<{name}>(?:(?!\. )[^`])+?)"
    # The values that are found have been formatted already.
    return _Template(fixed, pattern, re.sub(r"(\{\w+)[!:][^{}]*\}", r"\1}", translation))
