from argparse import SUPPRESS, ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import Progress as ProgressBar
from rich.progress import TimeElapsedColumn

from stoveops.audit.log import COMMAND_LINE
from stoveops.commissioning.documents import as_html, as_text, file_name
from stoveops.commissioning.models import Run
from stoveops.commissioning.pipeline.stages import Effort, Progress
from stoveops.commissioning.runs import create_run, put_in_service
from stoveops.commissioning.work import carry_out
from stoveops.home import home_folder
from stoveops.management.base import UncheckedCommand
from stoveops.plant.models import Battery
from stoveops.process.errors import InputError

TRIAL_HOURS = (0.5, 100)


class Command(UncheckedCommand):
    help = "Learn everything for a battery from its history, and report on it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        which = parser.add_mutually_exclusive_group(required=True)
        which.add_argument("--battery", metavar="SLUG")
        which.add_argument("--queued", type=int, help=SUPPRESS)  # a run started in the browser
        add = parser.add_argument
        add("--activate", action="store_true", help="put the result in service")
        add("--since", type=date.fromisoformat, metavar="YYYY-MM-DD", help="first day to use")
        add("--until", type=date.fromisoformat, metavar="YYYY-MM-DD", help="last day to use")
        add("--report", type=Path, metavar="FILE.html", help="by default, in the home folder")
        add("--no-policy", action="store_true", help="skip rl, which needs the training extra")
        add("--steps", type=int, help="of training; by default, the whole schedule")
        add("--seed", type=int, default=0, help="of training")
        add("--hours", type=float, default=Effort().hours, help="of each run on the twin")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["queued"]:
            carry_out(Run.objects.get(pk=options["queued"]), lambda stage, share: None)
            return
        run = _new_run(options)
        with _progress_bar() as progress:
            carry_out(run, progress)
        assert run.report
        self.stdout.write("\n".join(as_text(run.report)))
        if options["activate"]:
            put_in_service(run, COMMAND_LINE)
            self.stdout.write("The models and seed cases are now in service.")
        else:
            self.stdout.write(f"Stored as {run}, not in service. Activate it at /commissioning/.")
        path = options["report"] or home_folder() / "reports" / file_name(run)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(as_html(run), "utf-8")
        self.stdout.write(f"Report: {path}")


def _new_run(options: dict[str, Any]) -> Run:
    battery = Battery.objects.named(options["battery"])
    if not TRIAL_HOURS[0] <= options["hours"] <= TRIAL_HOURS[1]:
        raise InputError(f"--hours must be from {TRIAL_HOURS[0]} to {TRIAL_HOURS[1]}.")
    if options["report"] and options["report"].is_dir():
        raise InputError(f"--report must name a file, and {options['report']} is a folder.")
    settings = {name: options[name] for name in ("since", "until", "steps", "seed", "hours")}
    return create_run(battery, COMMAND_LINE, policy=not options["no_policy"], **settings)


@contextmanager
def _progress_bar() -> Iterator[Progress]:
    """In a log file, where no bar can move, each stage is a line."""
    console = Console(stderr=True)
    columns = (*ProgressBar.get_default_columns()[:3], TimeElapsedColumn())
    with ProgressBar(*columns, console=console, redirect_stdout=False, transient=True) as bar:
        task = bar.add_task("", total=1)

        def show(stage: str, share: float) -> None:
            if not console.is_terminal and stage != bar.tasks[0].description:
                console.print(f"{share:4.0%} {stage}")
            bar.update(task, description=stage, completed=share)

        yield show
