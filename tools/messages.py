"""Finds every translatable message in the source.

xgettext would miss a `say(template)` whose sentence was given its name on an earlier line.
"""

import ast
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from django.utils.translation.template import templatize

ROOT = Path(__file__).parent.parent
PACKAGES = ("stoveops", "dashboard", "inference", "casebase")

# What each marking function's leading arguments are. A `_lazy` twin takes the same.
MARKERS = {
    **dict.fromkeys(["_", "gettext", "gettext_noop", "say", "Phrase"], ("text",)),
    "ngettext": ("text", "plural"),
    "pgettext": ("context", "text"),
    "npgettext": ("context", "text", "plural"),
    **dict.fromkeys(["Signal", "Attribute"], (None, "text")),
}
# Libraries' words that reach our pages, and that their own catalogues lack.
BORROWED = (
    "Add link",
    "After you’ve created a user, you’ll be able to edit more user options.",
    "Change or view list link",
    "Error:",
    "Model name",
    "Expected `{wanted}`, got `{found}`",
    "Object contains unknown field `{name}`",
    "Object missing required field `{name}`",
    "{why} - at `{where}`",
)
KEYS = ("expert", "optimizer", "rl", "cbr", "guard")  # of controllers, as audit entries name them
_STRING = r"""u?(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_CALL = re.compile(rf"\b(?:n?p?gettext|_)\({_STRING}(?:, {_STRING})*")


class Message(NamedTuple):
    text: str
    plural: str | None = None
    context: str | None = None


def find_messages() -> dict[Message, Path]:
    """Each message, with the first file that has it."""
    found = {Message(text): Path(__file__) for text in BORROWED + KEYS}
    for package in PACKAGES:
        for path in sorted((ROOT / package).rglob("*")):
            if (read := _READERS.get(path.suffix)) and "migrations" not in path.parts:
                for message in read(path.read_text(encoding="utf-8")):
                    found.setdefault(message, path.relative_to(ROOT))
    return found


def in_template(source: str) -> Iterator[Message]:
    return in_python("\n".join(f"{call})" for call in _CALL.findall(templatize(source))))


def in_python(source: str) -> Iterator[Message]:
    named: dict[str, list[ast.expr]] = {}
    calls = []
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Assign(targets=[ast.Name(name)], value=value):
                named.setdefault(name, []).append(value)
            case ast.Call(func=ast.Name(name) | ast.Attribute(attr=name), args=arguments):
                if parts := MARKERS.get(name.removesuffix("_lazy")):
                    calls.append(dict(zip(parts, arguments, strict=False)))
    for call in calls:
        others = {part: next(_texts(call.get(part), named), None) for part in ("plural", "context")}
        yield from (Message(text, **others) for text in _texts(call.get("text"), named))


def _texts(node: ast.expr | None, named: dict[str, list[ast.expr]]) -> Iterator[str]:
    match node:
        case ast.Constant(str(text)) if text:
            yield text
        case ast.IfExp(body=one, orelse=other):
            yield from _texts(one, named)
            yield from _texts(other, named)
        case ast.Name(name):
            for value in named.get(name, []):
                yield from _texts(value, {})


_READERS = {".py": in_python, ".html": in_template, ".txt": in_template}
