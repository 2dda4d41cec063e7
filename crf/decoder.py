"""Emission scores to entities, for any tagger that has a CRF on top."""

from collections.abc import Sequence

import numpy as np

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
        labels, new = self.lattice.labels, tuple.__new__  # Entity(...) would add a Python call to each.
        homes = lines.tolist()
        found: list[list[Entity]] = [[] for _ in texts]
        current = -1
        for line, start, end, label, chance in zip(*spans.T.tolist(), chances, strict=True):
            if line != current:
                current = line
                _, _, index, shift = homes[line]
                text, add = texts[index], found[index].append
            start += shift
            end += shift
            add(new(Entity, (start, end, labels[label], text[start:end], chance)))
        return list(map(tuple, found))
