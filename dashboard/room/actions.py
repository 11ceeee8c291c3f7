"""What people do from the screens. Each is a POST, answered with one plain sentence."""

from collections.abc import Callable
from functools import wraps
from http import HTTPStatus
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from dashboard.room.forms import AutoForm, ModeForm, OverrideForm, RejectForm
from dashboard.words import MODES
from stoveops.access.roles import Role, role_required
from stoveops.control import decisions, modes
from stoveops.control.changes import Refused
from stoveops.control.models import Decision, Recommendation
from stoveops.plant.models import Stove
from stoveops.process.advice import Valves
from stoveops.process.errors import InputError


def action(act: Callable[..., str]) -> Callable[..., HttpResponse]:
    @require_POST
    @wraps(act)
    def view(request: HttpRequest, **named: Any) -> HttpResponse:
        try:
            answer, status = act(request, **named), HTTPStatus.OK
        except PermissionDenied as error:
            answer, status = str(error), HTTPStatus.FORBIDDEN
        except Refused as error:
            answer, status = str(error), HTTPStatus.CONFLICT
        except InputError as error:
            answer, status = str(error), HTTPStatus.BAD_REQUEST
        return HttpResponse(answer, status=status, content_type="text/plain; charset=utf-8")

    return view


@action
@role_required(Role.SUPERVISOR)
def approve(request: HttpRequest, slug: str, pk: int) -> str:
    return _accepted(decisions.approve(_recommendation(slug, pk), request.user))


@action
@role_required(Role.SUPERVISOR)
def override(request: HttpRequest, slug: str, pk: int) -> str:
    asked, form = _recommendation(slug, pk), OverrideForm(request.POST).read()
    target = Valves(form["gas"], form["air"])
    return _accepted(decisions.override(asked, request.user, target, form["reason"]))


@action
@role_required(Role.SUPERVISOR)
def reject(request: HttpRequest, slug: str, pk: int) -> str:
    asked = _recommendation(slug, pk)
    decisions.reject(asked, request.user, RejectForm(request.POST).read()["reason"])
    return _("%s: rejected. Nothing moves.") % asked.stove


@action
@role_required(Role.SUPERVISOR)
def set_mode(request: HttpRequest, slug: str, pk: int) -> str:
    stove, mode = _stove(slug, pk), ModeForm(request.POST).read()["mode"]
    modes.set_mode(stove, mode, request.user)
    return _("%(stove)s: the mode is now %(mode)s.") % {"stove": stove, "mode": MODES[mode]}


@action
@role_required(Role.SUPERVISOR)
def start_auto(request: HttpRequest, slug: str, pk: int) -> str:
    stove, form = _stove(slug, pk), AutoForm(request.POST).read()
    gas, air = ((form[f"{valve}_low"], form[f"{valve}_high"]) for valve in ("gas", "air"))
    modes.start_auto(stove, request.user, form["minutes"], gas, air)
    return _("%(stove)s: in auto for %(minutes)d min.") % {"stove": stove, **form}


@action
def leave_auto(request: HttpRequest, slug: str, pk: int) -> str:
    stove = _stove(slug, pk)
    modes.leave_auto(stove, request.user)
    return _("%s: out of auto. The valves stay where they are.") % stove


def _recommendation(slug: str, pk: int) -> Recommendation:
    return get_object_or_404(Recommendation, stove__battery__slug=slug, pk=pk)


def _stove(slug: str, pk: int) -> Stove:
    stove = get_object_or_404(Stove, battery__slug=slug, pk=pk)
    if stove.name not in stove.battery.site.battery.stoves:
        raise Refused(_("That stove is no longer in the site file."))
    return stove


def _accepted(decision: Decision) -> str:
    if decision.by_hand:
        return _("%s: accepted. Writing is off, so move the valve by hand.") % decision.stove
    return _("%s: accepted. The move is being sent.") % decision.stove
