"""The previous and the best cycle, laid over others from light-off to light-off."""

from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from django.utils.translation import gettext as _

from dashboard.trends.chart import Line
from dashboard.trends.lines import line_of_buckets
from stoveops.plant.models import Cycle, Stove
from stoveops.plant.rollups import load_buckets
from stoveops.plant.yardsticks import best_cycle, previous_cycle
from stoveops.process.buckets import Buckets
from stoveops.process.cycles import BEGAN_UNSEEN
from stoveops.process.periods import DAY_MS, MINUTE_MS, Stretch
from stoveops.process.samples import from_ms

PREVIOUS, BEST = "previous", "best"
LONGEST_OVERLAID_MS = DAY_MS


def cycles_during(stove: Stove, period: Stretch) -> list[Cycle]:
    begun = stove.cycles.filter(gas_start_ms__range=(period[0] - DAY_MS, period[1]))
    return [cycle for cycle in begun if not cycle.finished or cycle.end_ms > period[0]]


def overlay_lines(
    cycles: Sequence[Cycle], signals: Sequence[str], kinds: Collection[str]
) -> Iterator[list[Line]]:
    """For each kind that there is, a line for each signal. `cycles` are one stove's, in a row."""
    if not cycles:
        return
    stove = cycles[0].stove
    if PREVIOUS in kinds:
        label = _("%(stove)s, previous cycle") % {"stove": stove.name}
        yield from _laid(cycles, [previous_cycle(cycles[0]), *cycles[:-1]], signals, label, "dot")
    if BEST in kinds and (best := best_cycle(cycles[-1])):
        lit = from_ms(best.gas_start_ms).astimezone(stove.battery.site.zone)
        label = _("%(stove)s, best (%(time)s)") % {
            "stove": stove.name,
            "time": f"{lit:%m-%d %H:%M}",
        }
        yield from _laid(cycles, [best] * len(cycles), signals, label, "dash")


def _laid(
    cycles: Sequence[Cycle],
    others: Sequence[Cycle | None],
    signals: Sequence[str],
    label: str,
    dash: str,
) -> Iterator[list[Line]]:
    stove, starts = cycles[0].stove, [cycle.gas_start_ms for cycle in cycles]
    rooms = pairwise([*starts, starts[-1] + LONGEST_OVERLAID_MS])
    moves = [
        (other.gas_start_ms, min(other.end_ms, other.gas_start_ms + end_ms - start_ms), start_ms)
        for cycle, other, (start_ms, end_ms) in zip(cycles, others, rooms, strict=True)
        if other and str(BEGAN_UNSEEN) not in (cycle.excluded, other.excluded)
    ]
    if not moves:
        return
    minutes = load_buckets(stove, moves[0][0], max(move[1] for move in moves), by_phase=False)
    parts = []
    for first_ms, end_ms, to_ms in moves:
        part = minutes.between(first_ms, end_ms - 2 * MINUTE_MS)  # a gap parts it from the next
        parts.append(Buckets(part.start_ms + to_ms - first_ms, part.phase, part.table))
    laid = Buckets.joined(parts)
    lines = [line_of_buckets(laid, name, MINUTE_MS, stove.battery.site) for name in signals]
    for line in lines:
        line.label, line.dash, line.low, line.high, line.summary = label, dash, None, None, None
    yield lines
