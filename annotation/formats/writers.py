"""Tables out, as CSV, XLSX, JSON Lines or Parquet. Our readers get every text back unchanged."""

import io
import math
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import IO, Any, TypeVar

import orjson

from annotation.errors import BadInput, TooLarge
from annotation.formats.delimited import defuse
from annotation.formats.unpacker import SHEET_ROWS
from annotation.formats.words import number_text, parse_number, quote
from annotation.i18n import gettext as _

CONTENT_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "jsonl": "application/x-ndjson",
    "parquet": "application/vnd.apache.parquet",
}
Cell = str | int | float | None
Item = TypeVar("Item")

_CELL_LENGTH, _SHEET_COLUMNS = 32_767, 16_384
_NEEDS_CARE = re.compile(r"""^['=+\-@]|[,;"\r\n\t]""")
_NEEDS_QUOTES = re.compile(r'[,;"\r\n\t]')
_TEXT_COLUMNS = ("scene", "rater", "feature", "text")


def write_table(
    header: Sequence[str], rows: Iterable[Sequence[str]], file_format: str, *, bom: bool = False
) -> Iterator[bytes]:
    """An empty cell is a missing value. Excel needs `bom` to open a CSV file as UTF-8.

    XLSX is built before this returns, so that a refusal comes before the first byte of an answer.
    """
    if file_format == "csv":
        return _csv(header, rows, bom)
    if file_format == "jsonl":
        return _jsonl(header, rows)
    if file_format == "parquet":
        return _parquet(header, rows)
    if file_format == "xlsx":
        is_text = [name in _TEXT_COLUMNS for name in header]
        typed = (
            [cell if text else _typed(cell) for cell, text in zip(row, is_text, strict=True)] for row in rows
        )
        return _chunks(_workbook({"Data": chain([header], typed)}))
    names = {"format": quote(file_format), "formats": ", ".join(CONTENT_TYPES)}
    raise BadInput(_("%(format)s is not an export format. Choose one of: %(formats)s.") % names)


def write_workbook(sheets: Mapping[str, Iterable[Sequence[Cell]]]) -> bytes:
    """An XLSX file from each sheet's name and rows, header first. Text and numbers keep their types."""
    return b"".join(_chunks(_workbook(sheets)))


def batches(rows: Iterable[Item], size: int = 5_000) -> Iterator[list[Item]]:
    remaining = iter(rows)
    while batch := list(islice(remaining, size)):
        yield batch


def _csv(header: Sequence[str], rows: Iterable[Sequence[str]], bom: bool) -> Iterator[bytes]:
    encoding = "utf-8-sig" if bom else "utf-8"
    for batch in chain([[header]], batches(rows)):
        # Labels repeat, so each distinct cell of a batch is looked at once.
        cells = set(chain.from_iterable(batch))
        changed = {
            cell: new for cell in filter(_NEEDS_CARE.search, cells) if (new := _csv_cell(cell)) != cell
        }
        lines = (map(changed.get, row, row) for row in batch) if changed else batch
        yield ("\r\n".join(map(",".join, lines)) + "\r\n").encode(encoding)
        encoding = "utf-8"


def _csv_cell(cell: str) -> str:
    cell = defuse(cell)
    return '"' + cell.replace('"', '""') + '"' if _NEEDS_QUOTES.search(cell) else cell


def _jsonl(header: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[bytes]:
    for batch in batches(rows):
        cells = (row if all(row) else [cell or None for cell in row] for row in batch)
        records = (dict(zip(header, row, strict=True)) for row in cells)
        yield b"\n".join(map(orjson.dumps, records)) + b"\n"


def _parquet(header: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[bytes]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    schema = pa.schema([(name, pa.string()) for name in header])
    sink = io.BytesIO()
    with pq.ParquetWriter(sink, schema) as writer:
        for batch in batches(rows, 50_000):
            columns = [[row[index] or None for row in batch] for index in range(len(header))]
            writer.write_table(pa.table(columns, schema=schema))
            # Arrow counts the bytes it has written, so the sink can be emptied between row groups.
            yield sink.getvalue()
            sink.seek(0)
            sink.truncate()
    yield sink.getvalue()


def _typed(cell: str) -> Cell:
    """A number only if Excel, which keeps 15 digits, gives the same text back: `-3`, but not `007`."""
    number = parse_number(cell) if len(cell) <= 15 else None
    return number if number is not None and number_text(number) == cell else cell


def _workbook(sheets: Mapping[str, Iterable[Sequence[Cell]]]) -> IO[bytes]:
    import xlsxwriter

    file = tempfile.TemporaryFile()  # noqa: SIM115 (`_chunks` closes it)
    # The rows wait on disk, in a folder that goes even if a cell is refused.
    with (
        tempfile.TemporaryDirectory() as folder,
        xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": folder, "use_zip64": True}) as book,
    ):
        bold = book.add_format({"bold": True})
        for name, rows in sheets.items():
            remaining = iter(rows)
            header = next(remaining, ())
            if len(header) > _SHEET_COLUMNS:
                raise TooLarge(_("The table has more columns than Excel can hold. Export it as CSV."))
            sheet, line = _add_sheet(book, name, header, bold), 1
            for row in remaining:
                if line == SHEET_ROWS:
                    sheet, line = _add_sheet(book, name, header, bold), 1
                _write_row(sheet, line, row)
                line += 1
    file.seek(0)
    return file


def _add_sheet(book: Any, name: str, header: Sequence[Cell], bold: Any) -> Any:
    base = re.sub(r"[\[\]:*?/\\\x00-\x1f]", " ", name)[:25].strip("' ") or "Sheet"
    taken = {sheet.name.lower() for sheet in book.worksheets()} | {"history"}
    title, part = base, 1
    while title.lower() in taken:
        part += 1
        title = f"{base} ({part})"
    sheet = book.add_worksheet(title)
    sheet.freeze_panes(1, 0)
    sheet.set_column(0, max(len(header) - 1, 0), 18)
    sheet.set_row(0, None, bold)
    _write_row(sheet, 0, header)
    return sheet


def _write_row(sheet: Any, line: int, row: Sequence[Cell]) -> None:
    for column, cell in enumerate(row):
        if not isinstance(cell, str):
            if cell is not None and math.isfinite(cell):
                sheet.write_number(line, column, cell)
        elif len(cell) > _CELL_LENGTH:
            sentence = _("Row %(row)s has a text longer than an Excel cell can hold. Export it as CSV.")
            raise TooLarge(sentence % {"row": line + 1})
        elif cell:
            sheet.write_string(line, column, cell)


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        yield from iter(lambda: file.read(256 * 1024), b"")
