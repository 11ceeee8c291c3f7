"""The battery's timeline: each stove's phases, and what the plan leaves of the present one."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from dashboard.room.panel import StovePanel
from dashboard.words import PHASES, percent_along
from stoveops.plant.models import PhaseSpan
from stoveops.process.periods import MINUTE_MS
from stoveops.process.samples import from_ms
from stoveops.process.signals import Phase
from stoveops.process.site import Site

AHEAD_MINUTES = 120
BACK_MINUTES = 240
WIDE_ENOUGH_FOR_A_WORD = 10  # % of the timeline
EDGE = 3  # % at either end, where an hour's label would be cut off


class Block(NamedTuple):
    phase: str
    label: str
    start: float
    width: float
    planned: bool

    @property
    def middle(self) -> float | None:
        """Where its word goes, if it has room for one."""
        roomy = self.width >= WIDE_ENOUGH_FOR_A_WORD and not self.planned
        return round(self.start + self.width / 2, 2) if roomy else None


@dataclass
class Timeline:
    site: Site
    panels: list[StovePanel]
    now_ms: int

    @property
    def now(self) -> float:
        return self._at(self.now_ms)

    @property
    def rows(self) -> list[tuple[str, list[Block]]]:
        spans = PhaseSpan.objects.filter(
            stove__in=[panel.control.pk for panel in self.panels],
            end_ms__gte=self._first_ms,
            start_ms__lte=self.now_ms,
        )
        blocks: dict[int, list[Block]] = {panel.control.pk: [] for panel in self.panels}
        for stove, phase, start, end in spans.values_list("stove", "phase", "start_ms", "end_ms"):
            blocks[stove].append(self._block(Phase(phase), start, min(end, self.now_ms)))
        return [(p.name, [*blocks[p.control.pk], *self._still_planned(p)]) for p in self.panels]

    @property
    def hours(self) -> Iterator[tuple[float, str]]:
        # In quarters of an hour, since some zones lie between the whole hours of UTC.
        quarter = 15 * MINUTE_MS
        for time_ms in range(self._first_ms // quarter * quarter, self._last_ms, quarter):
            local = from_ms(time_ms).astimezone(self.site.zone)
            if local.minute == 0 and EDGE < self._at(time_ms) < 100 - EDGE:
                yield self._at(time_ms), f"{local:%H:%M}"

    @property
    def _first_ms(self) -> int:
        return self.now_ms - BACK_MINUTES * MINUTE_MS

    @property
    def _last_ms(self) -> int:
        return self.now_ms + AHEAD_MINUTES * MINUTE_MS

    def _still_planned(self, panel: StovePanel) -> Iterator[Block]:
        if panel.live and panel.phase and panel.planned_minutes:
            end_ms = panel.finding.phase_since_ms + panel.planned_minutes * MINUTE_MS
            if end_ms > self.now_ms:
                yield self._block(panel.phase, self.now_ms, end_ms, planned=True)

    def _block(self, phase: Phase, start_ms: float, end_ms: float, planned: bool = False) -> Block:
        start = self._at(start_ms)
        return Block(phase, str(PHASES[phase]), start, round(self._at(end_ms) - start, 2), planned)

    def _at(self, time_ms: float) -> float:
        return percent_along(time_ms, self._first_ms, self._last_ms)
