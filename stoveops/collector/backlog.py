"""What a collector keeps on its own disk, to carry on reading while the database is away.

It is a small SQLite file, so a crash or a torn write undoes at most the record being written, and
collectors on one host can share it. No failure of it ever stops a collector.
"""

import logging
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec

from stoveops.process.signals import Sample

logger = logging.getLogger(__name__)

FILE_NAME = "backlog.sqlite3"
PAGE_BYTES = 4096
MAX_BYTES = 2**30
RESERVED_BYTES = 8 * 2**20
RESERVED_JOURNAL_BYTES = 2**20
DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)

PREAMBLE = """
    PRAGMA journal_mode = PERSIST; PRAGMA synchronous = FULL; PRAGMA secure_delete = OFF;
    CREATE TABLE IF NOT EXISTS sample (id INTEGER PRIMARY KEY AUTOINCREMENT, slug TEXT, body BLOB);
    CREATE INDEX IF NOT EXISTS sample_by_slug ON sample (slug, id);
    CREATE TABLE IF NOT EXISTS ballast (body BLOB);
"""
# A file keeps the pages that it frees, and a persistent journal keeps its greatest length.
RESERVING = (
    f"INSERT INTO ballast VALUES (zeroblob({RESERVED_JOURNAL_BYTES}))",
    f"UPDATE ballast SET body = randomblob({RESERVED_JOURNAL_BYTES})",
    f"INSERT INTO ballast VALUES (zeroblob({RESERVED_BYTES}))",
    "DELETE FROM ballast",
)


class Backlog:
    """Safe from any thread."""

    def __init__(self, folder: Path, max_bytes: int = MAX_BYTES) -> None:
        self.path = folder / FILE_NAME
        self._preamble = f"{PREAMBLE} PRAGMA max_page_count = {max_bytes // PAGE_BYTES};"
        self._trouble = ""

    def keep(self, slug: str, sample: Sample) -> None:
        """On disk when it returns. A full backlog keeps what it has, and logs that it is full."""
        insert = "INSERT INTO sample (slug, body) VALUES (?, ?)"
        rows = [(slug, msgspec.json.encode(sample))]
        # A damaged file has been set aside by the second try.
        if self._change(insert, rows) or self._change(insert, rows):
            self._trouble = ""

    def waiting(self) -> list[str]:
        """The slugs of the batteries that have samples here."""
        return [slug for (slug,) in self._select("SELECT DISTINCT slug FROM sample")]

    def oldest(self, slug: str, count: int) -> dict[int, bytes]:
        """Samples as JSON, by their keys."""
        query = "SELECT id, body FROM sample WHERE slug = ? ORDER BY id LIMIT ?"
        return dict(self._select(query, slug, count))

    def forget(self, keys: Iterable[int]) -> bool:
        return self._change("DELETE FROM sample WHERE id = ?", [(key,) for key in keys])

    def reserve(self) -> None:
        """Set room aside, since the volume that the database fills may be this one too."""
        with self._surviving():
            if not self.path.exists() or self.path.stat().st_size < RESERVED_BYTES:
                for statement in RESERVING:
                    self._change(statement, [()])

    def _select(self, query: str, *parameters: object) -> list[Any]:
        if self.path.exists():
            with self._surviving(), closing(sqlite3.connect(self.path)) as file:
                file.executescript(self._preamble)
                return file.execute(query, parameters).fetchall()
        return []

    def _change(self, statement: str, rows: Iterable[tuple[object, ...]]) -> bool:
        """Run the statement for each row, all or none."""
        with self._surviving(), closing(sqlite3.connect(self.path)) as file:
            file.executescript(self._preamble)
            file.executemany(statement, rows)
            file.commit()
            return True
        return False

    @contextmanager
    def _surviving(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            if str(error) != self._trouble:
                logger.error("Readings may be lost, because %s failed: %s", self.path, error)
            self._trouble = str(error)
            if getattr(error, "sqlite_errorcode", None) in DAMAGED:
                with suppress(OSError):
                    self.path.replace(self.path.with_suffix(".damaged"))
