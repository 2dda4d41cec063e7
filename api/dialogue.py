"""Doctor-patient dialogue to findings."""

from bingli.corpus.dialogue.consultation import Dialogue, Finding, Turn
from bingli.pipeline.dialogues import evaluate, extract, load, read, train, write

__all__ = ["Dialogue", "Finding", "Turn", "evaluate", "extract", "load", "read", "train", "write"]
