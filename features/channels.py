"""Fill in the attributes of each character that templates are made from."""

from collections.abc import Sequence

import numpy as np

from ..corpus.compiled import kernel
from ..corpus.folding import BMP
from ..lexicon.trie import flatten, walk
from .characters import class_table
from .templates import Channel, Gram
from .words import mark_parts_of_speech, mark_words

TRUST_LEVELS = 8
"""A term's *kind* is `label number * TRUST_LEVELS + trust level`, and 0 hides the term."""
MAX_KIND = 1 << 17
_LENGTHS = 8
_CHANNELS = len(Channel)


class Channels:
    """Computes the channels that a set of grams reads."""

    def __init__(self, grams: Sequence[Gram], terms: Sequence[str], radicals: np.ndarray) -> None:
        used = {channel for gram in grams for channel, _ in gram.parts}
        self.terms, self.radicals = terms, radicals
        self.trie = flatten(terms)
        self._tables = (class_table(), radicals, *self.trie)
        marks = ((Channel.WORD, mark_words), (Channel.POS, mark_parts_of_speech))
        self._marks = [mark for channel, mark in marks if channel in used]

    def of(self, points: np.ndarray, kinds: np.ndarray) -> np.ndarray:
        """(channel, cell) values for laid-out characters, given the kind of each term."""
        channels = _fill(points, kinds, *self._tables)
        for mark in self._marks:
            mark(channels)
        return channels


@kernel
def _fill(
    points: np.ndarray,
    kinds: np.ndarray,
    classes: np.ndarray,
    radicals: np.ndarray,
    roots: np.ndarray,
    edges: np.ndarray,
    bits: int,
) -> np.ndarray:
    channels = np.zeros((_CHANNELS, len(points)), np.int32)
    for cell in range(len(points)):
        point = np.uint32(points[cell] if points[cell] < BMP else 0x4E00)
        channels[Channel.CHARACTER.value, cell] = points[cell]
        channels[Channel.CLASS.value, cell] = classes[point]
        channels[Channel.RADICAL.value, cell] = radicals[point]

    matches = walk(points, roots, edges, bits)
    longest = np.zeros(len(points), np.int32)
    for match in range(len(matches)):
        start, end = matches[match, 0], matches[match, 1]
        kind = kinds[np.uint32(matches[match, 2])]
        if kind == 0:
            continue
        label, length = kind // TRUST_LEVELS, end - start
        outline = label * _LENGTHS + min(length, _LENGTHS) - 1
        # Matches come by start and then by end: the last to start here and the first to end there are the longest.
        channels[Channel.OPENS.value, start] = outline
        if channels[Channel.CLOSES.value, end - 1] == 0:
            channels[Channel.CLOSES.value, end - 1] = outline
        for cell in range(start, end):
            if length > longest[cell]:
                longest[cell] = length
                role = (cell == start) + 2 * (cell == end - 1)
                channels[Channel.MATCH.value, cell] = label * 4 + role
                channels[Channel.TRUST.value, cell] = kind * 4 + role
    return channels
