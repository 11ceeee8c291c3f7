import subprocess
import sys
from argparse import Namespace
from contextlib import ExitStack

import msgspec

from benchmarks.interfaces.options import parse_options
from benchmarks.interfaces.table import Timing, show
from tests.support import programs
from tests.support.installation import Installation


def time_site(options: Namespace, database: str, age: str) -> list[Timing]:
    """In a process of its own, since Django takes its database from the environment."""
    size = "" if age == "new" else f"-{options.days}-{options.raw_days}-{options.cases}"
    folder = options.folder.absolute() / f"{database}-{age}{size}"
    (folder / "home").mkdir(parents=True, exist_ok=True)
    site = Installation(folder / "home", DJANGO_SETTINGS_MODULE="stoveops.settings")
    with ExitStack() as stack:
        if database == "postgresql":
            port = stack.enter_context(programs.postgres_server(kept_in=folder / "server"))
            site.env["DATABASE_URL"] = f"postgres://stoveops@127.0.0.1:{port}/postgres"
        inside = [sys.executable, "-m", "benchmarks.interfaces.inside", "--inside", age]
        printed = subprocess.check_output([*inside, *sys.argv[1:]], env=site.env)
    return msgspec.json.decode(printed, type=list[Timing])


def main() -> None:
    options = parse_options()
    for database in options.database:
        show(
            database, {age: time_site(options, database, age) for age in options.site}, options.top
        )


main()
