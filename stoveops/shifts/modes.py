"""Which mode each stove fired in, and under which controller."""

from collections import Counter
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple, Self

from stoveops.plant.models import Battery, Stove
from stoveops.process.periods import HOUR_MS, overlap
from stoveops.shifts.catch_up import raw_tail, summarised_until_ms
from stoveops.shifts.models import ModeStretch
from stoveops.shifts.ticks import MARGIN_MS, load_ticks, stretches_in


class Term(NamedTuple):
    """From the first tick on gas in one mode under one controller to the last."""

    period: range
    mode: str
    controller: str


@dataclass
class ModeLog:
    terms: dict[Stove, list[Term]]  # of time on gas only, oldest first
    incomplete: bool  # some of the period has still to be summarised

    @classmethod
    def load(cls, battery: Battery, stoves: list[Stove], period: range) -> Self:
        until_ms = summarised_until_ms(battery.pk)
        # A stretch that reaches into the period began at most an hour and one tick before it.
        reach = range(period.start - HOUR_MS - MARGIN_MS, min(period.stop, until_ms))
        stored = ModeStretch.objects.filter(
            stove__in=stoves, start_ms__gte=reach.start, start_ms__lt=reach.stop
        ).order_by("start_ms")
        tail, incomplete = raw_tail(stoves, period, until_ms)
        terms = {}
        for stove in stoves:
            own = [stretch for stretch in stored if stretch.stove_id == stove.pk]
            if tail and (ticks := load_ticks(stove, battery.site, tail)):
                own += stretches_in(stove, ticks, tail)
            whole = (Term(range(it.start_ms, it.end_ms), it.mode, it.controller) for it in own)
            cut = (term._replace(period=overlap(term.period, period)) for term in whole)
            terms[stove] = [term for term in cut if term.period]
        return cls(terms, incomplete)

    def seconds(self, stoves: list[Stove], period: range) -> dict[str, float]:
        """On gas, by mode."""
        total: Counter[str] = Counter()
        for stove in stoves:
            for term in self.terms[stove]:
                total[term.mode] += len(overlap(term.period, period))
        return {mode: ms / 1000 for mode, ms in total.items() if ms}

    def story(self, stove: Stove) -> list[Term]:
        """One term for each change, whatever blows came between."""
        runs = (
            list(run) for _, run in groupby(self.terms[stove], attrgetter("mode", "controller"))
        )
        return [
            run[0]._replace(period=range(run[0].period.start, run[-1].period.stop)) for run in runs
        ]
