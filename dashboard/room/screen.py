"""Which screen a browser shows. Browsers with equal screens share each rendering of it."""

from typing import Self
from urllib.parse import parse_qsl, urlencode

import msgspec
from django.conf import settings
from msgspec import Struct

from stoveops.plant.models import Battery

WINDOW_MINUTES = (15, 60, 240, 480)
# Screens with no charts. Each function takes the screen, the desk and a context, and gives HTML.
PLAIN_VIEWS = {"queue": "dashboard.supervision.queue.render_battery"}
WALL = "wall"  # the overview, with nothing to press


class Screen(Struct, frozen=True):
    battery: str
    stove: str = ""  # empty for the overview
    minutes: int = 240
    language: str = "en"
    supervises: bool = False  # only shows the buttons; each action checks the role itself
    view: str = ""

    def __post_init__(self) -> None:
        if self.minutes not in WINDOW_MINUTES:
            raise ValueError(f"minutes must be one of {WINDOW_MINUTES}")
        if self.language not in dict(settings.LANGUAGES):
            raise ValueError("unknown language")
        if self.view not in ("", WALL, *PLAIN_VIEWS):
            raise ValueError("unknown view")

    @classmethod
    def parse(cls, query: str, **known: object) -> Self | None:
        """None for a query that names no possible screen."""
        try:
            return msgspec.convert(dict(parse_qsl(query)) | known, cls, strict=False)
        except msgspec.ValidationError:
            return None

    def find_battery(self) -> Battery | None:
        """None unless the battery exists, and has the stove."""
        battery = Battery.objects.filter(slug=self.battery).first()
        return battery if battery and self.stove in ("", *battery.site.battery.stoves) else None

    @property
    def query(self) -> str:
        return urlencode(msgspec.structs.asdict(self) | {"supervises": int(self.supervises)})

    @property
    def on_wall(self) -> bool:
        return self.view == WALL

    @property
    def socket(self) -> str:
        path = f"wall/{self.battery}" if self.on_wall else f"batteries/{self.battery}/screen"
        return f"/ws/{path}/?{self.query}"
