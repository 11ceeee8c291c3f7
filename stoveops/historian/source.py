"""From a file, packed or not, to blocks of text or to worksheets."""

import gzip
import io
import re
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, cast

import charset_normalizer
import fastexcel
import polars as pl
from xlsxwriter.utility import xl_cell_to_rowcol

from stoveops.historian import limits
from stoveops.process.advice import say
from stoveops.process.errors import InputError

GZIP_MAGIC = b"\x1f\x8b"
ZIP_MAGIC = b"PK\x03\x04"
XLS_MAGIC = b"\xd0\xcf\x11\xe0"

# A page of digits says too little to choose among every code page.
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "gb18030", "cp1252"]
HEAD_BYTES = 2**20
BLOCK_CHARACTERS = 2**22
# A short file of one repeated row may pack better than any real log.
PACKING_CHECKED_FROM_BYTES = 2**24


class Source:
    """An open file, read through gzip if it is packed."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._size = file.seek(0, io.SEEK_END)
        if self._size > limits.MAX_FILE_BYTES:
            raise InputError(
                say("The file is larger than {most}. Split it.", most=_gib(limits.MAX_FILE_BYTES))
            )
        file.seek(0)
        packed = file.read(len(GZIP_MAGIC)) == GZIP_MAGIC
        file.seek(0)
        self._stream = cast(IO[bytes], gzip.GzipFile(fileobj=file, mode="rb")) if packed else file
        with _damage_explained():
            self._head = self._stream.read(HEAD_BYTES)
            self._stream.seek(0)
        if not self._head:
            raise InputError(say("The file is empty."))
        if self._head.startswith(XLS_MAGIC):
            raise InputError(
                say("This is an old .xls or a locked workbook. Save it as .xlsx or CSV.")
            )

    @property
    def is_workbook(self) -> bool:
        return self._head.startswith(ZIP_MAGIC)

    @property
    def share_read(self) -> float:
        return self._file.tell() / self._size

    def text_blocks(self, encoding: str | None) -> Iterator[str]:
        """The text in blocks of whole lines, with every kind of line end turned into one."""
        codec = decode(self._whole_head_lines(), encoding).encoding
        text = io.TextIOWrapper(self._stream, codec, errors="replace")
        try:
            with _damage_explained():
                while block := text.read(BLOCK_CHARACTERS):
                    block += text.readline(limits.MAX_LINE_CHARACTERS + 1)
                    self._check_unpacked(limits.MAX_UNPACKED_BYTES)
                    _check_line_lengths(block)
                    yield block.replace("\0", "").replace("\ufeff", "")
        finally:
            if not text.closed:
                text.detach()  # the caller owns the file

    def sheets(self) -> Iterator[tuple[str, pl.DataFrame]]:
        """The name and the cells, as text, of each visible worksheet."""
        with tempfile.NamedTemporaryFile(suffix=".xlsx") as copy, _damage_explained():
            while piece := self._stream.read(HEAD_BYTES):
                self._check_unpacked(limits.MAX_WORKBOOK_UNPACKED_BYTES)
                copy.write(piece)
            copy.flush()
            _check_workbook(copy)
            workbook = fastexcel.read_excel(copy.name)
            for name in workbook.sheet_names:
                sheet = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
                if sheet.visible == "visible":
                    yield name, sheet.to_polars()

    def _whole_head_lines(self) -> bytes:
        if len(self._head) < HEAD_BYTES:
            return self._head
        end = max(self._head.rfind(b"\n"), self._head.rfind(b"\r"))
        return self._head[: end + end % 2]  # an even length never splits a UTF-16 character

    def _check_unpacked(self, most: int) -> None:
        unpacked = self._stream.tell()
        if unpacked > most:
            raise InputError(
                say("The file unpacks to more than {most}. Split it.", most=_gib(most))
            )
        if unpacked > max(PACKING_CHECKED_FROM_BYTES, limits.MAX_PACKING_RATIO * self._file.tell()):
            raise InputError(
                say(
                    "The file unpacks to over {most} times its size, which no plant log does. If "
                    "it is one, unpack it first.",
                    most=limits.MAX_PACKING_RATIO,
                )
            )


def decode(data: bytes, encoding: str | None = None) -> charset_normalizer.CharsetMatch:
    # Bytes that are valid UTF-8 are UTF-8, however odd a few accented names look to the detector.
    matches = charset_normalizer.from_bytes(
        data, cp_isolation=[encoding] if encoding else ENCODINGS, threshold=1
    )
    match = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    if match is None:
        raise InputError(
            say(
                "The file is not text in {what}, nor an .xlsx workbook. Save it as UTF-8, or "
                "name its encoding with --encoding.",
                what=encoding or say("a usual encoding"),
            )
        )
    return match


@contextmanager
def _damage_explained() -> Iterator[None]:
    try:
        yield
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise InputError(
            say("The packed file is damaged or cut short: {why}", why=str(error))
        ) from None
    except (zipfile.BadZipFile, fastexcel.FastExcelError) as error:
        reason = str(error).partition("\n")[0]
        raise InputError(say("The workbook is damaged or cut short: {why}", why=reason)) from None


def _check_line_lengths(block: str) -> None:
    start = 0
    while start + limits.MAX_LINE_CHARACTERS < len(block):
        start = block.rfind("\n", start, start + limits.MAX_LINE_CHARACTERS + 1) + 1
        if not start:
            raise InputError(
                say("A line is longer than {most:,} characters.", most=limits.MAX_LINE_CHARACTERS)
            )


def _check_workbook(file: IO[bytes]) -> None:
    with zipfile.ZipFile(file) as archive:
        parts = archive.infolist()
        if not any(part.filename.startswith("xl/") for part in parts):
            raise InputError(say("This is a zip archive, not an .xlsx workbook. Unpack it first."))
        if sum(part.file_size for part in parts) > limits.MAX_WORKBOOK_UNPACKED_BYTES:
            most = _gib(limits.MAX_WORKBOOK_UNPACKED_BYTES)
            raise InputError(
                say("The workbook unpacks to more than {most}. Save it as CSV.", most=most)
            )
        for part in parts:
            if part.filename.startswith("xl/worksheets/"):
                with archive.open(part) as sheet:
                    _check_sheet_size(sheet.read(4096))


def _check_sheet_size(opening: bytes) -> None:
    # One stray cell far from the table makes the sheet that large in memory.
    if found := re.search(rb'dimension ref="\w+:([A-Z]{1,3}\d{1,9})"', opening):
        corner = found[1].decode()
        row, column = xl_cell_to_rowcol(corner)
        if (row + 1) * (column + 1) > limits.MAX_SHEET_CELLS:
            raise InputError(
                say(
                    "A sheet reaches cell {corner}, which makes more than {most:,} cells. Save it "
                    "as CSV.",
                    corner=corner,
                    most=limits.MAX_SHEET_CELLS,
                )
            )


def _gib(size: int) -> str:
    return f"{size / 2**30:g} GiB"
