from argparse import ArgumentParser
from typing import Any

import msgspec
from django.db import transaction
from rich.console import Console
from rich.progress import Progress

from inference.models import ModelVersion
from inference.policy.card import Network, Variant
from inference.policy.runtime import Policy
from inference.profile import Profile, fit_profile
from inference.seeking import rehearse
from inference.training.extra import load_trainer
from inference.versions import activate, in_service, save_version
from stoveops.audit.log import COMMAND_LINE
from stoveops.management.base import UncheckedCommand
from stoveops.plant.models import Battery
from stoveops.plant.readings import load_history

Kind = ModelVersion.Kind


class Command(UncheckedCommand):
    help = "Train the rl controller's Q-network on a battery's history, and store it as a version."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--battery", required=True, metavar="SLUG")
        parser.add_argument("--variant", choices=[*map(str, Variant)], default=Variant.TWIN)
        parser.add_argument("--network", choices=[*map(str, Network)], default=Network.ATTENTION)
        parser.add_argument("--steps", type=int, help="by default, the variant's whole schedule")
        parser.add_argument("--seed", type=int, default=0)
        parser.add_argument("--activate", action="store_true", help="put the result in service")

    def handle(self, *args: Any, **options: Any) -> None:
        battery = Battery.objects.named(options["battery"])
        train_policy = load_trainer()
        history = load_history(battery)
        # The policy's inputs and envelope rest on the soft meters, so it is never stored alone.
        stored = in_service(battery).get(Kind.PROFILE)
        if stored:
            profile = msgspec.convert(stored.card, Profile)
        else:
            profile = rehearse(battery.site, fit_profile(battery.site, history), history)
        with Progress(console=Console(stderr=True), redirect_stdout=False) as bar:
            task = bar.add_task("Training", total=1)
            policy = train_policy(
                battery.site,
                profile,
                history,
                variant=Variant(options["variant"]),
                network=Network(options["network"]),
                steps=options["steps"],
                seed=options["seed"],
                progress=lambda share: bar.update(task, completed=share),
            )
        self._store(battery, policy, None if stored else profile, in_use=options["activate"])

    @transaction.atomic
    def _store(
        self, battery: Battery, policy: Policy, profile: Profile | None, *, in_use: bool
    ) -> None:
        card = policy.card
        label = f"{card.network}, {card.variant} variant"
        versions = [
            save_version(battery, Kind.POLICY, card, COMMAND_LINE, onnx=policy.onnx, label=label)
        ]
        if profile:
            versions.append(save_version(battery, Kind.PROFILE, profile, COMMAND_LINE))
        whose = "the log" if card.variant is Variant.PAPER else "the twin's teacher"
        self.stdout.write(
            f"{label}: agrees with {whose} on {card.agreement.accuracy:.1%} of unseen samples "
            f"(always hold: {card.agreement.always_hold:.1%})."
        )
        for version in versions:
            if in_use:
                activate(version, COMMAND_LINE)
            self.stdout.write(f"Stored {version}, {'now' if in_use else 'not yet'} in service.")
        if in_use and Kind.RANKING in in_service(battery):
            self.stdout.write("It is not a default fallback: only `commission` scores a policy.")
