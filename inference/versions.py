"""Store model versions and put them in service."""

import msgspec
from django.db import transaction

from inference.models import ModelVersion
from stoveops.audit.log import record
from stoveops.plant.models import Battery
from stoveops.process.advice import say


@transaction.atomic
def save_version(
    battery: Battery, kind: str, card: object, user: object, *, onnx: bytes = b"", label: str = ""
) -> ModelVersion:
    version = ModelVersion.objects.create(
        battery=battery,
        kind=kind,
        card=msgspec.to_builtins(card, str_keys=True),
        onnx=onnx,
        label=label,
        created_by=str(user),
    )
    summary = say("Stored {version}, not yet in service.", version=str(version))
    record(user, "model.store", summary, battery=battery.slug, version=version.pk)
    return version


@transaction.atomic
def activate(version: ModelVersion, user: object) -> None:
    """Replace the one in service. Activating an older version is the way to roll back."""
    battery = version.battery
    battery.touch()  # first, because its row lock puts two activations in order
    battery.model_versions.filter(kind=version.kind, active=True).update(active=False)
    version.active = True
    version.save(update_fields=["active"])
    summary = say("Activated {version}.", version=str(version))
    record(user, "model", summary, battery=battery.slug, version=version.pk)


def in_service(battery: Battery) -> dict[str, ModelVersion]:
    """The active versions, by kind."""
    return {version.kind: version for version in battery.model_versions.filter(active=True)}
