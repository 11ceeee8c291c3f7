"""Start and stop an on/off trial, and read its report."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from dashboard.downloads import streamed
from dashboard.forms import refusal_shown
from dashboard.pacing.trial_chart import Chart
from dashboard.pacing.trial_forms import TrialForm
from dashboard.pacing.views import desk_of
from stoveops.access.roles import Role, role_required
from stoveops.control.desk import Desk
from stoveops.pacing import trials, wording
from stoveops.pacing.models import Block, Trial
from stoveops.pacing.proof.blocks import LeftOut, Output
from stoveops.pacing.proof.report import Report
from stoveops.pacing.reports import export_cycles, report_of
from stoveops.plant.models import Cycle
from stoveops.speech import spoken
from stoveops.transfer.export_choices import Format

TRIALS_LISTED = 50
CYCLES_LOOKED_AT = 4  # the newest of the first stove, to see whether the meters can serve a trial


class BlockRow(NamedTuple):
    block: Block
    controller: str
    output: Output | None
    remark: str  # why it does not count, or not yet


def trials_page(request: HttpRequest, slug: str) -> HttpResponse:
    desk = desk_of(slug)
    return _list(request, desk, TrialForm(desk))


@require_POST
@role_required(Role.SUPERVISOR)
def start(request: HttpRequest, slug: str) -> HttpResponse:
    desk = desk_of(slug)
    form = TrialForm(desk, request.POST)
    if form.is_valid():
        with refusal_shown(request):
            trial = trials.start(desk.battery, request.user, form.design())
            return redirect("pacing:trial", slug, trial.pk)
    return _list(request, desk, form)


@require_POST
@role_required(Role.SUPERVISOR)
def stop(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    with refusal_shown(request):
        trials.stop(_trial(slug, pk), request.user)
        messages.success(request, _("The trial has ended, and the earlier controllers are back."))
    return redirect("pacing:trial", slug, pk)


def report_page(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    trial = _trial(slug, pk)
    design, blocks = trial.design, list(trial.blocks.all())
    report = report_of(trial, blocks)
    rows = wording.rows(report.figures) if report.figures else ()
    context = {
        "battery": trial.battery,
        "trial": trial,
        "why_ended": spoken(trial.why_ended),
        "report": report,
        "headline": spoken(wording.headline(design, report)),
        "outlook": spoken(wording.outlook(report)),
        "cautions": list(map(spoken, wording.cautions(design, report))),
        "rows": [list(map(spoken, row)) for row in rows],
        "chart": Chart(report.steps) if report.steps else None,
        "left_out": [(spoken(wording.LEFT_OUT[why]), *two) for why, two in report.left_out.items()],
        "blocks": list(_block_rows(trial, blocks, report)),
        "assumptions": list(map(spoken, wording.assumptions(design, report))),
    }
    if trial.running:
        context |= _progress(Desk.load(trial.battery_id), trial, blocks[-1])
    return render(request, "pacing/trial.html", context)


def export(request: HttpRequest, slug: str, pk: int) -> HttpResponseBase:
    form = request.GET.get("format", "csv")
    if form not in ("csv", "xlsx"):
        raise Http404
    pieces = export_cycles(_trial(slug, pk), form)
    return streamed(request, pieces, Format(form), f"{slug}-trial-{pk}.{form}")


def _trial(slug: str, pk: int) -> Trial:
    return get_object_or_404(Trial.objects.select_related("battery"), battery__slug=slug, pk=pk)


def _list(request: HttpRequest, desk: Desk, form: TrialForm) -> HttpResponse:
    battery, spec = desk.battery, desk.battery.site.battery
    listed = list(battery.trials.all()[:TRIALS_LISTED])
    first_stove = battery.stoves_by_name[spec.stoves[0]]
    newest = Cycle.objects.filter(stove=first_stove, finished=True, outdated=False, excluded="")
    figures = list(newest.reverse().values_list("gas_per_heat", flat=True)[:CYCLES_LOOKED_AT])
    context = {
        "battery": battery,
        "form": form,
        "trials": listed,
        "running": listed[0] if listed and listed[0].running else None,
        "lacks_meters": bool(figures) and not any(figures),
        "cycle_hours": len(spec.stoves) * spec.on_blast_minutes / 60,
    }
    return render(request, "pacing/trials.html", context, status=400 if form.is_bound else 200)


def _progress(desk: Desk, trial: Trial, newest: Block) -> dict[str, Any]:
    out = desk.loop.demand.out_of_service
    astray = (
        name
        for name, control in desk.controls.items()
        if name not in out and control.mode not in trials.modes_that_count(trial.design)
    )
    lit, planned = trials.lit_so_far(desk, newest) if newest.end_ms is None else (0, 0)
    return {
        "now": newest,
        "in_charge": trial.design.controller(newest.candidate),
        "planned_blocks": 2 * trial.design.pairs,
        "lit": lit,
        "planned": planned,
        "astray": ", ".join(astray),
    }


def _block_rows(trial: Trial, blocks: list[Block], report: Report) -> Iterator[BlockRow]:
    compared = {step.pair for step in report.steps}
    judged = Counter(block.pair for block in blocks if block.result)
    for block in blocks:
        result, output, remark = block.result, None, ""
        if result is None:
            remark = _("Waiting for its last blow") if block.end_ms else _("Running")
        elif not result.is_sound(trial.design):
            faults = Counter(cycle.left_out for cycle in result.cycles if cycle.left_out)
            del faults[LeftOut.WASHOUT]
            cause = wording.LEFT_OUT[faults.most_common(1)[0][0]] if faults else None
            remark = spoken(cause) or _("Too few cycles")
        else:
            output = result.output()
            if block.pair not in compared:
                whole = judged[block.pair] == 2
                remark = _("Its pair cannot be compared") if whole else _("No partner yet")
        yield BlockRow(block, trial.design.controller(block.candidate), output, remark)
