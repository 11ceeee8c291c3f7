import asyncio
from argparse import ArgumentParser
from typing import Any

import msgspec
from django.utils import timezone
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from stoveops.collector.tag_table import TagRow, tag_rows
from stoveops.links.base import LinkError, Scan
from stoveops.links.config import parse_link
from stoveops.links.factory import make_link
from stoveops.links.points import make_sample, scale_scan
from stoveops.links.settings import LinkSettings
from stoveops.management.base import UncheckedCommand
from stoveops.plant.models import Battery
from stoveops.process.errors import InputError
from stoveops.process.samples import from_ms

PIPED_WIDTH = 1_000  # so that a tag stays on one line for grep


class Command(UncheckedCommand):
    help = "Read every tag once, and show its value and quality. Writes and stores nothing."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--battery", required=True, metavar="SLUG")
        parser.add_argument("--json", action="store_true", help="Print one sample instead.")

    def handle(self, *args: Any, **options: Any) -> None:
        battery = Battery.objects.named(options["battery"])
        link = parse_link(battery.site)
        if link is None:
            raise InputError(f"The site file of {battery.slug} has no [link] section.")
        try:
            scan = asyncio.run(_read_once(link, battery))
        except LinkError as error:
            raise InputError(f"Cannot read {link.endpoint}: {str(error).rstrip('.')}.") from None
        points, now = scale_scan(scan, link), timezone.now()
        rows = tag_rows(link, points, now, now)
        bad = [row for row in rows if row.quality == "bad"]
        if options["json"]:
            sample = make_sample(scan.time, points, battery.site)
            self.stdout.write(msgspec.json.encode(sample).decode())
            for row in bad:
                self.stderr.write(f"{row.name} is bad: {row.problem}")
        else:
            self._show(rows)
        if len(bad) == len(rows):
            raise InputError(f"{link.endpoint} answers, but every tag is bad.")
        self.stderr.write(f"{link.endpoint}: {len(rows)} tags, {len(bad)} bad.", style_func=str)

    def _show(self, rows: list[TagRow]) -> None:
        raw, value, age = (Column(title, justify="right") for title in ("Raw", "Value", "Age"))
        table = Table(
            "Tag",
            Column("Source", overflow="fold"),
            raw,
            value,
            age,
            "Quality",
            box=None,
            pad_edge=False,
        )
        for row in rows:
            quality = f"{row.quality}: {row.problem}" if row.problem else row.quality
            cells = (row.name, row.source, row.raw, row.value, f"{row.age_seconds:.1f} s", quality)
            table.add_row(*map(Text, cells), style="bold red" if row.problem else None)
        console = Console(width=None if self.stdout.isatty() else PIPED_WIDTH)
        with console.capture() as captured:
            console.print(table)
        self.stdout.write("\n".join(map(str.rstrip, captured.get().splitlines())))


async def _read_once(settings: LinkSettings, battery: Battery) -> Scan:
    async with make_link(settings, battery.site, from_ms(battery.latest_ms)) as link:
        return await link.poll()
