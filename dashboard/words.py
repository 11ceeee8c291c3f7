"""How the screens name and write things."""

from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from stoveops.control.loop.orders import Mode
from stoveops.control.names import controller_name
from stoveops.plant.models import Battery
from stoveops.process.samples import from_ms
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


def amount(value: float | None, decimals: int, unit: str) -> str:
    """Volumes of gas run to six digits, so only they are grouped."""
    return f"{value:,.0f}" if value is not None and unit == "Nm³" else number(value, decimals)


def percent_along(value: float, low: float, high: float) -> float:
    """Where a value sits on a scale. One that is off the scale rests at its end."""
    return round(min(max(100 * (value - low) / (high - low), 0), 100), 2)


def plant_time(
    when: datetime | int | None, battery: Battery, form: str = "%Y-%m-%d %H:%M:%S"
) -> str:
    """A time, or milliseconds since 1970. In the hour that comes twice, it also names its zone."""
    if not when:
        return NO_VALUE
    moment = (when if isinstance(when, datetime) else from_ms(when)).astimezone(battery.site.zone)
    twice = moment.utcoffset() != moment.replace(fold=1 - moment.fold).utcoffset()
    return moment.strftime(f"{form} %Z" if twice else form)
