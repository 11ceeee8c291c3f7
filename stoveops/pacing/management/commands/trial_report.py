from argparse import ArgumentParser
from typing import Any

import msgspec
from rich.console import Console
from rich.table import Table
from rich.text import Text

from stoveops.management.base import UncheckedCommand
from stoveops.pacing import wording
from stoveops.pacing.models import Trial
from stoveops.pacing.proof.report import Report
from stoveops.pacing.reports import export_cycles, report_of
from stoveops.plant.models import Battery
from stoveops.process.errors import InputError

WIDTH = 110  # columns, so that the table keeps its lines whole in a file


class Command(UncheckedCommand):
    help = "Report what an on/off trial shows so far."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--battery", required=True, metavar="SLUG")
        parser.add_argument("--trial", type=int, metavar="N", help="by default, the newest")
        form = parser.add_mutually_exclusive_group()
        form.add_argument("--json", action="store_true", help="the report, for a program")
        form.add_argument("--csv", action="store_true", help="a row for each cycle")

    def handle(self, *args: Any, **options: Any) -> None:
        trial = _find(Battery.objects.named(options["battery"]), options["trial"])
        if options["csv"]:
            self.stdout.write(b"".join(export_cycles(trial, "csv")).decode(), ending="")
            return
        report = report_of(trial, list(trial.blocks.all()))
        if options["json"]:
            whole = {"trial": trial.pk, "battery": trial.battery.slug, "running": trial.running}
            whole |= {"simulated": trial.battery.simulated, "design": trial.design}
            self.stdout.write(msgspec.json.encode(whole | {"report": report}).decode())
        else:
            _print(Console(file=self.stdout._out, width=WIDTH, markup=False), trial, report)


def _find(battery: Battery, number: int | None) -> Trial:
    trials = {trial.pk: trial for trial in battery.trials.all()}
    if not trials:
        raise InputError(f"{battery.slug} has had no trial. A supervisor starts one at /pacing/.")
    if number is not None and number not in trials:
        known = ", ".join(map(str, trials))
        raise InputError(f"{battery.slug} has no trial {number}. Its trials: {known}.")
    return trials[max(trials) if number is None else number]


def _print(console: Console, trial: Trial, report: Report) -> None:
    design, state = trial.design, "running" if trial.running else "ended"
    simulated = " (simulated)" if trial.battery.simulated else ""
    console.print(f"{trial} on {trial.battery}{simulated}, {state}.")
    console.print(f"Pairs of blocks: {report.pairs} sound, {report.lost_pairs} lost.\n")
    opening = (wording.headline(design, report), wording.outlook(report))
    for sentence in filter(None, (*opening, *wording.cautions(design, report))):
        console.print(str(sentence))
    if report.figures:
        table = Table("", design.baseline, design.candidate, "Change", "95% interval", box=None)
        for row in wording.rows(report.figures):
            table.add_row(*(Text(str(cell or "")) for cell in row))
        console.print("", table)
    console.print()
    for why, (baseline, candidate) in report.left_out.items():
        counts = f"{baseline} cycles of the baseline, {candidate} of the candidate"
        console.print(f"{wording.LEFT_OUT[why]}: {counts}.")
    for sentence in wording.assumptions(design, report):
        console.print(str(sentence))
