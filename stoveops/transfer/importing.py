"""Carrying out an import."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import suppress
from typing import IO

import msgspec
import numpy as np
from django.conf import settings
from django.db import transaction
from msgspec.structs import replace

from casebase.service import collect_candidates
from stoveops.audit.log import record
from stoveops.control.summaries import summarise
from stoveops.historian.merge import Merged, claims_at, merge, pack_claims
from stoveops.historian.options import Options
from stoveops.historian.reader import Export, read_export
from stoveops.historian.rows import Rows
from stoveops.historian.tagmap import TagMap
from stoveops.plant.models import Cycle, Stove
from stoveops.plant.timeline import give_way, recut, short_transaction
from stoveops.process.advice import Phrase, say
from stoveops.process.cycles import Span, cut_cycles, cut_spans
from stoveops.process.errors import InputError
from stoveops.process.history import PHASE_CODES
from stoveops.process.periods import DAY_MS
from stoveops.transfer import bulk
from stoveops.transfer.attempts import Attempt, Superseded, Watcher
from stoveops.transfer.claims import claims_between
from stoveops.transfer.models import Claim, ImportRun
from stoveops.transfer.report import EXAMPLES_SHOWN, ImportReport

READING_SHARE = 0.3  # of the progress bar
# Engineers review candidates one by one. Commissioning makes cases of the older cycles.
CANDIDATE_DAYS = 7
UNFINISHED = str(say("The readings end before the cycle does."))

Window = dict[str, Rows]  # by stove


def carry_out(run: ImportRun, file: IO[bytes], watcher: Watcher | None = None) -> ImportReport:
    """Import `file`, or only report on it in a dry run. A failure is recorded, then raised."""
    attempt = Attempt(run, watcher)
    try:
        attempt.update(status=ImportRun.Status.READING)
        with read_export(
            file,
            run.battery.site,
            msgspec.convert(run.tag_map, TagMap),
            msgspec.convert(run.options, Options),
            progress=lambda share: attempt.advance(READING_SHARE * share),
            scratch_folder=str(settings.STOVEOPS_HOME),
        ) as export:
            return _Import(attempt, export).finish()
    except BaseException as error:
        reason = str(error) if isinstance(error, InputError) else repr(error)
        with suppress(Superseded):
            attempt.update(status=ImportRun.Status.FAILED, error=reason)
        raise


class _Import:
    def __init__(self, attempt: Attempt, export: Export) -> None:
        self._attempt, self._export = attempt, export
        self._run, self._battery = attempt.run, attempt.run.battery
        self._report = ImportReport(export.report)
        self._spans: dict[str, list[Span]] = defaultdict(list)  # of a dry run

    def finish(self) -> ImportReport:
        run, report = self._run, self._report
        repeated = bool(run.pk) and run.claims.exists()
        if not run.dry_run:
            with transaction.atomic():
                self._attempt.update(status=ImportRun.Status.STORING)
                self._audit(
                    say(
                        "Began to import {file} (import {number}).",
                        file=run.file_name,
                        number=run.pk,
                    )
                )
        with ThreadPoolExecutor(1) as helper:
            self._take_windows(_one_ahead(self._export.windows, helper))
        self._count_cycles()
        if run.dry_run:
            return self._close(ImportRun.Status.CHECKED)
        summarise(self._battery, self._attempt.keep_alive)
        if report.last_ms:
            first_ms = max(report.first_ms, report.last_ms - CANDIDATE_DAYS * DAY_MS)
            harvest = collect_candidates(self._battery, first_ms, report.last_ms)
            report.candidate_cases = harvest.blast_cases
        with transaction.atomic():
            if not (report.new or report.merged or repeated):
                run.claims.all().delete()  # or it would keep the first import from being undone
            self._audit(
                say(
                    "Imported {file} (import {number}): {new:,} new readings, {merged:,} "
                    "merged, {conflicts:,} conflicts.",
                    file=run.file_name,
                    number=run.pk,
                    new=report.new,
                    merged=report.merged,
                    conflicts=report.conflicts,
                )
            )
            return self._close(ImportRun.Status.DONE)

    def _take_windows(self, windows: Iterator[Window]) -> None:
        for done, window in enumerate(windows, 1):
            for name, rows in window.items():
                stove = self._battery.stoves_by_name[name]
                take = self._try if self._run.dry_run else self._store
                for chunk in bulk.chunks(rows):
                    self._count(name, take(stove, chunk))
                if not self._run.dry_run:
                    # Even if nothing changed: a killed import may have stopped just before this.
                    recut(stove, int(rows.time[0]), int(rows.time[-1]), marked=True)
                    give_way()
            share = done / self._export.window_count
            self._attempt.advance(READING_SHARE + (1 - READING_SHARE) * share)

    def _store(self, stove: Stove, rows: Rows) -> Merged:
        with short_transaction(self._battery):
            self._attempt.update(progress=self._run.progress)
            merged = _merged(stove, rows)
            bulk.write_merged(stove, merged)
            if merged.claims.any():
                Claim.objects.create(
                    run=self._run,
                    stove=stove,
                    first_ms=rows.time[0],
                    last_ms=rows.time[-1],
                    packed=pack_claims(rows.time, merged.claims),
                )
        return merged

    def _try(self, stove: Stove, rows: Rows) -> Merged:
        merged = _merged(stove, rows)
        spans, site = self._spans[stove.name], self._battery.site
        # The last span's final reading leads, so that a span which continues is joined up.
        last = spans[-1:]
        time = np.append([span.end_ms for span in last], rows.time).astype(np.int64)
        phase = np.append([PHASE_CODES[span.phase] for span in last], merged.rows.phase)
        cut = cut_spans(time, phase.astype(np.int64), site)
        for span in last:
            span.end_ms = cut.pop(0).end_ms
        spans.extend(cut)
        return merged

    def _count(self, stove: str, merged: Merged) -> None:
        report, time = self._report, merged.rows.time
        report.first_ms = min(report.first_ms or int(time[0]), int(time[0]))
        report.last_ms = max(report.last_ms, int(time[-1]))
        report.new += int(merged.new.sum())
        report.merged += int(merged.changed.sum())
        report.unchanged += int((~merged.new & ~merged.changed).sum())
        report.conflicts += merged.conflict_count
        if merged.first_conflict and len(report.conflict_examples) < EXAMPLES_SHOWN:
            report.conflict_examples.append(replace(merged.first_conflict, stove=stove))

    def _count_cycles(self) -> None:
        report, site = self._report, self._battery.site
        if self._run.dry_run:
            cycles = [
                (cycle.finished, cycle.excluded)
                for spans in self._spans.values()
                for cycle in cut_cycles(spans, site)
            ]
        else:
            stored = Cycle.objects.filter(
                stove__battery=self._battery,
                gas_start_ms__range=(report.first_ms, report.last_ms),
            )
            cycles = list(stored.values_list("finished", "excluded"))
        reasons = (why or ("" if finished else UNFINISHED) for finished, why in cycles)
        report.cycles = len(cycles)
        report.excluded_cycles = dict(Counter(filter(None, reasons)).most_common())

    def _close(self, status: ImportRun.Status) -> ImportReport:
        self._attempt.update(status=status, progress=1, report=msgspec.to_builtins(self._report))
        return self._report

    def _audit(self, summary: Phrase) -> None:
        record(self._run.user, "import", summary, battery=self._battery.slug)


def _one_ahead(windows: Iterator[Window], helper: Executor) -> Iterator[Window]:
    """The next window is aligned while the database takes this one."""
    upcoming = helper.submit(lambda: next(windows, None))
    while (window := upcoming.result()) is not None:
        upcoming = helper.submit(lambda: next(windows, None))
        yield window


def _merged(stove: Stove, rows: Rows) -> Merged:
    first_ms, last_ms = int(rows.time[0]), int(rows.time[-1])
    stored = bulk.load_rows(stove, first_ms, last_ms)
    others = claims_between(stove, first_ms, last_ms).values_list("packed", flat=True)
    return merge(rows, stored, claims_at(rows.time, others if len(stored) else []))
