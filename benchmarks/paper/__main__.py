"""Train five networks with four seeds each, then print the tables. It takes some hours.

Stop it at any time: the same command carries on from the last checkpoint.
"""

import argparse
from pathlib import Path

from benchmarks.paper.report import report
from inference.training.settings import Settings
from stoveops.process.errors import InputError


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.paper", description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=Path("build/paper"))
    parser.add_argument("--report", action="store_true", help="only show what has finished")
    parser.add_argument("--seeds", type=int, default=4)
    parser.add_argument("--steps", type=int, default=Settings().steps)
    options = parser.parse_args()
    try:
        if not options.report:
            from benchmarks.paper.runs import run_all

            run_all(options.folder, options.seeds, options.steps)
        report(options.folder)
    except InputError as error:
        parser.exit(1, f"{error}\n")
    except KeyboardInterrupt:
        parser.exit(1, "Stopped. Run the same command to carry on.\n")


if __name__ == "__main__":
    main()
