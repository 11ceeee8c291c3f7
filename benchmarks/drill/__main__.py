"""Kill and restart every service in turn, under load, and check what was lost.

Two web servers, several workers, a collector, Redis and PostgreSQL serve one battery on a simulated
PLC and others through the API. The drill starts them all on loopback, and signals no other process.
"""

import argparse
import sys
import tempfile
from contextlib import ExitStack
from itertools import islice
from pathlib import Path

from benchmarks.drill import schedule, volume
from benchmarks.drill.evidence import Evidence
from benchmarks.drill.report import report
from benchmarks.drill.services import Services


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=104, help="There are eight kinds.")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--period", type=float, default=3, help="Seconds between samples.")
    parser.add_argument("--fed", type=int, default=2, help="Batteries fed through the API.")
    parser.add_argument("--short", action="store_true", help="Three set faults, as in CI.")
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
        evidence = _drill(stack, Services(stack, disk.folder, logs, options.short), disk, options)
        if options.keep:
            evidence.save(logs / "evidence.json")
    sys.exit(0 if report(evidence, options.slack, options.short) else 1)


def _drill(
    stack: ExitStack, services: Services, disk: volume.Volume, options: argparse.Namespace
) -> Evidence:
    services.enter()
    from benchmarks.drill.run import Drill  # needs the apps loaded

    drill = Drill(stack, services, disk, options.seed, options.period, options.fed)
    planned = schedule.SHORT if options.short else schedule.in_turns(options.seed)
    possible = (it for it in planned if disk.mounted or it.kind != schedule.FULL_VOLUME)
    return drill.run(islice(possible, options.faults))


if __name__ == "__main__":
    main()
