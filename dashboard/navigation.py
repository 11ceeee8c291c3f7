"""The masthead's links, which keep to the battery that was last looked at."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple

from django.http import HttpRequest
from django.urls import NoReverseMatch, reverse
from django.utils.translation import gettext_lazy as _

from dashboard.current_battery import BATTERY_COOKIE
from stoveops.access.roles import Role, batteries_for, roles_anywhere
from stoveops.plant.models import Battery


class Page(NamedTuple):
    label: Any
    view: str  # takes the battery's slug, or nothing
    covers: tuple[str, ...] = ()  # the starts of the names of the other views that belong to it
    role: Role | None = None


PLANT = Page(_("Plant"), "room:plant")
OVERVIEW = Page(_("Overview"), "room:overview", ("room:home", "room:stove"))
AT_HAND = (
    OVERVIEW,
    Page(_("Queue"), "supervision:queue"),
    Page(_("Alarms"), "alarms:index", ("alarms:",)),
    Page(_("Trends"), "trends:battery", ("trends:",)),
    Page(_("Handover"), "shifts:handover"),
)
MENUS = {
    _("Review"): (
        Page(_("Reports"), "shifts:reports", ("shifts:report",)),
        Page(_("Cycles"), "cycles:battery", ("cycles:",)),
        Page(_("Comparison"), "supervision:comparison"),
        Page(_("Forecasts"), "forecasts:accuracy", ("forecasts:",)),
        Page(_("Pacing"), "pacing:battery"),
        Page(_("Trials"), "pacing:trials", ("pacing:trial",)),
        Page(_("Audit log"), "audit:index"),
    ),
    _("Engineering"): (
        Page(_("History"), "history:battery", ("history:",)),
        Page(_("Links"), "links:index", ("links:",)),
        Page(_("Commissioning"), "commissioning:battery", ("commissioning:",)),
        Page(_("Health"), "health:index"),
        Page(_("Wall displays"), "wall:displays", role=Role.ENGINEER),
        Page(_("Admin"), "admin:index", role=Role.ENGINEER),
    ),
}


class Link(NamedTuple):
    label: Any
    url: str
    current: bool


class Menu(NamedTuple):
    label: Any
    links: list[Link]

    @property
    def current(self) -> bool:
        return any(link.current for link in self.links)


@dataclass
class Navigation:
    request: HttpRequest
    shown: Battery | None  # the battery that the page is about, if it is about one

    @cached_property
    def names(self) -> dict[str, str]:
        return dict(batteries_for(self.request.user).values_list("slug", "name"))

    @cached_property
    def slug(self) -> str:
        match = self.request.resolver_match
        liked = (
            match and match.kwargs.get("slug"),
            self.shown and self.shown.slug,
            self.request.COOKIES.get(BATTERY_COOKIE),
        )
        return next((slug for slug in (*liked, *self.names) if slug in self.names), "")

    @property
    def battery_name(self) -> str:
        return self.names[self.slug]

    @property
    def links(self) -> list[Link]:
        return self._links((PLANT, *AT_HAND) if len(self.names) > 1 else AT_HAND)

    @property
    def menus(self) -> list[Menu]:
        return [Menu(label, self._links(pages)) for label, pages in MENUS.items()]

    @property
    def batteries(self) -> list[Link]:
        """This page for each battery, or else the nearest page that is about one."""
        menus = (page for pages in MENUS.values() for page in pages)
        above = (page.view for page in (*AT_HAND, *menus) if self._is_on(page))
        view = next(it for it in (self._view, *above, OVERVIEW.view) if _takes_slug(it))
        return [
            Link(name, reverse(view, args=[slug]), slug == self.slug)
            for slug, name in self.names.items()
        ]

    @property
    def _view(self) -> str:
        match = self.request.resolver_match
        return match.view_name if match else ""

    def _is_on(self, page: Page) -> bool:
        return self._view.startswith((page.view, *page.covers))

    def _links(self, pages: tuple[Page, ...]) -> list[Link]:
        roles = {None, *roles_anywhere(self.request.user)}
        return [
            Link(page.label, self._url(page.view), self._is_on(page))
            for page in pages
            if page.role in roles and (self.slug or not _takes_slug(page.view))
        ]

    def _url(self, view: str) -> str:
        return reverse(view, args=[self.slug] if _takes_slug(view) else None)


@cache
def _takes_slug(view: str) -> bool:
    try:
        return bool(reverse(view, kwargs={"slug": "any"}))
    except NoReverseMatch:
        return False
