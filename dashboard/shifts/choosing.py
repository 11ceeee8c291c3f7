"""Which battery, day and shift a page is about."""

from datetime import date
from http import HTTPStatus
from typing import Any, NamedTuple
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _

from dashboard.shifts.forms import ShiftChoice
from stoveops.plant.models import Battery
from stoveops.shifts.models import calendar_of
from stoveops.shifts.rota import DAY, Shift

WHOLE_DAY = 0  # in place of a shift's number


class Tab(NamedTuple):
    label: str
    query: str
    current: bool


def query_of(day: date, number: int) -> str:
    return urlencode({"day": day, "shift": number})


class Chosen:
    """The shift or day that an address asks for. With none, or a wrong one, the present shift."""

    def __init__(self, request: HttpRequest, slug: str, *, days_too: bool = False) -> None:
        self.battery = get_object_or_404(Battery, slug=slug)
        self.calendar, self.now_ms = calendar_of(self.battery), self.battery.now_ms
        self.present = self.shift = self.calendar.shift_at(self.now_ms)
        self.days_too, self.whole_day, self.pinned, self.fault = days_too, False, False, ""
        form = ShiftChoice(request.GET)
        if form.is_valid():
            self._choose(form.cleaned_data["day"], form.cleaned_data["shift"])
        else:
            self.fault = _("There is no such day or shift, so this is the present one.")

    def _choose(self, day: date | None, number: int | None) -> None:
        self.whole_day = self.days_too and number == WHOLE_DAY
        begun = self.shifts_begun(day or self.present.day)
        if not begun:
            self.fault = _("That day has not begun, so this is the present shift.")
            self.whole_day = False
        elif day or number:
            self.pinned = True
            self.shift = next((it for it in begun if it.number >= (number or 1)), begun[-1])

    def shifts_begun(self, day: date) -> list[Shift]:
        return [it for it in self.calendar.shifts_of(day) if it.period.start <= self.now_ms]

    @property
    def day(self) -> date:
        return self.shift.day

    @property
    def period(self) -> range:
        return self.calendar.day_period(self.day) if self.whole_day else self.shift.period

    @property
    def running(self) -> bool:
        return self.now_ms in self.period

    @property
    def number(self) -> int:
        return WHOLE_DAY if self.whole_day else self.shift.number

    @property
    def query(self) -> str:
        return query_of(self.day, self.number)

    @property
    def own_query(self) -> str:
        """A page that was opened on the present moves on to each new shift or day."""
        if self.pinned:
            return self.query
        return urlencode({"shift": WHOLE_DAY}) if self.whole_day else ""

    @property
    def earlier(self) -> str:
        if self.whole_day:
            return query_of(self.day - DAY, WHOLE_DAY)
        return query_of(*self.calendar.before(self.shift)[:2])

    @property
    def later(self) -> str:
        if self.whole_day:
            return query_of(self.day + DAY, WHOLE_DAY)
        return query_of(*self.calendar.after(self.shift)[:2])

    @property
    def tabs(self) -> list[Tab]:
        names = {it.number: it.name for it in self.shifts_begun(self.day)}
        names |= {WHOLE_DAY: _("Whole day")} if self.days_too else {}
        return [Tab(name, query_of(self.day, n), n == self.number) for n, name in names.items()]

    def page(self, request: HttpRequest, name: str, context: dict[str, Any]) -> HttpResponse:
        """The page, or only its live part when the page itself asks for that."""
        part = f"shifts/{name}.html"
        context = {"battery": self.battery, "chosen": self, "part": part} | context
        template = part if "live" in request.GET else "shifts/live_page.html"
        refused = self.fault or request.method == "POST"  # one that succeeds is redirected
        status = HTTPStatus.BAD_REQUEST if refused else HTTPStatus.OK
        return render(request, template, context, status=status)
