"""Switch writing on and off for a battery's link."""

from hashlib import sha256
from typing import Any

import msgspec
from django.utils.translation import gettext as _

from stoveops.access.roles import Role, require_role
from stoveops.audit.log import SYSTEM, record
from stoveops.collector.models import LinkState
from stoveops.control import commands, decisions
from stoveops.control.changes import Refused, changing
from stoveops.control.desk import Desk
from stoveops.control.models import Decision, LinkStatus
from stoveops.control.modes import shed_stove
from stoveops.links.config import parse_link
from stoveops.plant.models import Battery
from stoveops.process.advice import Phrase, say
from stoveops.process.site import Site

NOT_CONNECTED = say("No collector has connected to the plant.")


def link_digest(site: Site) -> str:
    return sha256(msgspec.json.encode(site.link, order="sorted")).hexdigest()


def enable_writing(battery: Battery, user: Any, seen_digest: str | None = None) -> None:
    """For the link as it is now. `seen_digest` is of the link that the engineer was looking at."""
    require_role(user, Role.ENGINEER, battery=battery)
    with changing(battery) as desk:
        site = desk.battery.site
        link = parse_link(site)
        if link is None or not link.can_write:
            raise Refused(_("The site file has no command tags, so there is nothing to write to."))
        if seen_digest not in (None, link_digest(site)):
            raise Refused(_("The link has changed since this page was loaded. Check it again."))
        disable_if_changed(desk)
        if commands.writes_enabled(battery):
            return
        LinkState.objects.update_or_create(
            battery=battery, defaults={"enabled_for": link_digest(site)}
        )
        blocked = dict.fromkeys(desk.controls, msgspec.to_builtins(NOT_CONNECTED))
        LinkStatus.objects.update_or_create(
            battery=battery,
            defaults={"writes_enabled": True},
            create_defaults={"writes_enabled": True, "blocked": blocked},
        )
        for control in desk.controls.values():
            decisions.close(control, Decision.Status.CANCELLED, say("Writing was switched on."))
        summary = say("Enabled writing to {plc}.", plc=link.endpoint)
        record(user, "writing", summary, battery=battery.slug)


def disable_writing(battery: Battery, user: Any) -> None:
    require_role(user, Role.ENGINEER, battery=battery)
    with changing(battery) as desk:
        _disable(desk, user, say("Disabled writing."))


def disable_if_changed(desk: Desk) -> None:
    """An engineer vouched for the old addresses, not for the new ones."""
    vouched = LinkState.objects.filter(
        pk=desk.battery.pk, enabled_for=link_digest(desk.battery.site)
    )
    if not vouched.exists():
        _disable(desk, SYSTEM, say("Disabled writing, because the site file's link changed."))


def _disable(desk: Desk, user: Any, summary: Phrase) -> None:
    enabled = LinkStatus.objects.filter(battery=desk.battery, writes_enabled=True)
    if enabled.update(writes_enabled=False):
        record(user, "writing", summary, battery=desk.battery.slug)
        for control in desk.controls.values():
            shed_stove(control, commands.WRITING_OFF)
            commands.cancel_pending(control.stove, commands.WRITING_OFF)
