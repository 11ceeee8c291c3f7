"""How the screens name and write things."""

from enum import StrEnum
from typing import NamedTuple

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from stoveops.control.conditions import controller_name
from stoveops.control.loop.orders import Mode
from stoveops.process.signals import SIGNALS, Phase
from stoveops.speech import spoken

NO_VALUE = "—"

PHASES = {
    Phase.ON_GAS: _("On gas"),
    Phase.ON_BLAST: _("On blast"),
    Phase.CHANGEOVER: _("Changeover"),
    Phase.BOTTLED: _("Bottled"),
    None: _("Phase unknown"),
}
MODES = {
    Mode.OFF: _("Off"),
    Mode.SHADOW: _("Shadow"),
    Mode.ADVISORY: _("Advisory"),
    Mode.AUTO: _("Auto"),
}


class Tone(StrEnum):
    """A class in the stylesheet, most urgent first."""

    ALARM = "alarm"
    WARNING = "warning"
    ACTION = "action"
    NORMAL = ""


class Notice(NamedTuple):
    tone: Tone
    title: str
    detail: str = ""


def most_urgent_first(notices: list[Notice]) -> list[Notice]:
    return sorted(notices, key=lambda notice: list(Tone).index(notice.tone))


def signal_label(signal: str) -> str:
    return gettext(SIGNALS[signal].label)


def controller_label(name: str) -> str:
    return spoken(controller_name(name))


def number(value: float | None, decimals: int) -> str:
    return NO_VALUE if value is None else f"{value:z.{decimals}f}"


def percent_along(value: float, low: float, high: float) -> float:
    """Where a value sits on a scale. One that is off the scale rests at its end."""
    return round(min(max(100 * (value - low) / (high - low), 0), 100), 2)
