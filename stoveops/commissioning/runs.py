"""Start, store, stop and activate commissioning runs."""

from datetime import date
from typing import TYPE_CHECKING, Any

import msgspec
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from casebase.seeds import Seeds
from casebase.service import store_seeds
from inference import versions
from inference.models import ModelVersion
from stoveops.access.roles import Role, require_role
from stoveops.audit.log import record
from stoveops.background import enqueue
from stoveops.commissioning.models import Run
from stoveops.commissioning.tasks import commission_in_child
from stoveops.plant.models import Battery
from stoveops.process.advice import say
from stoveops.process.errors import InputError

if TYPE_CHECKING:
    from stoveops.commissioning.pipeline import Commissioned

Kind = ModelVersion.Kind


@transaction.atomic
def create_run(
    battery: Battery,
    user: object,
    since: date | None = None,
    until: date | None = None,
    **effort: Any,
) -> Run:
    if since and until and since > until:
        raise InputError(_("The first day is after the last."))
    run = Run.objects.create(
        battery=battery, started_by=str(user), since=since, until=until, effort=effort
    )
    record(
        user,
        "commission",
        say("Started commissioning {number}.", number=run.pk),
        battery=battery.slug,
    )
    return run


@transaction.atomic
def start_in_background(battery: Battery, user: Any, **settings: Any) -> Run:
    require_role(user, Role.ENGINEER, battery=battery)
    Battery.objects.select_for_update().get(pk=battery.pk)  # puts two clicks in order
    if battery.commissionings.alive().exists():
        raise InputError(_("This battery is being commissioned already."))
    battery.commissionings.unfinished().update(
        status=Run.Status.FAILED, problem=gettext_noop("It stopped reporting progress.")
    )
    run = create_run(battery, user, **settings)
    enqueue(commission_in_child, run.pk)
    return run


@transaction.atomic
def cancel(run: Run, user: Any) -> None:
    """The work stops when it next reports progress."""
    require_role(user, Role.ENGINEER, battery=run.battery)
    if Run.objects.filter(pk=run.pk).unfinished().update(status=Run.Status.CANCELLED):
        summary = say("Cancelled commissioning {number}.", number=run.pk)
        record(user, "commission", summary, battery=run.battery.slug)


@transaction.atomic
def store(battery: Battery, result: "Commissioned", user: object, activate: bool) -> Run:
    """For a result that was made elsewhere, such as the demo's."""
    run = create_run(battery, user)
    finish(run, result)
    if activate:
        put_in_service(run, user)
    return run


@transaction.atomic
def finish(run: Run, result: "Commissioned") -> None:
    """Keep what was learned. Nothing goes into service, and the cases are only candidates."""

    def keep(kind: str, card: object, onnx: bytes = b"") -> ModelVersion:
        version = versions.save_version(
            run.battery, kind, card, run.started_by, onnx=onnx, label=str(run)
        )
        run.versions.add(version)
        return version

    keep(Kind.PROFILE, result.profile)
    keep(Kind.TWIN, result.twin)
    if result.heat:
        keep(Kind.HEAT, result.heat)
    policy = result.policy_card and keep(Kind.POLICY, result.policy_card, result.policy_onnx)
    keep(Kind.RANKING, {"controllers": result.report.ranking, "policy": policy and policy.pk})
    store_seeds(run.battery, result.seeds, approve=False, user=run.started_by)
    run.report_json = msgspec.to_builtins(result.report)
    run.seeds_msgpack = msgspec.msgpack.encode(result.seeds)
    run.status, run.share_done, run.heard_at = Run.Status.DONE, 1.0, timezone.now()
    run.save()


@transaction.atomic
def put_in_service(run: Run, user: object) -> None:
    """Activate all of a run's models together, and approve its seed cases."""
    if run.report is None:
        raise InputError(_("Only a finished commissioning can be put in service."))
    if {row.stove for row in run.report.coverage} != {*run.battery.site.battery.stoves}:
        raise InputError(_("The battery's stoves have changed since then. Commission it again."))
    for version in run.versions.all():
        if not version.active:
            versions.activate(version, user)
    seeds = msgspec.msgpack.decode(run.seeds_msgpack, type=Seeds)
    store_seeds(run.battery, seeds, approve=True, user=user)
