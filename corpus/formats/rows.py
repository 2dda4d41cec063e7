"""Results as a table with a row for each entity: CSV, workbook and DataFrame."""

import csv
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ..document import Document
from ..errors import BingliError, InputError

if TYPE_CHECKING:
    import pandas as pd

HEADINGS = {
    "id": "编号",
    "column": "栏目",
    "start": "起始位置",
    "end": "结束位置",
    "label": "类别",
    "text": "实体",
    "confidence": "置信度",
    "context": "上下文",
}
"""The table's columns, and their headings in a workbook."""
MARK = "bingli results"
CONTEXT = 15
SHEET_ROWS, SHEET_COLUMNS = 1_048_576, 16_384
CELL_CHARACTERS = 32_767
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_WIDTHS = {"编号": 14, "类别": 12, "实体": 26, "上下文": 76, "标注": 26, "预测": 26}


def context(text: str, start: int, end: int) -> str:
    around = f"{text[max(start - CONTEXT, 0) : start]}【{text[start:end]}】{text[end : end + CONTEXT]}"
    return " ".join(around.split())


def entity_rows(documents: Iterable[Document]) -> Iterator[tuple[Any, ...]]:
    """In the order of `HEADINGS`. A note with no entities keeps one row, empty but for its id."""
    for document in documents:
        for start, end, label, text, confidence in document.entities:
            yield document.id, document.column, start, end, label, text, confidence, context(document.text, start, end)
        if not document.entities:
            yield document.id, document.column, *[None] * (len(HEADINGS) - 2)


def to_frame(documents: Iterable[Document]) -> "pd.DataFrame":
    """A row for each entity, and one with no entity for each note that has none."""
    import pandas as pd

    frame = pd.DataFrame(list(entity_rows(documents)), columns=list(HEADINGS))
    return frame.astype({"start": "Int64", "end": "Int64", "confidence": "Float64"})


def is_result(path: Path) -> bool:
    """Whether bingli wrote this table, which then holds no notes."""
    if path.suffix.lower() == ".xlsx":
        with (
            suppress(zipfile.BadZipFile, KeyError, zlib.error),
            zipfile.ZipFile(path) as archive,
            archive.open("docProps/core.xml") as properties,
        ):
            return MARK.encode() in properties.read(1 << 16)
    with path.open("rb") as stream:
        return stream.read(100).startswith(",".join(HEADINGS).encode("utf-8-sig"))


def write_csv(header: Sequence[str], rows: Iterable[Sequence[Any]], path: Path, delimiter: str = ",") -> None:
    """With a byte-order mark for Excel, and an apostrophe before any text that it would run as a formula."""
    with path.open("w", encoding="utf-8-sig", newline="") as stream:
        csv.writer(stream, delimiter=delimiter).writerows(
            [f"'{cell}" if type(cell) is str and cell.startswith(_FORMULA_STARTS) else cell for cell in row]
            for row in chain([header], rows)
        )


class Page(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Iterable[Sequence[Any]]
    widths: Mapping[str, int] = _WIDTHS
    colours: Mapping[str, str] = {}
    """The background of a cell that holds exactly this text."""
    choices: Mapping[str, Sequence[str]] = {}
    """The drop-down list of the column with this heading."""


def write_workbook(title: str, header: Sequence[str], rows: Iterable[Sequence[Any]], path: Path) -> None:
    write_pages([Page(title, header, rows)], path)


def write_pages(pages: Iterable[Page], path: Path) -> None:
    """Text is stored as text. Rows past Excel's limit go on in further sheets."""
    import xlsxwriter

    # Its scratch files hold patient text, so they stay beside the result and go when it is done.
    with tempfile.TemporaryDirectory(prefix=".", dir=path.parent) as scratch:
        book = xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        book.set_properties({"category": MARK})
        for page in pages:
            if len(page.header) > SHEET_COLUMNS:
                raise InputError(f"The table has {len(page.header):,} columns, too many for Excel. Write .csv instead.")
            rows, part = iter(page.rows), 1
            first = list(islice(rows, 1))
            while first or part == 1:
                sheet = book.add_worksheet(page.title if part == 1 else f"{page.title}{part}")
                _fill(book, sheet, page, chain(first, islice(rows, SHEET_ROWS - 2)))
                first, part = list(islice(rows, 1)), part + 1
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise BingliError(f"Cannot write the workbook: {error.args[0].strerror}.") from None


def _fill(book: Any, sheet: Any, page: Page, rows: Iterable[Sequence[Any]]) -> None:
    bold = book.add_format({"bold": True, "bg_color": "#DDE7F3"})
    styles = {text: book.add_format({"bg_color": colour}) for text, colour in page.colours.items()}
    sheet.freeze_panes(1, 1)
    for column, heading in enumerate(page.header):
        sheet.set_column(column, column, page.widths.get(heading, min(max(2 * len(heading) + 4, 9), 26)))
        sheet.write_string(0, column, heading, bold)
        if heading in page.choices:
            offer = {"validate": "list", "source": list(page.choices[heading]), "show_error": False}
            sheet.data_validation(1, column, SHEET_ROWS - 1, column, offer)
    number = 0
    for number, row in enumerate(rows, 1):
        for column, cell in enumerate(row):
            if type(cell) is not str:
                if cell is not None:
                    sheet.write_number(number, column, cell)
            elif len(cell) <= CELL_CHARACTERS:
                sheet.write_string(number, column, cell, styles.get(cell))
            else:
                raise InputError(f"Row {number + 1} has a cell too long for Excel. Write .csv or .jsonl instead.")
    sheet.autofilter(0, 0, number, len(page.header) - 1)
