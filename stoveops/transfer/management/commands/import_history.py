from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from stoveops.audit.log import COMMAND_LINE
from stoveops.historian.dates import DATE_ORDERS
from stoveops.historian.numbers import DECIMAL_MARKS
from stoveops.historian.options import Options
from stoveops.historian.preview import preview
from stoveops.historian.tagmap import TagMap, read_tag_map
from stoveops.management.base import UncheckedCommand
from stoveops.plant.models import Battery
from stoveops.process.errors import InputError
from stoveops.transfer.importing import carry_out
from stoveops.transfer.maps import save_map, saved_map
from stoveops.transfer.models import ImportRun
from stoveops.transfer.report import describe
from stoveops.transfer.terminal import as_text, progress_bar


class Command(UncheckedCommand):
    help = "Load a plant's export (CSV, TSV or xlsx, plain or gzipped) into a battery's history."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("file", type=Path, metavar="FILE")
        add("--battery", required=True, metavar="SLUG")
        add("--map", type=Path, metavar="FILE.toml", help="by default, the battery's saved map")
        add("--save-map", action="store_true", help="make --map the battery's saved map")
        add("--suggest-map", action="store_true", help="only print a draft map for the file")
        add("--dry-run", action="store_true", help="report, but store nothing")
        add("--date-order", choices=DATE_ORDERS, help="if the file's dates do not show it")
        add("--decimal", choices=list(DECIMAL_MARKS), help="if the file's numbers do not show it")
        add("--time-zone", metavar="ZONE", help="of times without an offset, if not the plant's")
        add("--encoding", metavar="NAME", help="such as big5 or cp1251")

    def handle(self, *args: Any, file: Path, **given: Any) -> str:
        battery = Battery.objects.named(given["battery"])
        tag_map = _read_map(given["map"]) if given["map"] else saved_map(battery)
        options = Options(**{name: given[name] for name in Options.__struct_fields__})
        with file.open("rb") as opened:
            if not opened.seekable():
                raise InputError(f"{file} is a pipe. Save it as a file, which may be gzipped.")
            if given["suggest_map"]:
                return preview(opened, battery.site, tag_map, options.encoding).draft.to_toml()
            name = file.name.encode(errors="replace").decode()
            run = ImportRun(battery=battery, user=COMMAND_LINE, file_name=name)
            run.dry_run = given["dry_run"]
            run.set_choices(tag_map, options)
            if not run.dry_run:
                run.save()
            with progress_bar() as watcher:
                report = carry_out(run, opened, watcher)
        facts = as_text(describe(report, battery.site))
        if run.dry_run:
            return f"{facts}\nThis was a dry run: nothing was stored."
        if given["save_map"]:
            save_map(battery, tag_map, COMMAND_LINE)
        if not (report.new or report.merged):
            return f"{facts}\nNothing changed."
        return f"{facts}\nTo undo: stoveops undo_import {run.pk} --battery {battery.slug}"


def _read_map(path: Path) -> TagMap:
    with path.open("rb") as file:
        return read_tag_map(file)
