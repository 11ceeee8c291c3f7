"""Kill and restart every service in turn, under load, and check what was lost.

Two web servers, three workers, a collector, Redis and PostgreSQL serve one battery on a simulated
PLC and others through the API. The drill starts them all on loopback, and signals no other process.
"""

import argparse
import os
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import django

from benchmarks.drill import volume
from benchmarks.drill.evidence import Evidence
from benchmarks.drill.report import report
from benchmarks.drill.services import Services
from stoveops.home import prepare_home


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=104, help="There are eight kinds.")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--period", type=float, default=1, help="Seconds between samples.")
    parser.add_argument("--fed", type=int, default=2, help="Batteries fed through the API.")
    parser.add_argument("--brief", action="store_true", help="Short outages only.")
    parser.add_argument(
        "--slack",
        type=float,
        default=0,
        help="Seconds added to each time limit, if the host is busy.",
    )
    parser.add_argument("--keep", type=Path, help="A folder for the logs and the evidence.")
    options = parser.parse_args()
    refusal = volume.enter_private_namespace()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="stoveops-drill-")))
        folder.chmod(0o711)  # PostgreSQL may run as another user
        disk = volume.Volume(folder / "volume")
        if refusal := refusal or disk.mount(stack):
            print(f"No volume is filled, because none could be mounted: {refusal}")
        logs = options.keep or folder
        logs.mkdir(parents=True, exist_ok=True)
        evidence = _drill(stack, Services(stack, disk.folder, logs), disk, options)
        if options.keep:
            evidence.save(logs / "evidence.json")
    sys.exit(0 if report(evidence, options.slack) else 1)


def _drill(
    stack: ExitStack, services: Services, disk: volume.Volume, options: argparse.Namespace
) -> Evidence:
    services.start(services.postgres, services.redis)
    os.environ.clear()
    os.environ.update(services.site.env, DJANGO_SETTINGS_MODULE="stoveops.settings")
    prepare_home()
    django.setup()
    from benchmarks.drill.run import Drill  # needs the apps loaded

    drill = Drill(stack, services, disk, options.seed, options.period, options.fed)
    return drill.run(options.faults, options.brief)


if __name__ == "__main__":
    main()
