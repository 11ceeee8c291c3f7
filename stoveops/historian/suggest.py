"""Guessing from a tag's English or Chinese name which stove's signal it is."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from stoveops.historian.names import fold
from stoveops.historian.tagmap import EVERY_STOVE, PHASE, Target

# English words must match whole. Chinese has no spaces, so its words match anywhere.
_WORDS = {
    "not measured": "sp sv setpoint set target cmd command demand mv op alarm limit max min total "
    "ratio diff 设定 给定 目标 指令 报警 上限 下限 累计 累积 空燃比",
    "dome": "dome crown 拱顶 炉顶 顶温",
    "waste": "waste flue stack exhaust chimney offgas wg 废气 烟气 烟道 废温",
    "air": "air ca 空气 助燃",
    "gas": "gas bfg fuel 煤气 燃气",
    "outlet": "outlet 出口",
    "cold": "cold cb 冷风",
    "blast": "blast hb wind 热风 送风 风温 风量",
    "oxygen": "o2 oxygen 氧",
    "temperature": "t te ti tt temp tmp temperature 温",
    "pressure": "p pt pi pr press pres pressure 压",
    "flow": "f ft fi fr flow flowrate 流量 风量 气量",
    "valve": "valve vlv zt zi pos position opening damper fcv 阀 开度",
    "state": "state status phase mode step 状态 工况 阶段",
}
# The first rule that fits wins, so that "waste gas" is not taken for gas.
_RULES = (
    ({"oxygen"}, "flue_o2"),
    ({"dome"}, "dome_temp"),
    ({"waste"}, "waste_gas_temp"),
    ({"outlet", "temperature"}, "outlet_temp"),
    *(
        ({medium, quantity}, f"{medium}_{quantity}")
        for medium in ("air", "gas")
        for quantity in ("valve", "pressure", "flow")
    ),
    ({"blast", "flow"}, "blast_flow"),
    ({"cold", "flow"}, "blast_flow"),
    ({"blast", "temperature"}, "blast_temp"),
    ({"state"}, PHASE),
)
_QUANTITIES = {"temperature", "pressure", "flow", "valve", "state"}
_RULED_OUT = {
    "dome_temp": _QUANTITIES - {"temperature"},
    "waste_gas_temp": _QUANTITIES - {"temperature"},
    "outlet_temp": {"gas", "air"},
    "blast_temp": {"cold"},
    "gas_valve": {"state"},
    "air_valve": {"state"},
    "flue_o2": {"blast", "cold", "flow"},
    PHASE: {"valve", "gas", "air", "waste", "dome"},
}
_SHARED = ("gas_pressure", "air_pressure", "blast_temp", "blast_flow")
_NUMERALS = str.maketrans("一二三四", "1234")
_FURNACE = re.compile(r"\d+\s*[#号]?\s*高炉|(?<![a-z])(bf|furnace)[\s_#-]*\d+")
_STOVE_NUMBER = re.compile(
    r"(?<![a-z])(?:stove|hbs|hs|st|s|rfl|cowper|no|热风炉)[\s_#.-]*(\d+)|(\d+)\s*(?:[#号]|热风炉|炉)"
    r"|#(\d+)"
)


def suggest(names: Iterable[str], stoves: Sequence[str], stove_column: bool) -> Target | None:
    """The best guess from any of a tag's names. It is only ever offered, never applied."""
    for name in names:
        if field := _field(name):
            if stove_column:
                return Target(EVERY_STOVE, field)
            number = _stove_number(name)
            if stove := _named_stove(name, stoves) or _numbered_stove(number, stoves):
                return Target(stove, field)
            if number is None and field in _SHARED:
                return Target(EVERY_STOVE, field)
    return None


def _field(name: str) -> str | None:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name)
    text = re.sub(r"热风炉|hot[\s_]*(blast[\s_]*)?stove|blast[\s_]*furnace|/min", " ", fold(spaced))
    english = set(re.findall(r"o2|[a-z]+", text))
    meanings = {
        meaning
        for meaning, words in _WORDS.items()
        if any(word in (english if word.isascii() else text) for word in words.split())
    }
    if "not measured" in meanings:
        return None
    field = next((field for needed, field in _RULES if needed <= meanings), None)
    return None if meanings & _RULED_OUT.get(field or "", set()) else field


def _named_stove(name: str, stoves: Sequence[str]) -> str | None:
    text = _FURNACE.sub(" ", fold(name))
    named = [s for s in stoves if re.search(rf"(?<![a-z\d]){re.escape(fold(s))}(?![a-z\d])", text)]
    return named[0] if len(named) == 1 else None


def _stove_number(name: str) -> int | None:
    text = _FURNACE.sub(" ", fold(name).translate(_NUMERALS))
    found = _STOVE_NUMBER.search(text) or re.search(r"(?<![\do])(\d)(?!\d)", text)
    return int(next(filter(None, found.groups()))[:6]) if found else None


def _numbered_stove(number: int | None, stoves: Sequence[str]) -> str | None:
    """The stove with that number in its name, or in that place if the names have no numbers."""
    digits = [re.findall(r"\d+", unicodedata.normalize("NFKC", stove)) for stove in stoves]
    numbers = [int(own[-1]) for own in digits] if all(digits) else range(1, len(stoves) + 1)
    return dict(zip(numbers, stoves, strict=True)).get(number or 0)
