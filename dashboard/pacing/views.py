"""A battery's plan, and a supervisor's changes to what is asked of it."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from dashboard.pacing.forms import DEMAND_FORMS, DemandForm, ReasonForm
from dashboard.pacing.heat import StoredHeat, changeover_notice, plan_is_current
from dashboard.words import Notice, Tone
from stoveops.access.roles import Role, role_required
from stoveops.control.changes import Refused
from stoveops.control.desk import Desk
from stoveops.control.loop.orders import Mode
from stoveops.pacing import demand
from stoveops.plant.models import Battery
from stoveops.process.advice import Phrase
from stoveops.process.errors import InputError
from stoveops.process.pacing import Verdict
from stoveops.speech import spoken, spoken_sentences

CHANGES_LISTED = 10
PACER = "optimizer"


@require_safe
@never_cache  # or Back would show an old plan as if it were live
def battery_page(request: HttpRequest, slug: str) -> HttpResponse:
    return _page(request, desk_of(slug))


@require_safe
@never_cache
def live(request: HttpRequest, slug: str) -> HttpResponse:
    return render(request, "pacing/plan.html", _plan(desk_of(slug)))


@require_POST
@role_required(Role.SUPERVISOR)
def change(request: HttpRequest, slug: str, kind: type[DemandForm]) -> HttpResponse:
    """The first post only says whether the change can be met. The second confirms it."""
    desk, reason = desk_of(slug), ReasonForm(request.POST, label_suffix="")
    form = kind(desk, 0, request.POST)
    if not form.is_valid():
        return _page(request, desk, form)
    try:
        if "confirm" not in request.POST or not reason.is_valid():
            return _ask_to_confirm(request, form, reason)
        seen, why = form.cleaned_data["seen"], reason.cleaned_data["reason"]
        demand.order(desk.battery, request.user, form.wishes(), seen, why)
        messages.success(request, _("The change is in force."))
    except Refused as refusal:
        messages.error(request, str(refusal))
    except InputError as mistake:
        form.add_error(None, str(mistake))
        return _page(request, desk, form)
    return redirect("pacing:battery", slug)


def desk_of(slug: str) -> Desk:
    return Desk.load(get_object_or_404(Battery, slug=slug).pk)


def _page(request: HttpRequest, desk: Desk, refused: DemandForm | None = None) -> HttpResponse:
    changes = list(desk.battery.demand_changes.reverse()[:CHANGES_LISTED])
    seen = changes[0].pk if changes else 0
    context = _plan(desk) | {
        "forms": [refused if isinstance(refused, it) else it(desk, seen) for it in DEMAND_FORMS],
        "changes": [(each, spoken_sentences(each.summary)) for each in changes],
    }
    return render(request, "pacing/battery.html", context, status=400 if refused else 200)


def _plan(desk: Desk) -> dict[str, Any]:
    plan, current = desk.plan, plan_is_current(desk)
    return {
        "battery": desk.battery,
        "loop": desk.loop,
        "current": current,
        "unavailable": spoken(plan.unavailable) if plan.unavailable else "",
        "stopped": current and plan.furnace_stopped,
        "verdict": plan.verdict if current else None,
        "answer": _answer(plan.verdict) if current and plan.verdict else None,
        "changeover": changeover_notice(desk),
        "heats": list(filter(None, (StoredHeat.of(desk, name) for name in desk.controls))),
        "unpaced": desk.loop.set_point and _unpaced(desk, desk.loop.demand.out_of_service),
    }


def _ask_to_confirm(request: HttpRequest, form: DemandForm, reason: ReasonForm) -> HttpResponse:
    desk, before, wishes = form.desk, form.desk.loop.wishes, form.wishes()
    demand.require_unchanged(desk.battery, form.cleaned_data["seen"])
    changes = demand.describe(desk.battery, before, wishes)
    verdict = demand.foresee(desk, wishes)
    context = {
        "battery": desk.battery,
        "form": form,
        "reason": reason,
        "changes": [spoken(sentence) for sentence in changes],
        "verdict": verdict if isinstance(verdict, Verdict) else None,
        "answer": _answer(verdict),
        "unpaced": _unpaced(desk, wishes.out_of_service),
        "wishes": wishes,
        "moves_set_point": wishes.set_point != before.set_point,
        "moves_stoves": wishes.out_of_service != before.out_of_service,
    }
    return render(request, "pacing/confirm.html", context)


def _answer(verdict: Verdict | Phrase) -> Notice:
    if isinstance(verdict, Phrase):
        return Notice(Tone.WARNING, _("It is not known whether it can be met."), spoken(verdict))
    if verdict.met:
        return Notice(Tone.NORMAL, _("It can be met."), spoken(verdict.reason))
    return Notice(Tone.WARNING, _("It cannot be met."), spoken(verdict.reason))


def _unpaced(desk: Desk, out_of_service: tuple[str, ...]) -> str:
    """The stoves in service whose valves will not follow the plan, even with approvals."""
    following = (Mode.AUTO, Mode.ADVISORY)
    return ", ".join(
        name
        for name, control in desk.controls.items()
        if name not in out_of_service and (control.main != PACER or control.mode not in following)
    )
