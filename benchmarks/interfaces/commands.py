"""The commands that should answer at once, each in a process of its own."""

import os
from collections.abc import Iterator
from functools import partial

import msgspec
from django.conf import settings

from benchmarks.interfaces.clock import ago
from benchmarks.interfaces.timing import Interface
from stoveops.plant.models import Battery
from stoveops.plant.readings import load_samples
from tests.support.installation import Installation

OF_SITE = ["--help", "init", "load_site FILE", "set_roles operator --role operator", "prune"]
OF_BATTERY = [
    "create_token",
    "advise",
    "check_link",
    "trial_report",
    f"export_history --start {ago(hours=1)}",
]


def commands(battery: Battery) -> Iterator[Interface]:
    [sample] = load_samples(battery, battery.latest_ms, battery.latest_ms)
    (file := settings.STOVEOPS_HOME / "site.toml").write_text(battery.site_file)
    for line in [*OF_SITE, *(f"{it} --battery {battery.slug}" for it in OF_BATTERY)]:
        words = [file if word == "FILE" else word for word in line.split()]
        yield Interface("commands", line, partial(_run, *words, stdin=msgspec.json.encode(sample)))


def backup() -> Iterator[Interface]:
    file = settings.STOVEOPS_HOME / "site.backup"

    def run(command: str) -> str:
        _run(command, file, "--replace")
        return f"{file.stat().st_size / 1e6:.0f} MB"

    return (Interface("backup", it, partial(run, it)) for it in ("backup", "restore"))


def _run(*words: object, stdin: bytes = b"") -> str:
    site = Installation(settings.STOVEOPS_HOME, DATABASE_URL=os.environ.get("DATABASE_URL", ""))
    site.run(*words, stdin=stdin.decode())
    return ""
