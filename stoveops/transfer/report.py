"""What an import did, as numbers and in words for the command and the page."""

from collections.abc import Iterator

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from msgspec import Struct

from stoveops.historian.merge import Conflict
from stoveops.historian.report import FileReport, Flaw, Skip
from stoveops.historian.tagmap import PHASE
from stoveops.process.history import PHASES_BY_CODE
from stoveops.process.samples import from_ms
from stoveops.process.site import Site
from stoveops.speech import retold

EXAMPLES_SHOWN = 5

LAYOUTS = {
    "standard": gettext_lazy("a row for each stove and time"),
    "wide": gettext_lazy("wide: a column for each tag"),
    "paired": gettext_lazy("wide, with a time column for each tag"),
    "long": gettext_lazy("long: a row for each tag and time"),
}
SKIPS = {
    Skip.BLANK: gettext_lazy("blank"),
    Skip.HEADING: gettext_lazy("a repeated header, units or other text"),
    Skip.BROKEN: gettext_lazy("more cells than the header, or cut short"),
    Skip.NO_TIME: gettext_lazy("no readable date and time"),
    Skip.NO_SUCH_TIME: gettext_lazy("in the hour that daylight saving skips (see --time-zone)"),
    Skip.REPEATED_HOUR: gettext_lazy(
        "in the hour that daylight saving repeats, and ambiguous: the rows' order does not "
        "show which pass they belong to (export in time order, or in UTC with --time-zone)"
    ),
    Skip.UNKNOWN_STOVE: gettext_lazy("not a stove of this battery"),
    Skip.UNMAPPED: gettext_lazy("a tag that is not in the map"),
    Skip.MARKER: gettext_lazy("the historian's own marker, not a tag"),
}
FLAWS = {
    Flaw.WORD: gettext_lazy("a state word or other text"),
    Flaw.QUALITY: gettext_lazy("a bad quality code"),
    Flaw.IMPOSSIBLE: gettext_lazy("an impossible value"),
    Flaw.UNKNOWN_STATE: gettext_lazy("a state that is not under [phases] in the map"),
}


class ImportReport(Struct):
    file: FileReport
    first_ms: int = 0
    last_ms: int = 0
    new: int = 0  # readings
    merged: int = 0
    unchanged: int = 0
    conflicts: int = 0  # values
    conflict_examples: list[Conflict] = []
    cycles: int = 0
    excluded_cycles: dict[str, int] = {}  # by reason
    candidate_cases: int = 0


class Fact(Struct):
    label: str
    text: str
    details: list[str] = []
    warning: bool = False


def describe(report: ImportReport, site: Site) -> list[Fact]:
    return [*_file_facts(report.file, site), *_storage_facts(report, site)]


def _file_facts(file: FileReport, site: Site) -> Iterator[Fact]:
    yield Fact(_("Layout"), str(LAYOUTS[file.layout]))
    yield Fact(_("Rows taken"), _("{0:,} of {1:,}").format(file.taken, file.rows))
    yield Fact(
        _("Rows skipped"),
        f"{file.rows - file.taken:,}",
        [
            _("{0:,}: {1} (first on line {2})").format(rows.count, SKIPS[why], rows.example)
            for why, rows in file.skipped.items()
        ],
        warning=bool(set(file.skipped) - {Skip.BLANK, Skip.HEADING, Skip.MARKER}),
    )
    yield Fact(
        _("Bad values, left missing"),
        f"{sum(values.count for values in file.flawed.values()):,}",
        [
            _("{0:,}: {1}, such as {2}").format(values.count, FLAWS[why], values.example)
            for why, values in file.flawed.items()
        ],
    )
    if file.contradicted:
        text = _("{0:,} values differ from the first for their tag and time, which was kept")
        hint = _("Times without seconds, or without AM and PM, cause this.")
        yield Fact(_("Conflicts within the file"), text.format(file.contradicted), [hint], True)
    if file.held:
        yield Fact(_("Values held between log entries"), f"{file.held:,}")
    if file.converted:
        units = [f"{tag!r}: {unit}" for tag, unit in file.converted.items()]
        yield Fact(_("Units converted"), ", ".join(units))
    if file.unmapped:
        yield Fact(_("Tags not in the map"), ", ".join(file.unmapped))
    if file.skipped_sheets:
        yield Fact(_("Sheets without readings"), ", ".join(file.skipped_sheets), warning=True)
    gaps = [_span(gap.start_ms, gap.end_ms, site) for gap in file.longest_gaps[:EXAMPLES_SHOWN]]
    yield Fact(_("Gaps"), f"{file.gap_count:,}", gaps)


def _storage_facts(report: ImportReport, site: Site) -> Iterator[Fact]:
    if report.last_ms:
        yield Fact(_("Period"), _span(report.first_ms, report.last_ms, site))
    counts = _("{0:,} new, {1:,} merged into stored ones, {2:,} unchanged")
    yield Fact(_("Readings"), counts.format(report.new, report.merged, report.unchanged))
    if report.conflicts:
        text = _("{0:,} values differ from stored ones, which were kept").format(report.conflicts)
        examples = [_conflict(conflict, site) for conflict in report.conflict_examples]
        yield Fact(_("Conflicts"), text, examples, warning=True)
    excluded = report.excluded_cycles
    yield Fact(
        _("Cycles"),
        _("{0:,} found, {1:,} excluded").format(report.cycles, sum(excluded.values())),
        [f"{count:,}: {retold(why)}" for why, count in excluded.items()],
    )
    if report.candidate_cases:
        yield Fact(_("New candidate cases"), f"{report.candidate_cases:,}")


def _conflict(conflict: Conflict, site: Site) -> str:
    stored, offered = (
        PHASES_BY_CODE[int(value)] if conflict.field == PHASE else f"{value:.10g}"
        for value in (conflict.stored, conflict.offered)
    )
    return _("{0}.{1} at {2}: stored {3}, in the file {4}").format(
        conflict.stove, conflict.field, _time(conflict.time_ms, site), stored, offered
    )


def _span(first_ms: int, last_ms: int, site: Site) -> str:
    return _("{0} to {1}").format(_time(first_ms, site), _time(last_ms, site))


def _time(time_ms: int, site: Site) -> str:
    return f"{from_ms(time_ms).astimezone(site.zone):%Y-%m-%d %H:%M:%S}"
