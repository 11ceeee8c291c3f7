"""Making small exports, and reading them into something easy to compare."""

import csv
import io
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np

from stoveops.historian.options import Options
from stoveops.historian.reader import read_export
from stoveops.historian.tagmap import read_tag_map
from stoveops.process.history import PHASES_BY_CODE
from stoveops.process.samples import from_ms
from stoveops.process.signals import SIGNALS
from stoveops.process.site import parse_site
from tests.support.plant import SITE_FILE

EXPORTS = Path(__file__).parent / "exports"
MAP = (EXPORTS / "map.toml").read_text("utf-8")
BERLIN = parse_site(SITE_FILE)
SHANGHAI_FILE = SITE_FILE.replace("Europe/Berlin", "Asia/Shanghai")
SHANGHAI = parse_site(SHANGHAI_FILE)
START = datetime.fromisoformat("2026-03-14 08:00:00")


def read(content, site=SHANGHAI, tag_map=MAP, **options):
    """The readings as {(time, stove): {name: value}}, and the report."""
    file = io.BytesIO(content.encode() if isinstance(content, str) else content)
    tags = read_tag_map(io.BytesIO(tag_map.encode()))
    readings = {}
    with read_export(file, site, tags, Options(**options)) as export:
        for window in export.windows:
            for stove, rows in window.items():
                for time, phase, values in zip(rows.time, rows.phase, rows.values, strict=True):
                    known = {n: v for n, v in zip(SIGNALS, values, strict=True) if not np.isnan(v)}
                    if phase:
                        known["phase"] = PHASES_BY_CODE[phase]
                    key = (from_ms(time).astimezone(site.zone).isoformat(), stove)
                    assert key not in readings
                    readings[key] = known
    return readings, export.report


def parse_standard(text):
    """The standard CSV, read without the code under test."""
    return {
        (row.pop("time"), row.pop("stove")): {
            name: cell if name == "phase" else float(cell) for name, cell in row.items() if cell
        }
        for row in csv.DictReader(io.StringIO(text))
    }


EXPECTED = parse_standard((EXPORTS / "expected.csv").read_text())


def column(readings, name, stove="S1"):
    return [readings[key].get(name) for key in sorted(readings) if key[1] == stove]


def at(seconds):
    return (START + timedelta(seconds=seconds)).isoformat(" ")


def to_text(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


def long_file(**tags):
    """Each tag is {seconds: value}."""
    rows = [(tag, at(s), value) for tag, points in tags.items() for s, value in points.items()]
    return to_text([("Tag", "Time", "Value"), *rows])


def wide_rows():
    """The sample stretch as a header and rows: a datetime, then text."""
    header, *rows = csv.reader(io.StringIO((EXPORTS / "pi-datalink.csv").read_text("utf-8-sig")))
    times = (datetime.strptime(row[0], "%d-%b-%y %H:%M:%S") for row in rows)  # noqa: DTZ007
    return header, [[time, *row[1:]] for time, row in zip(times, rows, strict=True)]
