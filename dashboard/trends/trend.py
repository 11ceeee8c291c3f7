"""A trend put together: its chart, and what the reader must know of it."""

from collections.abc import Callable
from contextlib import suppress

from django.core.cache import cache
from django.utils.translation import gettext as _
from kombu.exceptions import OperationalError

from dashboard.trends import marks
from dashboard.trends.chart import Chart, Line, Mark, Pane, Strip
from dashboard.trends.choice import TrendForm
from dashboard.trends.lines import load_lines, step_for
from dashboard.trends.overlays import LONGEST_OVERLAID_MS, cycles_during, overlay_lines
from dashboard.words import Notice, Tone, plant_time
from stoveops.background import enqueue
from stoveops.plant.models import Battery, Stove
from stoveops.process.periods import DAY_MS
from stoveops.transfer.tasks import summarise_battery

LONGEST_WITH_PHASES_MS = 8 * DAY_MS
ASK_EVERY_SECONDS = 60


def ask_for_summaries(battery: Battery) -> None:
    """Chores follow live readings, so a battery without them waits for a reader to ask."""
    if cache.add(f"summarising:{battery.pk}", True, ASK_EVERY_SECONDS):
        with suppress(OperationalError):  # Redis is away, and the next reader asks again
            enqueue(summarise_battery, battery.pk)


class Trend:
    def __init__(self, form: TrendForm) -> None:
        self.battery, self.period, self._asked = form.battery, form.period, form.cleaned_data
        self._length_ms = self.period[1] - self.period[0]
        self._notices: dict[str, Tone] = {}
        self.behind = False  # some of the period waits to be rolled up
        site, signals = self.battery.site, self._asked["signal"]
        named = self.battery.stoves_by_name.items()
        self._stoves = [stove for name, stove in named if name in self._asked["stove"]]
        count = len(self._stoves) * len(signals)
        self.step_ms = max(step_for(stove, self.period, count) for stove in self._stoves)

        rows = [lines for stove in self._stoves for lines in self._lines(stove)]
        panes = [
            Pane.of_signal(signal, site, list(lines))
            for signal, lines in zip(signals, zip(*rows, strict=True), strict=True)
        ]
        zone = site.battery.time_zone
        self.chart = Chart(*self.period, zone, panes, self._strips(), self._marks())
        if (
            self.period[1] >= form.now_ms
            and self.battery.latest_ms
            and not self.battery.fresh_seconds
        ):
            since = {"time": plant_time(self.battery.latest_ms, self.battery)}
            self._say(_("No fresh readings have arrived since %(time)s.") % since, Tone.WARNING)

    @property
    def notices(self) -> list[Notice]:
        return [Notice(tone, text) for text, tone in self._notices.items()]

    def _say(self, text: str, tone: Tone = Tone.NORMAL) -> None:
        self._notices[text] = tone

    def _lines(self, stove: Stove) -> list[list[Line]]:
        """The stove's own lines, and then each overlay's."""
        own, behind = load_lines(stove, self._asked["signal"], self.period, self.step_ms)
        if behind:
            self.behind = True
            ask_for_summaries(self.battery)
            text = _("Part of this period is still being summarised, and may be incomplete.")
            self._say(text, Tone.WARNING)
        rows = [own, *self._overlays(stove)]
        pen = list(self.battery.stoves_by_name).index(stove.name) + 1
        for line in (line for lines in rows for line in lines):
            line.pen, line.label = pen, line.label or stove.name
        return rows

    def _overlays(self, stove: Stove) -> list[list[Line]]:
        if not (kinds := self._asked["overlay"]):
            return []
        if self._length_ms > LONGEST_OVERLAID_MS:
            self._say(_("Zoom in to 24 hours or less to see the overlays."))
            return []
        rows = list(overlay_lines(cycles_during(stove, self.period), self._asked["signal"], kinds))
        if len(rows) < len(kinds):
            text = _("%(stove)s has too few whole cycles for an overlay.")
            self._say(text % {"stove": stove.name})
        return rows

    def _strips(self) -> list[Strip]:
        if "phases" not in self._asked["mark"] or self._length_ms > LONGEST_WITH_PHASES_MS:
            return []
        return [marks.phase_strip(stove, self.period) for stove in self._stoves]

    def _marks(self) -> list[Mark]:
        sources: dict[str, list[Callable[..., list[Mark]]]] = {
            "decisions": [marks.decision_marks, marks.mode_marks],
            "alarms": [marks.alarm_marks],
        }
        chosen = [source for name in self._asked["mark"] for source in sources.get(name, [])]
        found = [source(self._stoves, self.period) for source in chosen]
        for notice in marks.notices_of_surplus(found):
            self._say(notice.title)
        return sorted((mark for kind in found for mark in kind), key=lambda mark: -mark.time)
