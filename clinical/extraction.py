"""Tagged notes to qualified mentions and measurements."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

from ..corpus.document import Document, Entity
from ..corpus.extracted import Extracted, Kind, Measurement, Mention, Status, Subject
from ..corpus.folding import fold
from ..lexicon.terms import Term
from .cues import Cues
from .measurements import Measurer
from .scopes import Evidence, Item, Scopes
from .sections import Sections

_PLAIN = (Status.PRESENT, Subject.PATIENT, False)
_NO_CUES = (None, None, None, None)


def _status(evidence: Evidence) -> tuple[Status, str | None]:
    """A condition outranks a denial (如无发热), a denial an allergy (否认青霉素过敏), and the note's words its section."""
    order = ("hypothetical", "absent", "allergy", "uncertain")
    effects = sorted((effect for effect in order if effect in evidence), key=lambda e: isinstance(evidence[e], str))
    return (Status(effects[0]), effects[0]) if effects else (Status.PRESENT, None)


class Extractor:
    def __init__(self, cues: Iterable[Path] = ()) -> None:
        self.cues = Cues(cues)
        self._scopes, self._sections = Scopes(self.cues), Sections(self.cues.sections)
        self._measurer = Measurer(self.cues.quantities)
        self._kind_of = cache(self.cues.kind_of)

    def __call__(self, document: Document, terms: Mapping[str, Term]) -> Extracted:
        """`terms` holds, by folded form, the rows whose `preferred` and `code` name a mention."""
        text, folded = document.text, fold(document.text)
        column = document.column or (document.origin.column if document.origin else None)
        sections = self._sections.find(folded, self._sections.of_column(column))
        starts = [start for start, _ in sections]
        items = [Item(entity.start, entity.end, self._kind(entity)) for entity in document.entities]
        numbers = self._measurer.find(text, folded, items)
        measured = [Item(number.end - 1, number.end, Kind.MEASUREMENT) for number in numbers]
        evidence = self._scopes.evidence(folded, items + measured, sections)

        def section_at(position: int) -> str | None:
            return sections[bisect_right(starts, position) - 1][1]

        mentions = []
        for entity, item, found in zip(document.entities, items, evidence, strict=False):
            qualities, cues = _qualities(found, text) if found else (_PLAIN, _NO_CUES)
            row = terms.get(" ".join(folded[item.start : item.end].split())) if terms else None
            names = (
                (row.preferred or row.term, row.code or None) if row and (row.preferred or row.code) else (None, None)
            )
            mentions.append(
                tuple.__new__(Mention, (*entity, item.kind, *qualities, section_at(item.start), *cues, *names))
            )
        measurements = [
            Measurement(*number[:7], *(_qualities(found, text)[0] if found else _PLAIN), section_at(number.start))
            for number, found in zip(numbers, evidence[len(items) :], strict=True)
        ]
        return Extracted(document.id, text, tuple(mentions), tuple(measurements), document.column, document.origin)

    def _kind(self, entity: Entity) -> Kind:
        kind = self._kind_of(entity.label)
        return Kind.SYMPTOM if kind is Kind.TEST and entity.text.endswith(self.cues.sign_endings) else kind


def _qualities(evidence: Evidence, text: str) -> tuple[tuple[Status, Subject, bool], tuple[str | None, ...]]:
    """(status, subject, historical), and (the cue of each, result)."""

    def cue(effect: str | None) -> str | None:
        where = evidence.get(effect or "")
        return text[where[0] : where[1]] if isinstance(where, tuple) else where

    status, effect = _status(evidence)
    result = "negative" if "negative" in evidence else "positive" if "positive" in evidence else None
    subject = Subject.FAMILY if "family" in evidence else Subject.PATIENT
    return (status, subject, "historical" in evidence), (
        cue(effect or result),
        cue("family"),
        cue("historical"),
        result,
    )
