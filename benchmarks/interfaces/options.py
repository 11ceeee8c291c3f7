"""Time every page, API route, socket and quick command, on a new site and on an old one.

The sites are built on first use, which takes minutes and 4 GB for each database,
and are kept in the folder. It needs Linux, which tells PostgreSQL's CPU time.
"""

import argparse
import re
import tempfile
from pathlib import Path

DATABASES = ["sqlite", "postgresql"]
SITES = ["old", "new"]
PARTS = ["reads", "downloads", "actions", "sockets", "commands", "forecasts", "baselines"]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks.interfaces", description=__doc__)
    add = parser.add_argument
    add("--folder", type=Path, default=Path(tempfile.gettempdir(), "stoveops-sites"))
    add("--database", nargs="+", choices=DATABASES, default=DATABASES)
    add("--site", nargs="+", choices=SITES, default=SITES)
    add("--days", type=int, default=365, help="of the old site's history")
    add("--raw-days", type=int, default=31, help="of its raw readings and advice")
    add("--cases", type=int, default=100_000, help="its blast cases")
    add("--only", nargs="*", choices=[*PARTS, "backup"], default=PARTS, help="none only builds")
    add("--match", type=re.compile, default="", help="only the lines with this pattern")
    add("--rounds", type=int, default=3, help="of each request, after the first")
    add("--top", type=int, default=20, help="lines to show of each part")
    add("--inside", choices=SITES, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if not 1 <= options.raw_days <= options.days or min(options.rounds, options.cases) < 1:
        parser.error("every number is at least 1, and --raw-days is at most --days")
    return options
