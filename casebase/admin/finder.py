"""The page of duplicates, conflicts and outliers."""

import msgspec
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _

from casebase import examining, tasks
from casebase.admin.confirming import PublishingAdmin
from casebase.admin.forms import Layout
from casebase.examining import Flaws
from casebase.findings import Flaw
from casebase.models import Subject
from stoveops.access.admin_base import own_batteries
from stoveops.background import enqueue
from stoveops.plant.models import Battery

RELOAD_SECONDS = 2
HEADINGS = {
    Flaw.CONFLICT: _("Conflicts"),
    Flaw.OUTLIER: _("Outliers"),
    Flaw.DUPLICATE: _("Duplicates"),
}


def finder_page(admin: PublishingAdmin, request: HttpRequest, layout: Layout) -> HttpResponse:
    if not admin.has_view_permission(request):
        raise PermissionDenied
    batteries = {battery.slug: battery for battery in own_batteries(request)}
    battery = batteries.get(request.GET.get("battery", "")) or next(iter(batteries.values()), None)
    found = _flaws(battery, layout.subject) if battery else Flaws()
    flaws = found or Flaws()
    page = admin.page(
        request,
        "finder",
        _("Duplicates, conflicts and outliers"),
        battery=battery,
        batteries=batteries.values(),
        waiting=found is None,
        examined=flaws.examined,
        limited=flaws.examined == examining.MAX_EXAMINED,
        groups=[(h, flaws.counts.get(it, 0), flaws.shown.get(it)) for it, h in HEADINGS.items()],
    )
    if found is None:
        page["Refresh"] = RELOAD_SECONDS
    return page


def _flaws(battery: Battery, subject: Subject) -> Flaws | None:
    """None while a task looks for them."""
    if examining.is_small(battery, subject):
        return examining.flaws_in(battery, subject)
    if examination := examining.current_examination(battery, subject):
        return msgspec.convert(examination.flaws, Flaws | None)
    enqueue(tasks.examine, examining.ask_for_examination(battery, subject).pk)
    return None
