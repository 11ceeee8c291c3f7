"""Reading dates, and telling the day from the month."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime
from itertools import pairwise

from stoveops.historian.names import fold, shown
from stoveops.process.advice import say
from stoveops.process.errors import InputError
from stoveops.process.periods import DAY_MS
from stoveops.process.samples import YEARS

DATE_ORDERS = ("dmy", "mdy", "ymd")
# Readings this close on either side of midnight show that their two dates are neighbours.
OVER_MIDNIGHT_MS = 3_600_000

_EPOCH = date(1970, 1, 1)
_MONTH_NAMES = (
    "jan ene gen", "feb fév fev", "mar mär mrz", "apr avr abr", "may mai mag", "jun juin giu",
    "jul juil lug", "aug aoû ago", "sep set", "oct okt out ott", "nov", "dec dez déc dic",
)  # fmt: skip
_MONTHS = {name: month for month, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_FILLER = re.compile(
    r"\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*|\b(at|of|de)\b|(?<=\d)(st|nd|rd|th|t)\b"
    r"|(星期|周).|[年月日]"
)


def readings_of(text: str) -> dict[str, date]:
    """What a date means in each order in which it is valid."""
    plain = _FILLER.sub(" ", fold(text))
    numbers, words = re.findall(r"[0-9]+", plain), re.findall(r"[^\W\d_]+", plain)
    if len(numbers) == 1 and len(digits := numbers[0]) == len("20260314"):
        numbers = [digits[:4], digits[4:6], digits[6:]]
    if len(words) == 1 and len(numbers) == 2:
        month = str(_MONTHS.get(words[0][:4]) or _MONTHS.get(words[0][:3], 0))
        day, year = sorted(numbers, key=lambda number: len(number) > 2)
        meanings = dict.fromkeys(DATE_ORDERS, (year, month, day))
    elif words or len(numbers) != 3:
        return {}
    elif len(numbers[0]) > 2 or "年" in text:
        meanings = dict.fromkeys(DATE_ORDERS, (numbers[0], numbers[1], numbers[2]))
    else:
        a, b, c = numbers
        meanings = {"dmy": (c, b, a), "mdy": (c, a, b), "ymd": (a, b, c)}
    return {order: day for order, parts in meanings.items() if (day := _date(*parts))}


def _date(year: str, month: str, day: str) -> date | None:
    try:
        found = datetime.strptime(  # noqa: DTZ007
            f"{year} {month} {day}", "%y %m %d" if len(year) == 2 else "%Y %m %d"
        )
    except ValueError:
        return None
    return found.date() if found.year in YEARS else None


class DateReader:
    """Learns the order of day, month and year from all of a file's dates.

    Until the order is known dates are read on a guess, and `guessed_right` tells at the end
    whether the file has to be read again.
    """

    def __init__(self, order: str | None = None) -> None:
        self._stated = self._order = order
        self._readings: dict[str, dict[str, date]] = {}
        self._clocks: dict[str, tuple[int, int]] = {}  # the first and last time of day, by date
        self._used: set[str] = set()
        self._hinted: set[str] = set()

    def read(self, dates: Iterable[tuple[str, int, int]]) -> dict[str, int]:
        """Midnight in ms of each valid date, given with its first and last time of day."""
        valid = []
        for text, first, last in dates:
            if readings := self._readings.get(text) or readings_of(text):
                valid.append(text)
                self._readings[text] = readings
                known_first, known_last = self._clocks.get(text, (first, last))
                self._clocks[text] = (min(first, known_first), max(last, known_last))
        order = self._order or self._candidates()[0]
        self._used.add(order)
        days = {text: self._readings[text].get(order) for text in valid}
        return {text: (day - _EPOCH).days * DAY_MS for text, day in days.items() if day}

    def hint(self, text: str, meant: date) -> None:
        """Take the word of another column on what one date means."""
        self._hinted = {order for order, day in readings_of(text).items() if day == meant}

    def guessed_right(self) -> bool:
        if not self._order:
            self._order = self._settle()
        used, self._used = self._used, set()
        order = self._order
        for text, readings in self._readings.items():
            if order not in readings:
                template = (
                    "The date {text} cannot be in {order} order, as --date-order says."
                    if self._stated
                    else "The date {text} cannot be in {order} order, as the file's others are."
                )
                raise InputError(say(template, text=shown(text), order=order))
        return all(self._agree(order, other) for other in used)

    def _agree(self, order: str, other: str) -> bool:
        return all(days.get(order) == days.get(other) for days in self._readings.values())

    def _candidates(self) -> list[str]:
        """The orders in which the most dates are valid."""
        valid = {o: sum(o in days for days in self._readings.values()) for o in DATE_ORDERS}
        return [order for order in DATE_ORDERS if valid[order] == max(valid.values())]

    def _settle(self) -> str:
        orders = self._candidates()
        orders = [order for order in orders if order in self._hinted] or orders
        midnights = {order: self._midnights_crossed(order) for order in orders}
        orders = [order for order in orders if midnights[order] == max(midnights.values())]
        if len(orders) > 1 and orders[-1] == "ymd" and not self._year_first_is_likely(orders[0]):
            orders.pop()
        for text, days in self._readings.items():
            meanings = {order: days[order] for order in orders if order in days}
            if len(set(meanings.values())) > 1:
                choices = " or ".join(
                    f"--date-order {order} for {day.day} {day:%B %Y}"
                    for order, day in meanings.items()
                )
                raise InputError(
                    say(
                        "The file does not show which part of the date {text} is the day and which"
                        " the month. Use {choices}.",
                        text=shown(text),
                        choices=choices,
                    )
                )
        return orders[0]

    def _midnights_crossed(self, order: str) -> int:
        days = sorted(
            (readings[order], *self._clocks[text])
            for text, readings in self._readings.items()
            if order in readings
        )
        return sum(
            (next_day - day).days == 1 and DAY_MS - last + first <= OVER_MIDNIGHT_MS
            for (day, _, last), (next_day, first, _) in pairwise(days)
        )

    def _year_first_is_likely(self, other: str) -> bool:
        """14/03/26 is taken to be from 2026, not 2014. 26/03/14 is worth asking about."""
        today = datetime.now(UTC).date()
        return all(
            days[other] <= days["ymd"] <= today
            for days in self._readings.values()
            if other in days and "ymd" in days
        )
