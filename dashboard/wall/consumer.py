"""A wall display's socket: the screens' own, entered with the display's cookie."""

from dataclasses import dataclass
from typing import Self

from channels.db import database_sync_to_async

from dashboard.live.admission import from_our_page
from dashboard.room.consumer import ScreenConsumer
from dashboard.room.screen import WALL, Screen
from dashboard.wall.views import COOKIE
from stoveops.displays.keys import find_display
from stoveops.displays.models import Display


@dataclass(frozen=True)
class DisplayPermit:
    display_id: int

    @classmethod
    def still_valid(cls, permits: list[Self]) -> set[Self]:
        valid = Display.objects.filter(pk__in=[it.display_id for it in permits], revoked_at=None)
        return set(map(cls, valid.values_list("pk", flat=True)))


class WallConsumer(ScreenConsumer):
    async def admit(self) -> DisplayPermit | None:
        query = self.scope["query_string"].decode("latin-1")
        screen = Screen.parse(query, battery=self.slug, stove="", supervises=False, view=WALL)
        display = await database_sync_to_async(find_display)(self.scope["cookies"].get(COOKIE, ""))
        if not (screen and display and from_our_page(self.scope)):
            return None
        if display.revoked_at or display.battery.slug != self.slug:
            return None
        self.screen = screen
        return DisplayPermit(display.pk)
