"""The step between an engineer's change and its publication."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.translation import gettext as _

from casebase.loading import version_of
from casebase.preview import BlastEffect, DomeEffect, blast_effect, dome_effect
from casebase.publishing import Change, publish
from stoveops.access.admin_base import ScopedAdmin

SEEN = "_publish"  # posted by the preview page, with the versions that it was made from


@dataclass(frozen=True)
class Preview:
    change: Change
    blast: BlastEffect | None
    dome: DomeEffect | None


class PublishingAdmin(ScopedAdmin):
    """Rows are never saved or deleted directly. A form gives a `Change`, which is confirmed."""

    change_form_template = "admin/casebase/change_form.html"

    def changeform_view(
        self,
        request: HttpRequest,
        object_id: str | None = None,
        form_url: str = "",
        extra_context: Any = None,
    ) -> HttpResponse:
        row = self.get_object(request, object_id) if object_id else None
        if object_id:
            allowed = row is not None and self.has_change_permission(request, row)
        else:
            allowed = self.has_add_permission(request)
        if request.method == "POST" and allowed:
            form = self.get_form(request, row)(request.POST, instance=row)
            if form.is_valid():
                return confirm(self, request, [form.change()])  # type: ignore[attr-defined]
        return super().changeform_view(request, object_id, form_url, extra_context)

    def page(self, request: HttpRequest, name: str, title: Any, **context: Any) -> HttpResponse:
        context |= {**self.admin_site.each_context(request), "opts": self.opts, "title": title}
        return TemplateResponse(request, f"admin/casebase/{name}.html", context)

    def url(self, view: str, *args: object) -> str:
        return reverse(f"admin:casebase_{self.opts.model_name}_{view}", args=args)


def confirm(
    model_admin: PublishingAdmin,
    request: HttpRequest,
    changes: Sequence[Change],
    *,
    carry: Mapping[str, str] | None = None,
    **context: Any,
) -> HttpResponse:
    """Show what the changes would have done or, once that was seen, publish them.

    The preview page posts the same request again, with `carry` added. An edit of one case that
    is not in service has nothing to preview, and is published at once.
    """
    versions = " ".join(str(version_of(change.battery)) for change in changes)
    if request.POST.get(SEEN) != versions:
        previews = [Preview(each, blast_effect(each), dome_effect(each)) for each in changes]
        in_service = any(preview.blast or preview.dome for preview in previews)
        if in_service or context or sum(len(change.patches) for change in changes) > 1:
            if SEEN in request.POST:
                messages.warning(request, _("The case base has changed since. Look again."))
            posted = request.POST.copy()
            for name, value in {SEEN: versions, **(carry or {})}.items():
                posted[name] = value
            title = _("Publish this change?")
            context |= {"previews": previews, "posted": list(posted.lists())}
            return model_admin.page(request, "confirm", title, **context)

    with transaction.atomic():
        published = [each for change in changes if (each := publish(change, request.user))]
    for publication in published:
        messages.success(request, _("Published as version %s.") % publication)
    if not published:
        messages.info(request, _("Nothing was different, so nothing was published."))
    return redirect(model_admin.url("changelist"))
