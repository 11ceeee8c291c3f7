"""Brings each language's catalogue up to date with the source, and compiles it: `make messages`."""

import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from io import BytesIO
from pathlib import Path

from babel.messages import Catalog, mofile, pofile

from tools.messages import ROOT, Message, find_messages

CATALOGUES = sorted((ROOT / "stoveops/locale").glob("*/LC_MESSAGES/django.po"))
_PLACEHOLDER = re.compile(r"%%|%(?:\(\w+\))?[-+.\d]*[sdfgr]|\{[^{}]*\}")


def read(path: Path) -> Catalog:
    with path.open("rb") as file:
        return pofile.read_po(file, abort_invalid=True)


def messages_of(catalogue: Catalog) -> dict[Message, tuple[str, ...]]:
    """Each message with its translation: one text, or one for each plural form."""
    return {
        Message(*_forms(entry.id), context=entry.context): _forms(entry.string)
        for entry in catalogue
        if entry.id and not entry.fuzzy
    }


def faults(catalogue: Catalog, messages: Iterable[Message]) -> Iterator[str]:
    known = messages_of(catalogue)
    for message in messages:
        english = message.plural or message.text
        translations = known.get(message, ("",))
        if not all(translations):
            yield f"Not translated: {english}"
        elif _placeholders(translations[-1]) != _placeholders(english):
            yield f"Its placeholders differ: {english}"


def compiled(catalogue: Catalog) -> bytes:
    mofile.write_mo(file := BytesIO(), catalogue)
    return file.getvalue()


def update(catalogue: Catalog, messages: Iterable[Message]) -> None:
    wanted = Catalog(creation_date=catalogue.creation_date)
    for text, plural, context in messages:
        wanted.add((text, plural) if plural else text, context=context)
    catalogue.update(wanted, no_fuzzy_matching=True)
    for entry in catalogue:
        entry.flags &= {"fuzzy"}  # Babel takes “90% band” for a format; `faults` checks instead


def write(path: Path, catalogue: Catalog) -> None:
    with path.open("wb") as file:  # sorted and unwrapped, so that a change is a small diff
        pofile.write_po(file, catalogue, width=0, sort_output=True, ignore_obsolete=True)
    path.with_suffix(".mo").write_bytes(compiled(read(path)))


def _forms(text: str | Iterable[str] | None) -> tuple[str, ...]:
    return (text or "",) if text is None or isinstance(text, str) else tuple(text)


def _placeholders(text: str) -> Counter[str]:
    return Counter(_PLACEHOLDER.findall(text))


def main() -> int:
    messages, found = find_messages(), []
    for path in CATALOGUES:
        update(catalogue := read(path), messages)
        write(path, catalogue)
        found += [f"{path.parts[-3]}: {fault}" for fault in faults(catalogue, messages)]
    print("\n".join(found) or f"All {len(messages)} messages are translated.")
    return bool(found)


if __name__ == "__main__":
    sys.exit(main())
