"""Read a lexicon from a table or from a plain list."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from ..corpus.errors import InputError, warn
from ..corpus.files import file_lines
from ..corpus.folding import as_keys
from ..corpus.formats import sheets
from ..corpus.formats.tables import heading_key
from ..corpus.reading import Paths, as_paths
from .terms import Action, Lexicon, Term, fault_in, is_term

_HEADINGS = {
    "term": "term terms word 术语 词条 词语 词 名称",
    "label": "label type 类别 类型 标签",
    "preferred": "preferred 标准名 标准名称 规范名",
    "code": "code 编码 代码",
    "action": "action 动作 操作",
    "source": "source 来源",
}
_FIELDS = {heading: field for field, headings in _HEADINGS.items() for heading in headings.split()}
_ACTIONS = {"提示": Action.HINT.value, "强制": Action.FORCE.value, "屏蔽": Action.BLOCK.value}
_FREQUENCY = re.compile(r"\d+")


def _is_term_heading(cell: str) -> bool:
    return _FIELDS.get(heading_key(cell)) == "term"


def _sheets(path: Path) -> Iterator[sheets.Sheet]:
    if not path.is_file():
        raise InputError(f"{path}: there is no such lexicon file. Check the path.")
    if path.suffix.lower() in sheets.WORKBOOK_SUFFIXES:
        yield from sheets.workbook(path)
        return
    lines = file_lines(path)
    head = list(islice(lines, 20))
    if path.suffix.lower() == ".csv" or any(map(_is_term_heading, re.split("[\t,;|\n]", "".join(head)[:2000]))):
        yield sheets.delimited(chain(head, lines), str(path), _is_term_heading)
    else:
        rows = ((number, line.split("\t")) for number, line in enumerate(chain(head, lines), 1) if line.strip())
        yield sheets.Sheet(str(path), rows)


def _terms(sheet: sheets.Sheet) -> Iterator[Term]:
    """With no header, the first column is the term and the second its label, unless that is a frequency."""
    rows = (row for row in sheet.rows if not row[1][0].startswith("#"))
    head = list(islice(rows, 20))
    header = next((index for index, (_, cells) in enumerate(head) if any(map(_is_term_heading, cells))), None)
    if header is None:
        if any(any(map(str.strip, cells[2:])) or not cells[0].strip() for _, cells in head):
            raise InputError(
                f"{sheet.place}: cannot tell which column holds the terms. "
                f"Add a header row that names the columns: {', '.join(Term._fields)}."
            )
        fields: list[str | None] = ["term", "label"]
    else:
        fields, head = [_FIELDS.get(heading_key(cell)) for cell in head[header][1]], head[header + 1 :]
    places = [fields.index(name) if name in fields else len(fields) for name in Term._fields]
    for number, cells in chain(head, rows):
        if len(cells) > len(fields) and any(map(str.strip, cells[len(fields) :])):
            raise InputError(f"{sheet.place}, row {number}: it has more cells than the header. Check its separators.")
        cells += [""] * (len(fields) + 1 - len(cells))
        term, label, preferred, code, action, source = [cells[place].strip() for place in places]
        if header is None and _FREQUENCY.fullmatch(label):
            label = ""
        row = Term(term, label, preferred, code, _ACTIONS.get(action, action.lower()), source)
        if fault := fault_in(row):
            raise InputError(f"{sheet.place}, row {number}: {fault}.")
        yield row


def read_lexicon(paths: Paths) -> Lexicon:
    """Read and merge term lists. `docs/lexicons.md` describes them."""
    rows: list[Term] = []
    for path in as_paths(paths):
        found = [row for sheet in _sheets(path) for row in _terms(sheet)]
        usable = sum(map(is_term, as_keys(row.term for row in found)))
        if not usable:
            raise InputError(f"{path}: it holds no terms. Give one term a row.")
        if usable < len(found):
            warn(f"{path}: rows left out because the term is empty or a bare number: {len(found) - usable}.")
        rows += found
    return Lexicon(rows)
