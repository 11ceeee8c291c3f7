"""The page of duplicates, conflicts and outliers."""

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _

from casebase.admin.confirming import PublishingAdmin
from casebase.admin.forms import Layout
from casebase.findings import Finding, Flaw, find_in_blows, find_in_moves
from casebase.loading import load_blows, load_moves, settings_of
from casebase.models import Status, Subject
from stoveops.access.admin_base import own_batteries

MAX_EXAMINED = 20_000  # the newest cases; over two years of blows
SHOWN = 200  # of each flaw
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
    cases = layout.model.objects.filter(battery=battery).exclude(status=Status.RETIRED)
    ids = list(cases.values_list("pk", flat=True)[:MAX_EXAMINED])
    findings: list[Finding] = []
    if battery and ids and layout.subject is Subject.BLAST:
        findings = find_in_blows(load_blows(ids), settings_of(battery).blast_settings.weights)
    elif battery and ids:
        moves = load_moves(cases.filter(pk__gte=ids[-1]))
        findings = find_in_moves(moves, settings_of(battery).dome_settings.weights)
    by_flaw = {flaw: [each for each in findings if each.flaw is flaw] for flaw in HEADINGS}
    return admin.page(
        request,
        "finder",
        _("Duplicates, conflicts and outliers"),
        battery=battery,
        batteries=batteries.values(),
        examined=len(ids),
        limited=len(ids) == MAX_EXAMINED,
        groups=[(HEADINGS[flaw], len(found), found[:SHOWN]) for flaw, found in by_flaw.items()],
    )
