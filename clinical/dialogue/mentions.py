"""The findings that each turn names, and what its own words say of them."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ...corpus.dialogue.consultation import Dialogue, Item
from ...corpus.dialogue.ontology import Ontology, read_items
from ...corpus.document import Document, Entity, longest_first, without_overlaps
from ...corpus.extracted import Kind, Mention
from ...corpus.tagger import Tagger
from ...lexicon.spoken import Spotter
from ..extraction import Extractor
from ..names import Names

_HERE = Path(__file__).parent
_NOTHING = Item("-", "-")
"""Its words only hide the shorter ones inside them."""
_CATEGORIES = {Kind.SYMPTOM: "症状", Kind.DISEASE: "疾病", Kind.DRUG: "药物", Kind.PROCEDURE: "手术", Kind.TEST: "检查"}
_TALK = re.compile(
    r"^(?:不(?![全良齐适育孕])|没|有|是|还|就|也|都|点)|[吗么嘛呢吧啊呀了不没]$|有没有|是不是|[,，。?？ ]"
)
"""A tagger that learnt from notes may take such words into a mention."""
_HAN = re.compile("[\u3400-\u9fff]|^[A-Z][A-Z0-9-]{1,5}$")
"""Chinese, or an abbreviation. Links and chat are neither."""


class Named(NamedTuple):
    item: Item
    mention: Mention


class Mentions:
    def __init__(self, tagger: Tagger | None, ontology: Ontology | None = None) -> None:
        """With an ontology, only its items are found. Otherwise the tagger's are, and those of everyday speech."""
        listed = ontology or Ontology.of(read_items(_HERE / "spoken.tsv"))
        self._tagger, self._items, self._spotter = tagger, list(listed.words), Spotter(listed)
        self._extractor = Extractor([_HERE / "cues.txt"])

    def __call__(self, dialogue: Dialogue) -> Iterator[list[Named]]:
        texts, names = [turn.text for turn in dialogue.turns], Names(self._extractor.cues, ())
        listed: list[dict[Entity, Item]] = [{} for _ in texts]
        for index, spots in self._spotter(dialogue).items():
            for turn, start, end, _ in spots:
                item = self._items[index]
                listed[turn].setdefault(Entity(start, end, item.category, texts[turn][start:end]), item)
        tagged = [note.entities for note in self._tagger.tag_many(texts)] if self._tagger else [()] * len(texts)
        for text, items, entities in zip(texts, listed, tagged, strict=True):
            chosen = self._chosen(text, items, entities) if items or entities else ()
            note = self._extractor(Document("", text, chosen), {}) if chosen else None
            yield [
                Named(items.get(entity) or Item(_CATEGORIES[mention.kind], name), mention)
                for entity, (mention, name) in zip(chosen, names.in_note(note) if note else (), strict=True)
                if entity in items or mention.kind in _CATEGORIES
            ]

    @staticmethod
    def _chosen(text: str, items: dict[Entity, Item], tagged: tuple[Entity, ...]) -> tuple[Entity, ...]:
        """The longest wins, unless it only runs listed words together, as 头痛头晕 does."""
        covered = bytearray(len(text))
        for entity in items:
            covered[entity.start : entity.end] = b"\1" * len(entity.text)
        others = [
            e
            for e in tagged
            if covered.find(0, e.start, e.end) >= 0 and _HAN.search(e.text) and not _TALK.search(e.text)
        ]
        chosen = without_overlaps(longest_first([*items, *others]), len(text))
        return tuple(entity for entity in chosen if items.get(entity) != _NOTHING)
