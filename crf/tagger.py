"""The CRF tagger, and its model file."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..corpus.container import Container, require
from ..corpus.document import Entity
from ..corpus.provenance import Provenance
from ..corpus.tagger import BaseTagger
from ..features.cells import lay_out
from ..features.encoder import Encoder
from ..features.vocabulary import UNKNOWN_ROWS
from .decoder import Decoder
from .emissions import emissions
from .lattice import MAX_LABELS, Lattice
from .model import Weights

_MAX_WEIGHT = 10_000


class CrfTagger(BaseTagger):
    kind = "crf"

    def __init__(self, labels: Sequence[str], encoder: Encoder, weights: Weights, provenance: Provenance) -> None:
        super().__init__(labels, provenance)
        self.encoder = encoder
        self.decoder = Decoder(Lattice(self.labels), weights.transitions)
        self._states = self.decoder.lattice.spread(weights.states)

    @property
    def weights(self) -> Weights:
        return Weights(self._states[:, self.decoder.lattice.places], self.decoder.transitions)

    def scores(self, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """The emission scores and the lines that a `Decoder` takes."""
        points, lines = lay_out(texts)
        return emissions(self._states, self.encoder.rows(points), lines), lines

    def find(self, texts: Sequence[str], confidence: bool) -> list[tuple[Entity, ...]]:
        return self.decoder.entities(texts, *self.scores(texts), confidence)

    def parts(self) -> Mapping[str, Any]:
        weights = self.weights
        short = weights.states.astype(np.float16)
        states = short if np.array_equal(short, weights.states) else weights.states
        return {**self.encoder.to_parts(), "states.npy": states, "transitions.npy": weights.transitions}

    @classmethod
    def from_container(cls, container: Container) -> "CrfTagger":
        labels, encoder = container.labels, Encoder.from_container(container)
        require(0 < len(labels) <= MAX_LABELS, "labels")
        columns = 4 * len(labels) + 1
        states = container.array("states.npy", np.floating, encoder.vocabulary.rows, columns).astype(np.float32)
        transitions = container.array("transitions.npy", np.floating, columns, columns).astype(np.float32)
        require(max(states.max(), -states.min(), np.abs(transitions).max()) < _MAX_WEIGHT, "weights")
        require(not states[:UNKNOWN_ROWS].any(), "weights")
        return cls(labels, encoder, Weights(states, transitions), Provenance.from_container(container))
