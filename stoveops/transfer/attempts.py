"""One process's hold on an import, which a later start or an undo takes away."""

import time
from collections.abc import Callable
from typing import Any

from django.db.models import F
from django.utils import timezone

from stoveops.process.advice import say
from stoveops.process.errors import InputError
from stoveops.transfer.models import ImportRun

REPORT_EVERY_SECONDS = 0.5

Watcher = Callable[[ImportRun], None]


class Superseded(InputError):
    pass


def begin_attempt(run: ImportRun, status: ImportRun.Status) -> None:
    """Stops whichever process is at work on the run, before its next write."""
    ImportRun.objects.filter(pk=run.pk).update(
        attempt=F("attempt") + 1, status=status, progress=0, error="", heard_at=timezone.now()
    )
    run.refresh_from_db(fields=["attempt", "status", "progress", "error", "heard_at"])


class Attempt:
    def __init__(self, run: ImportRun, watcher: Watcher | None = None) -> None:
        self.run, self._watcher = run, watcher
        self._reported_at = 0.0

    def update(self, **fields: Any) -> None:
        """Inside a transaction, this also makes sure that the run is still this attempt's."""
        for name, value in fields.items():
            setattr(self.run, name, value)
        self._reported_at = time.monotonic()
        mine = ImportRun.objects.filter(pk=self.run.pk, attempt=self.run.attempt)
        # A dry run from the command line has no row.
        if self.run.pk and not mine.update(heard_at=timezone.now(), **fields):
            raise Superseded(
                say("Import {number} was undone or started again elsewhere.", number=self.run.pk)
            )
        if self._watcher:
            self._watcher(self.run)

    def advance(self, progress: float) -> None:
        self.run.progress = progress
        if time.monotonic() - self._reported_at > REPORT_EVERY_SECONDS:
            self.update(progress=progress)

    def keep_alive(self) -> None:
        self.advance(self.run.progress)
