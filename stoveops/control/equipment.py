"""A battery's site file, models and cases, made ready for the pure loop once per revision."""

from dataclasses import dataclass
from typing import Any

import msgspec

from casebase.service import dome_controller, version_of
from inference.controllers.rl import RLController
from inference.heat.model import HeatModel
from inference.models import ModelVersion
from inference.policy.card import PolicyCard
from inference.policy.runtime import Policy
from inference.profile import Profile
from inference.versions import in_service
from stoveops.control.loop.setup import Setup
from stoveops.plant.models import Battery
from stoveops.process.advice import Controller
from stoveops.process.errors import InputError

Kind = ModelVersion.Kind


@dataclass(frozen=True)
class Equipment:
    setup: Setup
    versions: dict[str, Any]  # kept with every move, for the audit log

    def require(self, controller: str) -> None:
        if controller not in self.setup.controllers:
            raise InputError(
                f"This battery has no {controller!r} controller in service. It has "
                f"{', '.join(self.setup.controllers)}. `commission --activate` adds the others."
            )


loaded: dict[int, Equipment] = {}


def equipment_of(battery: Battery) -> Equipment:
    equipment = loaded.get(battery.pk)
    if equipment is None or equipment.versions["revision"] != battery.revision:
        equipment = loaded[battery.pk] = _load(battery)
    return equipment


def _load(battery: Battery) -> Equipment:
    site, active = battery.site, in_service(battery)
    cards = {kind: model.card for kind, model in active.items()}
    profile = msgspec.convert(cards.get(Kind.PROFILE), Profile | None)
    heat = msgspec.convert(cards.get(Kind.HEAT), HeatModel | None)
    controllers: list[Controller] = []
    if policy := active.get(Kind.POLICY):
        card = msgspec.convert(policy.card, PolicyCard)
        controllers.append(RLController(site, Policy(card, bytes(policy.onnx))))
    if cbr := dome_controller(battery):
        controllers.append(cbr)
    versions = {"revision": battery.revision, **{kind: model.pk for kind, model in active.items()}}
    versions["cases"] = version_of(battery)
    return Equipment(Setup(site, profile, controllers, _ranking(active), heat=heat), versions)


def _ranking(active: dict[str, ModelVersion]) -> list[str] | None:
    """A score is for one policy. Another, put in service since, has not earned its place."""
    if Kind.RANKING not in active:
        return None
    card = active[Kind.RANKING].card
    judged = Kind.POLICY in active and active[Kind.POLICY].pk == card.get("policy")
    return [name for name in card["controllers"] if name != "rl" or judged]
