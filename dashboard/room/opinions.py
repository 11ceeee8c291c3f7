"""What each controller would do now, and what the Q-network sees."""

from dataclasses import dataclass
from typing import NamedTuple

from django.utils.translation import gettext as _

from dashboard.room.panel import Move, StovePanel
from dashboard.words import controller_label, percent_along
from stoveops.control.loop.orders import CONTROLLERS
from stoveops.speech import spoken

SHORTEST_BAR = 8  # % of the row, so that the worst action still has a bar


class Opinion(NamedTuple):
    name: str
    label: str
    in_charge: bool
    able: bool
    moves: list[Move]
    reason: str


class Bar(NamedTuple):
    label: str
    text: str
    size: float  # % of the room that it has
    chosen: bool


@dataclass
class NetworkView:
    values: list[Bar]
    attention: list[Bar]  # oldest record first


def opinions_of(panel: StovePanel) -> list[Opinion]:
    outcome = panel.finding.outcome
    return [
        Opinion(
            name,
            controller_label(name),
            name == outcome.controller,
            advice.able,
            panel.moves(advice.target),
            spoken(advice.reason),
        )
        for name in CONTROLLERS
        if (advice := outcome.advice.get(name))
    ]


def network_of(panel: StovePanel) -> NetworkView | None:
    advice = panel.finding.outcome.advice.get("rl")
    if advice is None or "q" not in advice.detail:
        return None
    return NetworkView(_values(advice.detail["q"]), _attention(advice.detail["attention"] or []))


def _values(q: list[float]) -> list[Bar]:
    """Only the differences between Q-values mean anything, so the bars start at the lowest."""
    worst, best = min(q), max(q)
    return [
        Bar(
            label,
            f"{value:.3f}",
            max(SHORTEST_BAR, percent_along(value, worst, best) if best > worst else 0),
            value == best > worst,
        )
        for label, value in zip((_("Less gas"), _("Hold"), _("More gas")), q, strict=True)
    ]


def _attention(weights: list[float]) -> list[Bar]:
    most = max(weights, default=0)
    return [
        Bar(str(age), f"{weight:.1%}", percent_along(weight, 0, most or 1), weight == most)
        for age, weight in enumerate(weights, 1 - len(weights))
    ]
