"""Models that label the relation between two spans."""

from bingli.corpus.relations.pairs import Related, Relation, Span
from bingli.corpus.relations.reading import read
from bingli.pipeline.relations import evaluate, load, train

__all__ = ["Related", "Relation", "Span", "evaluate", "load", "read", "train"]
