"""The `stoveops` command: Django's, with failures told in one line."""

import os
import sys

from stoveops import home
from stoveops.priority import yield_to_live_work
from stoveops.process.errors import InputError
from stoveops.usage import usage

NEED_NO_SITE = {
    "help",
    "version",
    "check",
    "makemigrations",
    "simulate_plc",
    "simulate_history",
    "build_demo_models",
}
LONG_JOBS = {"import_history", "undo_import", "export_history", "commission", "train_policy"}
ASK_FOR_HELP = {"-h", "--help", "--version"}


def main() -> None:
    if sys.argv[1:] in ([], ["-h"], ["--help"]):
        print(usage())
    else:
        _run_command()


def _run_command() -> None:
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import execute_from_command_line
    from django.db import OperationalError, ProgrammingError

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "stoveops.settings")
    if sys.argv[1] in LONG_JOBS:
        yield_to_live_work()  # before any library starts its threads, which inherit it
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]  # whatever the locale
    try:
        if len(sys.argv) > 1 and ASK_FOR_HELP.isdisjoint(sys.argv):
            _enter_home(sys.argv[1])
        execute_from_command_line(sys.argv)
    except BrokenPipeError:
        os._exit(1)  # the reader has gone, as `head` does; flushing would only fail again
    except (InputError, ImproperlyConfigured, OSError) as error:
        sys.exit(f"Error: {error}")
    except (OperationalError, ProgrammingError) as error:
        sys.exit(f"Database error: {error}\nIs the database running, and has `init` been run?")
    except KeyboardInterrupt:
        sys.exit(130)


def _enter_home(command: str) -> None:
    """Runs before Django loads its settings, which read the home folder."""
    if command == "demo":
        home.switch_to_demo_home()
    if command in ("init", "demo", "restore"):
        home.prepare_home()
    elif command not in NEED_NO_SITE and not home.secret_key():
        raise InputError(f"There is no site in {home.home_folder()}. Run `stoveops init` first.")
