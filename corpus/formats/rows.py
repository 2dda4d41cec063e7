"""Results as a table with a row for each entity: CSV, workbook and DataFrame."""

import csv
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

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
CONTEXT = 15
SHEET_ROWS = 1_048_576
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


def write_csv(header: Sequence[str], rows: Iterable[Sequence[Any]], path: Path, delimiter: str = ",") -> None:
    """With a byte-order mark for Excel, and an apostrophe before any text that it would run as a formula."""
    with path.open("w", encoding="utf-8-sig", newline="") as stream:
        csv.writer(stream, delimiter=delimiter).writerows(
            [f"'{cell}" if type(cell) is str and cell.startswith(_FORMULA_STARTS) else cell for cell in row]
            for row in chain([header], rows)
        )


def write_workbook(title: str, header: Sequence[str], rows: Iterable[Sequence[Any]], path: Path) -> None:
    """Text is stored as text. Rows past Excel's limit go on in further sheets."""
    import xlsxwriter

    # Its scratch files hold patient text, so they stay beside the result and go when it is done.
    with tempfile.TemporaryDirectory(prefix=".", dir=path.parent) as scratch:
        book = xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        bold = book.add_format({"bold": True, "bg_color": "#DDE7F3"})

        def add_sheet() -> Any:
            sheet = book.add_worksheet(f"{title}{len(book.worksheets()) + 1}" if book.worksheets() else title)
            sheet.freeze_panes(1, 0)
            sheet.autofilter(0, 0, SHEET_ROWS - 1, len(header) - 1)
            for column, heading in enumerate(header):
                sheet.set_column(column, column, _WIDTHS.get(heading, 11))
                sheet.write_string(0, column, heading, bold)
            return sheet

        sheet, number = add_sheet(), 0
        for row in rows:
            number += 1
            if number == SHEET_ROWS:
                sheet, number = add_sheet(), 1
            for column, cell in enumerate(row):
                if type(cell) is not str:
                    if cell is not None:
                        sheet.write_number(number, column, cell)
                elif len(cell) <= CELL_CHARACTERS:
                    sheet.write_string(number, column, cell)
                else:
                    raise InputError(f"Row {number + 1} has a cell too long for Excel. Write .csv or .jsonl instead.")
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise BingliError(f"Cannot write the workbook: {error.args[0].strerror}.") from None
