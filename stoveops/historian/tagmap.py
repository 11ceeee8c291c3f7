"""The map file: which of a plant's tags is which stove's signal, and what its codes mean."""

import json
import tomllib
from collections.abc import Iterable
from typing import IO, Any, NamedTuple

import msgspec
from msgspec import Struct

from stoveops.historian import limits
from stoveops.historian.names import fold, name_key, shown
from stoveops.historian.source import decode
from stoveops.process.advice import say
from stoveops.process.errors import InputError
from stoveops.process.signals import SIGNALS, Phase
from stoveops.process.site import Site

PHASE = "phase"
FIELDS = (*SIGNALS, PHASE)
EVERY_STOVE = "*"

_FIELDS_BY_KEY = {name_key(field): field for field in FIELDS}
_PHASE_WORDS = {
    Phase.ON_GAS: "on_gas gas burn burning firing heating combustion 燃烧 烧炉",
    Phase.ON_BLAST: "on_blast blast blow blowing on_wind 送风",
    Phase.CHANGEOVER: "changeover changing switching 换炉",
    Phase.BOTTLED: "bottled bottled_up boxed isolated 闷炉 焖炉 休止 隔断",
}
_PHASES_BY_KEY = {
    name_key(word): phase for phase, words in _PHASE_WORDS.items() for word in words.split()
}


class QualityCodes(Struct, forbid_unknown_fields=True):
    good: list[int | str] = []


class TagMap(Struct, forbid_unknown_fields=True):
    # To "S1.dome_temp", to "*.gas_pressure" for a shared instrument, or to "" to leave it out.
    tags: dict[str, str] = {}
    phases: dict[str, str] = {}
    units: dict[str, str] = {}  # by tag, where the file does not say
    quality: QualityCodes = msgspec.field(default_factory=QualityCodes)

    def to_toml(self) -> str:
        tables: dict[str, dict[str, Any]] = {
            "tags": self.tags,
            "phases": self.phases,
            "units": self.units,
            "quality": {"good": self.quality.good} if self.quality.good else {},
        }
        return "\n".join(
            f"[{name}]\n" + "".join(f"{_toml(key)} = {_toml(table[key])}\n" for key in table)
            for name, table in tables.items()
            if table or name == "tags"
        )


class Target(NamedTuple):
    stove: str  # or EVERY_STOVE
    field: str

    def __str__(self) -> str:
        return f"{self.stove}.{self.field}"


def read_tag_map(file: IO[bytes]) -> TagMap:
    data = file.read(limits.MAX_MAP_BYTES + 1)
    if len(data) > limits.MAX_MAP_BYTES:
        raise InputError(say("A map file holds at most {most:,} bytes.", most=limits.MAX_MAP_BYTES))
    try:
        tables = tomllib.loads(str(decode(data)))
        return msgspec.convert({fold(name): table for name, table in tables.items()}, TagMap)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(say("The map file is not valid TOML: {why}", why=str(error))) from None
    except msgspec.ValidationError as error:
        raise InputError(
            say(
                'The map file is wrong: {why}. Its lines read like "HS1_DOME_T" = "S1.dome_temp", '
                "under [tags].",
                why=str(error).replace("`$.", "`"),
            )
        ) from None


def code_key(code: str) -> str:
    """One spelling for a state or quality code, so that 1, 1.0 and 1,00 are the same."""
    try:
        return f"{float(fold(code).replace(',', '.')):.15g}"
    except ValueError:
        return name_key(code)


class Tags:
    """A map, checked against a battery. Our own names, such as S1.dome_temp, need no entry."""

    def __init__(self, tag_map: TagMap, site: Site) -> None:
        self.stoves = site.battery.stoves
        self.good_codes = {code_key(str(code)) for code in tag_map.quality.good}
        self._exact = {
            tag: self._checked_target(tag, to) if to else None for tag, to in tag_map.tags.items()
        }
        self._loose: dict[str, set[Target | None]] = {}
        for tag, target in self._exact.items():
            self._loose.setdefault(name_key(tag), set()).add(target)
        self._units = {name_key(tag): unit for tag, unit in tag_map.units.items()}
        self._phases = _PHASES_BY_KEY | {
            code_key(code): _checked_phase(code, name) for code, name in tag_map.phases.items()
        }

    def target(self, names: list[str], stove_column: bool = False) -> Target | None:
        """Where a tag belongs, given the names it goes by, best first.

        In a file with a stove column, a bare signal name is enough.
        """
        for name in names:
            if name in self._exact:
                return self._exact[name]
            if len(alike := self._loose.get(name_key(name), set())) == 1:
                return next(iter(alike))
            found = self._parse_target(name)
            if found and (stove_column or found.stove != EVERY_STOVE):
                return found
        return None

    def stove(self, name: str) -> str | None:
        alike = (stove for stove in self.stoves if fold(stove) == fold(name.strip(' "')))
        return next(alike, None)

    def unit(self, names: Iterable[str]) -> str | None:
        return next(filter(None, (self._units.get(name_key(name)) for name in names)), None)

    def phase(self, code: str) -> Phase | None:
        return self._phases.get(code_key(code))

    def _parse_target(self, text: str) -> Target | None:
        stove_name, _, field_name = fold(text).rstrip(".").rpartition(".")
        stove = EVERY_STOVE if stove_name in ("", EVERY_STOVE) else self.stove(stove_name)
        field = _FIELDS_BY_KEY.get(name_key(field_name))
        return Target(stove, field) if stove and field else None

    def _checked_target(self, tag: str, text: str) -> Target:
        if target := self._parse_target(text):
            return target
        raise InputError(
            say(
                "The map sends {tag} to {text}, which is not STOVE.SIGNAL. Stoves: {stoves}, or * "
                "for all. Signals: {fields}.",
                tag=shown(tag),
                text=shown(text),
                stoves=", ".join(self.stoves),
                fields=", ".join(FIELDS),
            )
        )


def _checked_phase(code: str, name: str) -> Phase:
    if phase := _PHASES_BY_KEY.get(name_key(name)):
        return phase
    raise InputError(
        say(
            "The map calls state {code} {name}, which is not one of {phase}.",
            code=shown(code),
            name=shown(name),
            phase=", ".join(Phase),
        )
    )


def _toml(value: object) -> str:
    # JSON's strings and lists are TOML's too, once DEL is escaped.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
