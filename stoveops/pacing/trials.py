"""Start, run and stop a trial. It sets main controllers, and never a mode or an envelope."""

from typing import Any
from zlib import crc32

import msgspec
from django.utils.translation import gettext as _

from stoveops.access.roles import Role, require_role
from stoveops.audit.log import SYSTEM, record
from stoveops.control import modes
from stoveops.control.changes import Refused, changing
from stoveops.control.desk import Desk
from stoveops.control.equipment import equipment_of
from stoveops.control.loop.orders import Mode
from stoveops.control.models import StoveControl
from stoveops.control.names import controller_name
from stoveops.pacing.models import Block, Trial
from stoveops.pacing.proof.design import TrialDesign, candidate_is_next, toss
from stoveops.pacing.wording import names_of
from stoveops.plant.models import Battery, Cycle
from stoveops.process.advice import Phrase, say
from stoveops.process.signals import Phase

STOPPED = say("A supervisor stopped it.")
COMPLETE = say("Every planned block has run.")
CONTROLLER_GONE = say("One of its controllers was taken out of service.")


def on_offer(desk: Desk) -> list[str]:
    """Only an engineer may put a controller in charge that the scoreboard did not find fit."""
    setup = equipment_of(desk.battery).setup
    chosen = {control.before_trial or control.main for control in desk.controls.values()}
    return [name for name in setup.controllers if name in {"expert", *setup.fallbacks, *chosen}]


def modes_that_count(design: TrialDesign) -> list[Mode]:
    return [Mode.AUTO, Mode.ADVISORY] if design.advisory_counts else [Mode.AUTO]


def site_stamp(battery: Battery) -> int:
    """Of the models in service, and of all in the site file that bears on firing."""
    site, in_service = battery.site, battery.model_versions.filter(active=True)
    spec = msgspec.structs.replace(site.battery, name="-")
    return crc32(msgspec.msgpack.encode((spec, site.limits, [*in_service.values_list("pk")])))


def start(battery: Battery, user: Any, design: TrialDesign) -> Trial:
    """The supervisor thereby approves both controllers, for stoves in auto too."""
    require_role(user, Role.SUPERVISOR, battery=battery)
    with changing(battery) as desk:
        if battery.trials.filter(ended_ms=None).exists():
            raise Refused(_("A trial is running on this battery already."))
        if unfit := {design.baseline, design.candidate} - {*on_offer(desk)}:
            raise Refused(
                _("%(controller)s is not in service, or has not been found fit to fire.")
                % {"controller": min(unfit)}
            )
        if not desk.is_live:
            raise Refused(_("A trial needs live readings."))
        trial = battery.trials.create(
            design_json=msgspec.to_builtins(design),
            started_ms=desk.loop.time_ms,
            started_by=str(user),
        )
        summary = say(
            "Started trial {number}: {candidate} against {baseline}.",
            number=trial.pk,
            **names_of(design),
        )
        _audit(trial, user, [summary], design=design)
        _move_on(desk, trial)
    return trial


def stop(trial: Trial, user: Any) -> None:
    """At once, even in mid-burn: the loop starts a new controller from the measured positions."""
    require_role(user, Role.SUPERVISOR, battery=trial.battery)
    with changing(trial.battery) as desk:
        trial.refresh_from_db()
        if not trial.running:
            raise Refused(_("That trial has ended already."))
        _end(desk, trial, user, STOPPED)


def conduct(trial: Trial) -> None:
    """Begin the next block if it is due, and hand over the stoves that are between burns."""
    with changing(trial.battery) as desk:
        trial.refresh_from_db()
        if not trial.running:
            return
        in_service = equipment_of(desk.battery).setup.controllers
        if trial.design.baseline in in_service and trial.design.candidate in in_service:
            _move_on(desk, trial)
        else:
            _end(desk, trial, SYSTEM, CONTROLLER_GONE)


def lit_so_far(desk: Desk, block: Block) -> tuple[int, int]:
    """The cycles that have been lit in an open block, and how many it is to have."""
    out = desk.loop.demand.out_of_service
    stoves = [control.stove for name, control in desk.controls.items() if name not in out]
    lit = Cycle.objects.filter(
        stove__in=stoves, gas_start_ms__range=(block.start_ms, desk.loop.time_ms)
    )
    return lit.count(), block.trial.design.cycles * len(stoves)


def _move_on(desk: Desk, trial: Trial) -> None:
    block = _open_block(desk, trial)
    for name, control in desk.controls.items():
        # A burn is never split between two controllers, so no valve is moving at a handover.
        burning = name in desk.findings and desk.findings[name].phase is Phase.ON_GAS
        if block and not control.before_trial:
            control.before_trial = control.main
            control.save(update_fields=["before_trial"])
        if block and not burning:
            _hand_over(control, trial, trial.design.controller(block.candidate), SYSTEM)
        elif not burning:
            _give_back(control, trial, SYSTEM)
    if not any(control.before_trial for control in desk.controls.values()):
        _end(desk, trial, SYSTEM, COMPLETE)


def _open_block(desk: Desk, trial: Trial) -> Block | None:
    """None once the last block's cycles have all been lit."""
    blocks, now_ms = list(trial.blocks.defer("cycles")), desk.loop.time_ms + 1
    if blocks and blocks[-1].end_ms is None:
        lit, planned = lit_so_far(desk, blocks[-1])
        if lit < planned:
            return blocks[-1]
        trial.blocks.filter(end_ms=None).update(end_ms=now_ms)
    if len(blocks) == 2 * trial.design.pairs:
        return None
    return trial.blocks.create(
        number=len(blocks) + 1,
        candidate=candidate_is_next([block.candidate for block in blocks], toss),
        start_ms=now_ms,
        stoves=list(desk.controls),
        site_stamp=site_stamp(desk.battery),
    )


def _end(desk: Desk, trial: Trial, user: Any, why: Phrase) -> None:
    left_the_site = (
        StoveControl.objects.filter(stove__battery=desk.battery)
        .exclude(stove__name__in=desk.controls)
        .select_related("stove__battery")
    )
    for control in (*desk.controls.values(), *left_the_site):
        _give_back(control, trial, user)
    trial.ended_ms, trial.ended_by, trial.why_ended = desk.loop.time_ms + 1, str(user), why
    trial.save(update_fields=["ended_ms", "ended_by", "why_ended"])
    trial.blocks.filter(end_ms=None).update(end_ms=trial.ended_ms)
    summary = [say("Trial {number} has ended.", number=trial.pk), why]
    _audit(trial, user, summary)


def _audit(trial: Trial, user: Any, summary: list[Phrase], **detail: Any) -> None:
    detail |= {"trial": trial.pk, "time_ms": trial.ended_ms or trial.started_ms}
    record(user, "trial", summary, battery=trial.battery.slug, **detail)


def _give_back(control: StoveControl, trial: Trial, user: Any) -> None:
    if not (earlier := control.before_trial):
        return
    # Auto may have been approved during the trial, and so for the trial's controllers only.
    approved = (trial.design.baseline, trial.design.candidate, control.main)
    if control.mode == Mode.AUTO and earlier not in approved:
        modes.shed_stove(control, modes.CONTROLLERS_CHANGED)
    _hand_over(control, trial, earlier, user)
    control.before_trial = ""
    control.save(update_fields=["before_trial"])


def _hand_over(control: StoveControl, trial: Trial, controller: str, user: Any) -> None:
    if (before := control.main) == controller:
        return
    control.main = controller
    control.save(update_fields=["main"])
    summary = say(
        "Trial {number} put {after} in charge, in place of {before}.",
        number=trial.pk,
        before=controller_name(before),
        after=controller_name(controller),
    )
    modes.audit(control, user, "trial", [summary], trial=trial.pk, before=before, after=controller)
