"""Recognise whatever a lexicon may be built from, and read what each source claims."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from itertools import chain, islice
from pathlib import Path

from ..corpus.errors import InputError, warn
from ..corpus.files import file_lines
from ..corpus.formats import columns, sheets, standoff
from ..corpus.reading import files_in, read
from . import labels, review
from .crawls import is_crawl, read_crawl
from .reading import sheets_of, terms_in
from .terms import MAX_TERMS, Term

REVIEWED, ANNOTATED, REJECTED = "review:", "corpus:", "#rejected:"
"""How a built lexicon marks a source or, in a comment, a term. So it keeps its ranks when it is built on."""
MAX_ROWS = 3 * MAX_TERMS
_JSON = (".json", ".jsonl", ".ndjson")
_TAG_COLUMNS = (".bio", ".bmes", ".bioes", ".conll")
_IN_FOLDERS = (".txt", ".dict", ".scel", ".csv", ".tsv", *_JSON, *_TAG_COLUMNS, *sheets.WORKBOOK_SUFFIXES)
_URL = re.compile("(https?|file):")


class Rank(IntEnum):
    """Whose word counts, the highest first."""

    REVIEW = 0
    EARLIER_REVIEW = 1
    RULE = 2
    CORPUS = 3
    LIST = 4
    CRAWL = 5


@dataclass
class Source:
    path: Path
    kind: str
    claims: list[tuple[Rank, Term]] = field(default_factory=list)
    rejected: list[tuple[Rank, Term]] = field(default_factory=list)
    undecided: int = 0
    label: str = ""
    """What its unlabelled terms were given."""


def rank_of(row: Term) -> Rank:
    if row.source.startswith(REVIEWED):
        return Rank.EARLIER_REVIEW
    if row.action in ("force", "block"):
        return Rank.RULE
    return Rank.CORPUS if row.source.startswith(ANNOTATED) else Rank.CRAWL if _URL.match(row.source) else Rank.LIST


def _name(path: Path) -> str:
    """Without its folder, so that the result does not depend on where the inputs lie."""
    return path.resolve().name.encode(errors="backslashreplace").decode()


def _corpus(path: Path, files: Sequence[Path]) -> Source:
    entities = [entity for note in read(files) for entity in note.entities]
    if not entities:
        raise InputError(f"{path}: these notes have no entities. To find terms in them, use bingli lexicon mine.")
    rows = (Term(entity.text, entity.label, source=ANNOTATED + _name(path)) for entity in entities)
    return Source(path, "annotated corpus", [(Rank.CORPUS, row) for row in rows])


def _crawl(path: Path) -> Source:
    rows = (row._replace(source=f"{page.url} {page.date}") for page in read_crawl(path) for row in page.terms)
    return Source(path, "crawl", [(Rank.CRAWL, row) for row in rows])


def _noting_rejections(rows: Iterator[sheets.Row], source: Source) -> Iterator[sheets.Row]:
    for number, cells in rows:
        if cells[0].startswith(REJECTED):
            term = Term(cells[0].removeprefix(REJECTED), source=cells[-1].strip() if len(cells) > 1 else "")
            source.rejected.append((Rank.EARLIER_REVIEW, term))
        yield number, cells


def read_table(path: Path, label: str | None = None) -> Source:
    """A list, a table or a review sheet. With no `label`, the file's name may imply one."""
    source, name = Source(path, "list"), _name(path)
    implied = labels.of_file_name(path.stem) if label is None else label
    icd = label is None and re.search("icd[-_ ]?10", name, re.IGNORECASE)
    for sheet in sheets_of(path):
        head = list(islice(sheet.rows, 20))
        sheet = replace(sheet, rows=_noting_rejections(chain(head, sheet.rows), source))
        if review.header_in(head) is not None:
            source.kind = "review sheet"
            for row in review.read_review(sheet):
                side = source.rejected if row.decision == review.Decision.REJECT else source.claims
                if row.decision:
                    side.append((Rank.REVIEW, row.term._replace(source=REVIEWED + name)))
                source.undecided += row.decision is None
            continue
        for term in islice(terms_in(sheet), MAX_ROWS + 1):
            given = term.label
            if not given and not term.source:  # A row with a source comes from a built lexicon, and is settled.
                given = labels.of_icd10(term.code) if icd else implied
                source.label = "by ICD-10 chapter" if icd else implied
            term = Term(term.term, given, term.preferred, term.code, term.action, term.source or name)
            source.claims.append((rank_of(term), term))
    if not (source.claims or source.rejected or source.undecided):
        raise InputError(f"{path}: it holds no terms. Give one term a row.")
    return source


def _is_standoff(path: Path) -> bool:
    return bool(standoff.text_beside(path) or standoff.annotations_beside(path))


def _file(path: Path, label: str | None) -> Source:
    suffix = path.suffix.lower()
    if suffix in _JSON:
        return _crawl(path) if is_crawl(path) else _corpus(path, [path])
    if suffix in _TAG_COLUMNS or _is_standoff(path):
        return _corpus(path, [path])
    if suffix in (".txt", ".tsv") and columns.looks_like(list(islice(file_lines(path), 50))):
        return _corpus(path, [path])
    return read_table(path, label)


def _folder(folder: Path, label_of: Mapping[Path, str]) -> Iterator[Source]:
    files = [path for path in files_in(folder) if path.suffix != ".conf"]
    if texts := [path for path in files if standoff.annotations_beside(path)]:
        yield _corpus(folder, texts)
    rest = [path for path in files if not _is_standoff(path)]
    usable = [path for path in rest if path.suffix.lower() in _IN_FOLDERS]
    if not usable and not texts:
        raise InputError(f"{folder}: it holds no lists, tables, crawls or annotated notes. Check the path.")
    if skipped := Counter(path.suffix.lower() or "no extension" for path in set(rest) - set(usable)):
        warn(f"{folder}: files of a kind that bingli does not read: {skipped.total()} ({', '.join(sorted(skipped))}).")
    yield from (_file(path, label_of.get(path.resolve(), label_of.get(folder.resolve()))) for path in usable)


def read_sources(paths: Sequence[Path], labels_of_files: Mapping[Path, str]) -> list[Source]:
    """A file that is named twice is read once, so that it has one vote."""
    label_of = {path.resolve(): label for path, label in labels_of_files.items()}
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: there is no such file or folder. Check the path.")
    found: dict[Path, Source] = {}
    rows = 0
    for path in paths:
        for source in _folder(path, label_of) if path.is_dir() else [_file(path, label_of.get(path.resolve()))]:
            found[source.path.resolve()] = source
            if (rows := rows + len(source.claims)) > MAX_ROWS:
                raise InputError(f"The inputs hold more than {MAX_ROWS:,} rows. Build from fewer.")
    for path in labels_of_files:
        if path.resolve() not in {*found, *(given.resolve() for given in paths)}:
            raise InputError(f"{path}: a label is given for it, but it is not among the inputs.")
    return list(found.values())
