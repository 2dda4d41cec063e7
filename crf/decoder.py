"""Emission scores to entities, for any tagger that has a CRF on top."""

from collections.abc import Sequence
from itertools import pairwise, repeat

import numpy as np

from ..corpus.compiled import kernel
from ..corpus.document import Entity
from .forward_backward import span_probabilities, tag_marginals
from .lattice import Lattice
from .viterbi import best_spans, gains

CONFIDENCE_DIGITS = 4


class Decoder:
    """`scores` are (cell, tag) in the lattice's layout, and `lines` are those of `Cells`."""

    def __init__(self, lattice: Lattice, transitions: np.ndarray) -> None:
        self.lattice, self.transitions = lattice, transitions
        self._moves = lattice.moves(transitions)
        self._gains = gains(self._moves)

    def spans(self, scores: np.ndarray, lines: np.ndarray) -> np.ndarray:
        return best_spans(scores, lines, self._moves, self._gains)

    def marginals(self, scores: np.ndarray, lines: np.ndarray) -> np.ndarray:
        """(cell, column) probabilities."""
        return tag_marginals(scores, lines, self._moves)[:, self.lattice.places]

    def entities(
        self, texts: Sequence[str], scores: np.ndarray, lines: np.ndarray, confidence: bool
    ) -> list[tuple[Entity, ...]]:
        spans = self.spans(scores, lines)
        if confidence:
            chances = span_probabilities(scores, lines, self._moves, spans).round(CONFIDENCE_DIGITS).tolist()
        else:
            chances = [None] * len(spans)
        numbers, bounds = _located(spans, lines, len(texts))
        starts, ends, labels, homes = numbers.tolist()
        names = self.lattice.labels
        mentions = [texts[home][start:end] for home, start, end in zip(homes, starts, ends, strict=True)]
        fields = zip(starts, ends, [names[label] for label in labels], mentions, chances, strict=True)
        found = tuple(map(tuple.__new__, repeat(Entity), fields))  # Entity(...) would add a Python call to each.
        return [found[first:stop] for first, stop in pairwise(bounds.tolist())]


@kernel
def _located(spans: np.ndarray, lines: np.ndarray, texts: int) -> tuple[np.ndarray, np.ndarray]:
    """Rows of starts, ends, labels and texts for the spans, and where each text's spans begin."""
    numbers, bounds = np.empty((4, len(spans)), np.int64), np.zeros(texts + 1, np.int64)
    for index in range(len(spans)):
        home, shift = lines[spans[index, 0], 2], lines[spans[index, 0], 3]
        numbers[0, index], numbers[1, index] = spans[index, 1] + shift, spans[index, 2] + shift
        numbers[2, index], numbers[3, index] = spans[index, 3], home
        bounds[home + 1] += 1
    for home in range(texts):
        bounds[home + 1] += bounds[home]
    return numbers, bounds
