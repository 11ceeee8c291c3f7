"""Which shift a moment belongs to."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from itertools import accumulate, pairwise
from typing import NamedTuple
from zoneinfo import ZoneInfo

from django.utils.translation import gettext as _

from stoveops.process.errors import InputError
from stoveops.process.samples import from_ms, to_ms

DAY = timedelta(days=1)
MAX_SHIFTS = 6
MAX_NAME_CHARACTERS = 30

_CLOCK = re.compile(r"(?<![\d.])(\d\d?)[:.]([0-5]\d)(?::00)?(?![\d.])\s*([ap]m\b)?", re.I)


class Slot(NamedTuple):
    """A shift as the rota states it. It lasts until the next one starts."""

    start: time
    name: str


class Shift(NamedTuple):
    day: date
    number: int  # in its day, from 1
    name: str
    period: range  # milliseconds since 1970


@dataclass(frozen=True)
class Calendar:
    """A working day is named for the date on which its first shift starts."""

    zone: ZoneInfo
    rotas: Sequence[tuple[date, Sequence[Slot]]]  # each with its first day, oldest first

    def day_period(self, day: date) -> range:
        return range(self._day_start(day), self._day_start(day + DAY))

    def shifts_of(self, day: date) -> list[Shift]:
        """They fill the day exactly. One that a clock change or a new rota swallows is left out."""
        slots, whole = self._slots(day), self.day_period(day)
        starts = (
            min(self._moment(day + DAY * (slot.start < slots[0].start), slot.start), whole.stop)
            for slot in slots
        )
        # A time in the hour that daylight saving skips comes out later than the times after it.
        edges = pairwise([*accumulate(starts, max), whole.stop])
        return [
            Shift(day, number, slot.name, range(*edge))
            for number, (slot, edge) in enumerate(zip(slots, edges, strict=True), 1)
            if edge[0] < edge[1]
        ]

    def shift_at(self, time_ms: int) -> Shift:
        day = from_ms(time_ms).astimezone(self.zone).date() + DAY
        while time_ms < self._day_start(day):
            day -= DAY
        return next(shift for shift in self.shifts_of(day) if time_ms in shift.period)

    def before(self, shift: Shift) -> Shift:
        return self.shift_at(shift.period.start - 1)

    def after(self, shift: Shift) -> Shift:
        return self.shift_at(shift.period.stop)

    def _slots(self, day: date) -> Sequence[Slot]:
        return next(slots for first_day, slots in reversed(self.rotas) if first_day <= day)

    def _day_start(self, day: date) -> int:
        return self._moment(day, self._slots(day)[0].start)

    def _moment(self, day: date, clock: time) -> int:
        return to_ms(datetime.combine(day, clock, self.zone))


def parse_slots(text: str) -> list[Slot]:
    """From one line for each shift, such as `06:00 Early`, in the order of the working day."""
    lines = [line for line in unicodedata.normalize("NFKC", text).splitlines() if line.strip()]
    if not 1 <= len(lines) <= MAX_SHIFTS:
        raise InputError(_("Give 1 to %(most)d shifts, one on each line.") % {"most": MAX_SHIFTS})
    slots, ends = zip(*map(_parse_line, lines), strict=True)
    order = [(slot.start < slots[0].start, slot.start) for slot in slots]
    if any(earlier >= later for earlier, later in pairwise(order)):
        raise InputError(_("List the shifts in the order of the day, each with its own start."))
    for slot, end, following in zip(slots, ends, (*slots[1:], slots[0]), strict=True):
        if end not in (None, following.start):
            named = {"shift": slot.name}
            raise InputError(_("“%(shift)s” must end when the next shift starts.") % named)
    return list(slots)


def _parse_line(line: str) -> tuple[Slot, time | None]:
    """The shift, and its end if the line gives one."""
    clocks = [_time_of(*parts) for parts in _CLOCK.findall(line)]
    name = _CLOCK.sub(" ", line).strip(" \t,;:=-–~")
    start = clocks[0] if len(clocks) in (1, 2) and None not in clocks else None
    if start is None or not 0 < len(name) <= MAX_NAME_CHARACTERS:
        raise InputError(
            _(
                "“%(line)s” must be a start time and a name of at most %(most)d characters, "
                "such as “06:00 Early”."
            )
            % {"line": line.strip()[:60], "most": MAX_NAME_CHARACTERS}
        )
    return Slot(start, name), clocks[1] if len(clocks) == 2 else None


def _time_of(hours: str, minutes: str, half: str) -> time | None:
    hour, minute = int(hours), int(minutes)
    if half:
        return time(hour % 12 + 12 * (half.lower() == "pm"), minute) if 0 < hour <= 12 else None
    return time(hour % 24, minute) if (hour, minute) <= (24, 0) else None
