"""Rows of text cells from delimited text and from workbooks."""

import csv
import datetime
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..files import file_lines, open_zip

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
HEAD_ROWS = 200
"""How many rows are looked at to tell a table's layout."""
_DELIMITERS = "\t,;|"
_NO_DELIMITER = "\x1f"

Row = tuple[int, list[str]]
"""The number that a spreadsheet shows beside the row, and its cells."""


@dataclass(frozen=True)
class Sheet:
    place: str
    """The file, and the sheet if there are several, for messages."""
    rows: Iterator[Row]
    """Blank rows are left out."""
    name: str = ""
    """Empty unless the workbook has several sheets."""
    shown_digits: Callable[[int, int], int] = lambda row, column: 0
    """How many digits a cell's number format pads it to."""
    is_delimited: bool = False
    padded: Callable[[int, int], str] = lambda row, column: ""
    """A number with the zeros that its format adds, as in 01.2400. Empty for any other cell."""


def cell_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ")
    return "" if value is None else str(value)


def _filled(rows: Iterable[Row]) -> Iterator[Row]:
    return (row for row in rows if any(map(str.strip, row[1])))


def _delimiter(head: list[str], is_heading: Callable[[str], bool]) -> str:
    """The one that sets a known heading apart, or else splits the rows evenly. `csv.Sniffer` trips on title rows."""
    splits = {}
    for mark in _DELIMITERS:
        reader = csv.reader(head, delimiter=mark, skipinitialspace=True)
        splits[mark] = [row for row in reader if any(map(str.strip, row))]
        if any(len(row) > 1 and any(map(is_heading, row)) for row in splits[mark][:20]):
            return mark
    if not splits[","] or any(len(row) == 1 and is_heading(row[0]) for row in splits[","][:1]):
        return _NO_DELIMITER
    for mark, rows in splits.items():
        width, count = Counter(map(len, reversed(rows))).most_common(1)[0]
        if width > 1 and count >= max(0.6 * len(rows), len(rows) - 10):
            return mark
    return _NO_DELIMITER


def delimited(lines: Iterator[str], place: str, is_heading: Callable[[str], bool]) -> Sheet:
    csv.field_size_limit(2**31 - 1)
    head = list(islice(lines, HEAD_ROWS))
    mark = _delimiter(head, is_heading)
    spaced = all(line.count(mark) == line.count(f"{mark} ") for line in head[:2])

    def rows() -> Iterator[Row]:
        number = 0
        try:
            reader = csv.reader(chain(head, lines), delimiter=mark, skipinitialspace=spaced, strict=True)
            for number, cells in enumerate(reader, 1):
                yield number, cells
        except csv.Error:
            raise InputError(
                f"{place}, row {number + 1}: a quotation mark is not closed where the cell ends. "
                "Mend that row, or export the table as xlsx."
            ) from None

    return Sheet(place, _filled(rows()), is_delimited=True)


def of_file(path: Path, is_heading: Callable[[str], bool]) -> Iterator[Sheet]:
    """Those of a workbook, or delimited text as one sheet."""
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        return workbook(path)
    return iter([delimited(file_lines(path), str(path), is_heading)])


def workbook(path: Path) -> Iterator[Sheet]:
    """The sheets that have cells."""
    from python_calamine import CalamineError, CalamineWorkbook

    if zipped := zipfile.is_zipfile(path):
        open_zip(path).close()
    merges = path.suffix.lower() != ".ods"
    try:
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
            every = [book.get_sheet_by_name(name, load_merged_cells=merges) for name in book.sheet_names]
    except CalamineError:
        raise InputError(
            f"{path}: this is not a workbook, or it is damaged or has a password. Save it again from Excel as xlsx."
        ) from None
    sheets = [sheet for sheet in every if sheet.start is not None]
    for sheet in sheets:
        name = sheet.name if len(sheets) > 1 else ""
        grid = sheet.to_python(skip_empty_area=False)
        for (top, column), (bottom, _) in sheet.merged_cell_ranges if merges else ():
            for row in grid[top + 1 : bottom + 1]:  # A cell merged down, such as an id, belongs to each of its rows.
                row[column : column + 1] = grid[top][column : column + 1]
        cells = ([cell_text(value) for value in row] for row in grid)
        found = Sheet(f"{path}, sheet {name}" if name else str(path), _filled(enumerate(cells, 1)), name)
        if zipped and merges:
            found = replace(found, shown_digits=_digits_in(path, sheet.name), padded=_padded_in(path, sheet.name, grid))
        yield found


def _padded_in(path: Path, sheet: str, grid: list[list[Any]]) -> Callable[[int, int], str]:
    """Formats differ from cell to cell, so a column's are all read, once, when a number in it is first asked for."""

    @cache
    def formats(column: int) -> list[str]:
        import openpyxl

        with path.open("rb") as stream, warnings.catch_warnings(action="ignore"):
            rows = openpyxl.load_workbook(stream, read_only=True)[sheet].iter_rows(1, len(grid), column + 1, column + 1)
            return [cell.number_format or "" for (cell,) in rows]

    def padded(row: int, column: int) -> str:
        value = grid[row - 1][column]
        if type(value) not in (int, float) or row > len(formats(column)):
            return ""
        if not (zeros := re.match(r"(0+)(?:\.(0+))?(?:_.|\\? )*(?:;|$)", formats(column)[row - 1])):
            return ""
        whole, _, fraction = cell_text(value).partition(".")
        return f"{whole.zfill(len(zeros[1]))}.{fraction.ljust(len(zeros[2] or ''), '0')}".removesuffix(".")

    return padded


def _digits_in(path: Path, sheet: str) -> Callable[[int, int], int]:
    """calamine is fast but gives no number formats, so the rare question about one goes to openpyxl."""

    def digits(row: int, column: int) -> int:
        import openpyxl

        with path.open("rb") as stream, warnings.catch_warnings(action="ignore"):
            pattern = openpyxl.load_workbook(stream, read_only=True)[sheet].cell(row, column + 1).number_format
        return len(pattern) if re.fullmatch("0+", pattern or "") else 0

    return digits
