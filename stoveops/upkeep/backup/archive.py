"""The backup file: a zip archive whose comment, its last bytes, is the SHA-256 of all before it.

stoveops-backup   empty, and first, so that even a file cut short can be recognised
tables/NAME       batches of rows: four bytes of length, then the columns in MessagePack
home/PATH         files from STOVEOPS_HOME
manifest.json     what the archive holds, and the migrations that its tables are shaped by
"""

import hashlib
import os
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import msgspec
from msgspec import Struct

from stoveops.process.errors import InputError

Columns = Sequence[Sequence[Any]]  # a batch of rows. Like values side by side compress better.

FORMAT = 1
MARK = "stoveops-backup"
MARK_OFFSET = 30  # where zip puts the first member's name
MANIFEST = "manifest.json"
HOME = "home/"
# The rest of STOVEOPS_HOME is the database itself, scratch, or the key, which only signs logins.
HOME_FOLDERS = ("uploads", "reports")
DIGEST_BYTES = 64
LENGTH_BYTES = 4
BLOCK_BYTES = 2**20


class Table(Struct):
    columns: list[str]
    rows: int
    last_id: int | None  # the highest ever given out, so that a deleted row's is not used again


class Heading(Struct):
    """What a manifest of any format has."""

    format: int
    version: str


class Manifest(Heading):
    taken_at: datetime
    migrations: list[tuple[str, str]]
    tables: dict[str, Table]

    @property
    def rows(self) -> int:
        return sum(table.rows for table in self.tables.values())


@contextmanager
def writing(path: Path) -> Iterator[ZipFile]:
    """`path` appears only once it is whole and on disk, and only its owner can read it."""
    handle, partial = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.", suffix=".partial")
    try:
        with os.fdopen(handle, "w+b") as file:
            with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as made:
                made.writestr(ZipInfo(MARK), b"")
                made.comment = bytes(DIGEST_BYTES)
                yield made
            file.write(_digest(file))
            file.flush()
            os.fsync(file.fileno())
        Path(partial).replace(path)
        _sync_folder(path.parent)
    finally:
        Path(partial).unlink(missing_ok=True)


@contextmanager
def reading(path: Path) -> Iterator[tuple[ZipFile, Manifest]]:
    """Checks the whole file before it gives any of it."""
    with path.open("rb") as file:
        if not is_backup(path):
            raise InputError(f"{path} is not a StoveOps backup.")
        if _digest(file) != file.read():
            raise InputError(f"{path} is damaged or cut short: its checksum does not match.")
        with ZipFile(file) as opened:
            yield opened, _manifest(path, opened)


def is_backup(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(MARK_OFFSET + len(MARK))[MARK_OFFSET:] == MARK.encode()


def too_new(path: Path, version: str) -> InputError:
    return InputError(f"{path} was made by a newer StoveOps ({version}). Upgrade, then restore it.")


def write_batches(archive: ZipFile, table: str, batches: Iterable[Columns]) -> int:
    """Gives the number of rows."""
    rows = 0
    with archive.open(f"tables/{table}", "w", force_zip64=True) as member:
        for batch in batches:
            packed = msgspec.msgpack.encode(batch)
            member.write(len(packed).to_bytes(LENGTH_BYTES) + packed)
            rows += len(batch[0])
    return rows


def read_batches(archive: ZipFile, table: str) -> Iterator[Columns]:
    with archive.open(f"tables/{table}") as member:
        while length := int.from_bytes(member.read(LENGTH_BYTES)):
            yield msgspec.msgpack.decode(member.read(length))


def _manifest(path: Path, archive: ZipFile) -> Manifest:
    try:
        text = archive.read(MANIFEST)
        heading = msgspec.json.decode(text, type=Heading)
        if heading.format > FORMAT:
            raise too_new(path, heading.version)
        return msgspec.json.decode(text, type=Manifest)
    except (KeyError, msgspec.DecodeError) as error:
        raise InputError(f"{path} has a damaged manifest: {error}") from None


def _digest(file: IO[bytes]) -> bytes:
    """Leaves the file at the place of its checksum."""
    left = max(0, file.seek(0, os.SEEK_END) - DIGEST_BYTES)
    file.seek(0)
    digest = hashlib.sha256()
    while block := file.read(min(left, BLOCK_BYTES)):
        digest.update(block)
        left -= len(block)
    return digest.hexdigest().encode()


def _sync_folder(folder: Path) -> None:
    handle = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)
