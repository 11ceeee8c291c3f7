"""Count the alarms of a healthy day, and of a gas-header dip, through the real intake."""

import argparse
import os
import tempfile
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import django
from django.conf import settings
from django.core.management import call_command

from stoveops.process.history import History, history_from_samples
from stoveops.process.signals import Sample
from stoveops.simulator.battery import SimulatedBattery
from stoveops.simulator.designs import DESIGNS
from stoveops.simulator.faults import Fault, FaultKind
from stoveops.simulator.recording import drive

if TYPE_CHECKING:
    from stoveops.plant.models import Battery

DAY_MS = 86_400_000
BATCH_SAMPLES = 200
LEARNED_HOURS = 30
DIP = Fault(FaultKind.PRESSURE_DIP, size=0.55, duration=300)


def commission(battery: "Battery", history: History) -> None:
    """The profile and the cases: all of commissioning that alarms depend on."""
    from casebase.seeds import find_seeds
    from casebase.service import store_seeds
    from inference import versions
    from inference.profile import fit_profile

    profile = fit_profile(battery.site, history)
    versions.activate(versions.save_version(battery, "profile", profile, "benchmark"), "benchmark")
    store_seeds(battery, find_seeds(battery.site, history), approve=True, user="benchmark")


def count(battery: "Battery", what: str, samples: Iterable[Sample]) -> None:
    from stoveops.alarms.report import report_on
    from stoveops.control.intake import receive

    start_ms, rest = battery.latest_ms + 1, iter(samples)
    while batch := list(islice(rest, BATCH_SAMPLES)):
        receive(battery, batch)
    report = report_on(battery, range(start_ms, battery.latest_ms + 1))
    named = ", ".join(f"{alarm} ×{times}" for alarm, times in report.offenders)
    print(
        f"{battery.slug:8} {what:12} {len(report.times_ms):3} alarms, {report.rate:.2f} in ten "
        f"minutes, at most {report.peak}. {named}",
        flush=True,
    )


def simulated(name: str, seed: int) -> None:
    from stoveops.plant.sites import save_site

    design = DESIGNS[name]
    battery = save_site(design.site_text, "benchmark")
    plant = SimulatedBattery(design, seed)
    commission(battery, history_from_samples(drive(plant, LEARNED_HOURS)))
    count(battery, "healthy day", drive(plant, 24))
    plant.inject(DIP)
    count(battery, "header dip", drive(plant, 0.5))


def recorded(site_file: Path, export: Path) -> None:
    from stoveops.plant.readings import load_history, load_samples
    from stoveops.plant.sites import save_site

    battery = save_site(site_file.read_text(), "benchmark")
    call_command("import_history", str(export), battery=battery.slug)
    last_ms = max(stove.spans.latest("end_ms").end_ms for stove in battery.stoves.all())
    commission(battery, load_history(battery, 0, last_ms - DAY_MS))
    count(battery, "last day", load_samples(battery, last_ms - DAY_MS, last_ms))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--designs", nargs="*", choices=DESIGNS, default=["demo"])
    parser.add_argument("--seed", type=int, default=71)
    parser.add_argument("--recorded", nargs=2, type=Path, metavar=("SITE_FILE", "EXPORT"))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"STOVEOPS_HOME": home, "DATABASE_URL": "", "REDIS_URL": ""}
        os.environ |= {"DJANGO_SETTINGS_MODULE": "stoveops.settings", "STOVEOPS_SECRET_KEY": "none"}
        django.setup()
        settings.BACKGROUND_THREADS = False
        call_command("migrate", verbosity=0)
        print("Targets: under 1 alarm in ten minutes when healthy, and 1 alarm for a dip.")
        for name in options.designs:
            simulated(name, options.seed)
        if options.recorded:
            recorded(*options.recorded)


if __name__ == "__main__":
    main()
