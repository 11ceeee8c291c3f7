"""Writing frames as CSV, xlsx or Parquet, a piece at a time."""

import io
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

import polars as pl

SHEET_ROWS = 1_048_575  # all that a worksheet holds under its header
CELL_CHARACTERS = 32_767
PIECE_BYTES = 2**20

_OFFICE = "http://schemas.openxmlformats.org"
_SPREADSHEET = f"{_OFFICE}/spreadsheetml/2006/main"
_RELATION = f"{_OFFICE}/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
_SHEET_OPENING = (
    f'<worksheet xmlns="{_SPREADSHEET}"><sheetViews><sheetView workbookViewId="0">'
    '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView>'
    '</sheetViews><cols><col min="1" max="1" width="27" customWidth="1"/>'
    '<col min="2" max="30" width="15" customWidth="1"/></cols><sheetData>'
)


def write_csv(frames: Iterable[pl.DataFrame]) -> Iterator[bytes]:
    """`frames` holds at least one frame, which may be empty, as for the other writers."""
    for index, frame in enumerate(frames):
        # A spreadsheet would run text that starts like a formula. The apostrophe stops it.
        safe = frame.with_columns(
            pl.col(pl.String).str.replace(r"^(\s*[=+\-@＝＋－＠]|[\t\r])", "'${1}"),
            pl.col(pl.Float64).cast(pl.String).str.strip_suffix(".0"),
        )
        yield safe.write_csv(include_header=index == 0).encode()


def write_parquet(frames: Iterable[pl.DataFrame]) -> Iterator[bytes]:
    # Polars writes Parquet in bounded memory only from files.
    with tempfile.TemporaryDirectory() as folder:
        parts = []
        for index, frame in enumerate(frames):
            parts.append(Path(folder, f"{index}.parquet"))
            frame.write_parquet(parts[-1], compression="lz4")
        whole = Path(folder, "whole.parquet")
        pl.scan_parquet(parts).sink_parquet(whole)
        with whole.open("rb") as file:
            while piece := file.read(PIECE_BYTES):
                yield piece


def write_xlsx(frames: Iterable[pl.DataFrame]) -> Iterator[bytes]:
    """Text goes into text cells, which never run. Rows past a sheet's end start another.

    The workbook libraries give no bytes until the last row, and spend Python time on each cell.
    """
    outbox = _Outbox()
    sheets = 0
    with zipfile.ZipFile(outbox, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book:
        for sheets, parts in groupby(_by_sheet(frames), key=lambda part: part[0]):
            with book.open(f"xl/worksheets/sheet{sheets}.xml", "w") as sheet:
                for index, (_, frame) in enumerate(parts):
                    if index == 0:
                        header = pl.DataFrame({name: [name] for name in frame.columns})
                        sheet.write(_SHEET_OPENING.encode() + _rows_xml(header))
                    sheet.write(_rows_xml(frame))
                    yield outbox.take()
                sheet.write(b"</sheetData></worksheet>")
        for name, text in _workbook_parts(range(1, sheets + 1)).items():
            book.writestr(name, text)
    yield outbox.take()


class _Outbox(io.RawIOBase):
    """A stream that cannot seek, which makes `zipfile` write strictly in order."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self._pieces.append(bytes(data))
        return len(data)

    def take(self) -> bytes:
        pieces, self._pieces = self._pieces, []
        return b"".join(pieces)


def _by_sheet(frames: Iterable[pl.DataFrame]) -> Iterator[tuple[int, pl.DataFrame]]:
    sheet, room = 1, SHEET_ROWS
    for frame in frames:
        while len(frame) > room:
            yield sheet, frame.head(room)
            sheet, room, frame = sheet + 1, SHEET_ROWS, frame.slice(room)
        yield sheet, frame
        room -= len(frame)


def _rows_xml(frame: pl.DataFrame) -> bytes:
    cells = [_cell_xml(name, kind).fill_null("<c/>") for name, kind in frame.schema.items()]
    rows = frame.select(pl.concat_str(pl.lit("<row>"), *cells, pl.lit("</row>")).str.join(""))
    return rows.item().encode()


def _cell_xml(name: str, kind: pl.DataType) -> pl.Expr:
    if kind.is_numeric():
        return pl.format("<c><v>{}</v></c>", pl.col(name))
    text = pl.col(name).cast(pl.String).str.slice(0, CELL_CHARACTERS)
    legal = text.str.replace_all(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", "")
    escaped = legal.str.replace_many(["&", "<", ">"], ["&amp;", "&lt;", "&gt;"])
    return pl.format('<c t="inlineStr"><is><t xml:space="preserve">{}</t></is></c>', escaped)


def _workbook_parts(sheets: range) -> dict[str, str]:
    def each(template: str) -> str:
        return "".join(template.format(n=number) for number in sheets)

    relations = f'<Relationships xmlns="{_OFFICE}/package/2006/relationships">{{}}</Relationships>'
    return {
        "[Content_Types].xml": (
            f'<Types xmlns="{_OFFICE}/package/2006/content-types"><Default Extension="rels" '
            'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
            f'<Override PartName="/xl/workbook.xml" ContentType="{_TYPE}.sheet.main+xml"/>'
            + each(
                '<Override PartName="/xl/worksheets/sheet{n}.xml" '
                f'ContentType="{_TYPE}.worksheet+xml"/>'
            )
            + "</Types>"
        ),
        "_rels/.rels": relations.format(
            f'<Relationship Id="book" Type="{_RELATION}/officeDocument" Target="xl/workbook.xml"/>'
        ),
        "xl/workbook.xml": (
            f'<workbook xmlns="{_SPREADSHEET}" xmlns:r="{_RELATION}"><sheets>'
            + each('<sheet name="Sheet{n}" sheetId="{n}" r:id="rId{n}"/>')
            + "</sheets></workbook>"
        ),
        "xl/_rels/workbook.xml.rels": relations.format(
            each(
                f'<Relationship Id="rId{{n}}" Type="{_RELATION}/worksheet" '
                'Target="worksheets/sheet{n}.xml"/>'
            )
        ),
    }
