"""What the link pages say about one battery."""

from dataclasses import dataclass
from functools import cached_property

import msgspec
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from stoveops.collector.models import LinkState
from stoveops.collector.tag_table import TagRow, tag_rows
from stoveops.control.models import Command, LinkStatus
from stoveops.links.config import parse_link
from stoveops.links.points import Points
from stoveops.links.settings import LinkSettings
from stoveops.plant.models import Battery
from stoveops.speech import spoken

SHOWN_COMMANDS = 12


@dataclass
class LinkSummary:
    battery: Battery

    @cached_property
    def link(self) -> LinkSettings | None:
        return parse_link(self.battery.site)

    @cached_property
    def state(self) -> LinkState:
        return getattr(self.battery, "link_state", None) or LinkState()

    @cached_property
    def status(self) -> LinkStatus:
        return getattr(self.battery, "link", None) or LinkStatus()

    @cached_property
    def is_stale(self) -> bool:
        polled = self.state.polled_at
        limit = self.battery.site.stale_seconds
        return polled is None or abs(timezone.now() - polled).total_seconds() > limit

    @property
    def problem(self) -> str:
        """A collector that has died cannot report it, so its silence does."""
        silent = _("No collector is reading this link.") if self.is_stale else ""
        return spoken(self.status.problem) or silent

    @cached_property
    def rows(self) -> list[TagRow]:
        if self.link is None or self.state.polled_at is None:
            return []
        points = msgspec.msgpack.decode(self.state.points, type=Points)
        return tag_rows(self.link, points, self.state.polled_at, timezone.now())

    @property
    def bad_count(self) -> int:
        return sum(row.quality == "bad" for row in self.rows)

    @property
    def stoves(self) -> dict[str, str]:
        """Why each stove cannot be written to now, if it cannot."""
        names, blockers = self.battery.site.battery.stoves, self.status.blockers
        return {name: self.problem or spoken(blockers.get(name)) for name in names}

    @property
    def commands(self) -> list[Command]:
        # Stove by stove, so that the index serves it however long the log has grown.
        newest: list[QuerySet[Command]] = [
            Command.objects.filter(stove=stove).select_related("stove").order_by("-pk")
            for stove in self.battery.stoves_by_name.values()
        ]
        found = [command for of_stove in newest for command in of_stove[:SHOWN_COMMANDS]]
        return sorted(found, key=lambda command: -command.pk)[:SHOWN_COMMANDS]
