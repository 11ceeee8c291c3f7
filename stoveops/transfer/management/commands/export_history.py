import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from stoveops.management.base import UncheckedCommand
from stoveops.plant.models import Battery
from stoveops.process.errors import InputError
from stoveops.process.periods import parse_period
from stoveops.transfer.export_choices import Format, Subject
from stoveops.transfer.exporting import export


class Command(UncheckedCommand):
    help = "Write a battery's readings, cycles, decisions or alarms. By default: the standard CSV."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("--battery", required=True, metavar="SLUG")
        add("--what", type=Subject, choices=list(Subject), default=Subject.READINGS)
        add("--format", type=Format, choices=list(Format), help="by default csv, or --output's")
        add("--start", "--from", metavar="TIME", help="ISO 8601; by default in the plant's zone")
        add("--end", "--to", metavar="TIME", help="not included")
        add("--output", "-o", type=Path, metavar="FILE", help="by default, standard output")

    def handle(self, *args: Any, output: Path | None, **given: Any) -> None:
        battery = Battery.objects.named(given["battery"])
        by_suffix = output and {f".{form}": form for form in Format}.get(output.suffix.lower())
        form = Format(given["format"] or by_suffix or Format.CSV)
        period = parse_period(given["start"], given["end"], battery.site)
        pieces = export(battery, Subject(given["what"]), form, period)
        if output:
            with output.open("wb") as file:
                file.writelines(pieces)
        elif form is not Format.CSV and sys.stdout.isatty():
            raise InputError(f"A terminal cannot show {form}. Name a file with --output.")
        elif hasattr(self.stdout, "buffer"):
            self.stdout.buffer.writelines(pieces)
        else:  # `call_command` was given a text stream
            for piece in pieces:
                self.stdout.write(piece.decode(), ending="")
