"""Chinese clinical text to structured data.

import bingli

for entity in bingli.load().tag("否认高血压").entities:
    print(entity.start, entity.end, entity.label, entity.text)
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bingli.corpus.document import Document, Entity
    from bingli.corpus.errors import BingliError, BingliWarning, InputError, ModelError
    from bingli.corpus.extracted import Extracted, Measurement, Mention
    from bingli.corpus.reading import read
    from bingli.corpus.scoring import Report, evaluate
    from bingli.corpus.tagger import Tagger
    from bingli.corpus.timed import Event, Time, Timeline
    from bingli.lexicon.building import build_lexicon
    from bingli.lexicon.reading import read_lexicon
    from bingli.lexicon.terms import Lexicon, Term
    from bingli.pipeline.comparison.running import compare
    from bingli.pipeline.distilling import distill
    from bingli.pipeline.extracting import extract, to_frame, to_table, write
    from bingli.pipeline.lexicon_diff import diff_lexicons
    from bingli.pipeline.lexicon_mining import mine_terms
    from bingli.pipeline.models import import_model, load, quantise, train
    from bingli.pipeline.selection import select
    from bingli.pipeline.timelines import timeline

__version__ = "0.2.0"
__all__ = [
    "BingliError", "BingliWarning", "Document", "Entity", "Event", "Extracted", "InputError", "Lexicon", "Measurement",
    "Mention", "ModelError", "Report", "Tagger", "Term", "Time", "Timeline", "build_lexicon", "compare",
    "diff_lexicons", "distill", "evaluate", "extract", "import_model", "load", "mine_terms", "quantise", "read",
    "read_lexicon", "select", "timeline", "to_frame", "to_table", "train", "write",
]  # fmt: skip

# Each name is imported when it is first used, so that `bingli --help` does not wait for NumPy.
_HOMES = {
    "corpus.document": ("Document", "Entity"),
    "corpus.errors": ("BingliError", "BingliWarning", "InputError", "ModelError"),
    "corpus.extracted": ("Extracted", "Measurement", "Mention"),
    "corpus.reading": ("read",),
    "corpus.scoring": ("Report", "evaluate"),
    "corpus.tagger": ("Tagger",),
    "corpus.timed": ("Event", "Time", "Timeline"),
    "lexicon.building": ("build_lexicon",),
    "lexicon.reading": ("read_lexicon",),
    "lexicon.terms": ("Lexicon", "Term"),
    "pipeline.comparison.running": ("compare",),
    "pipeline.distilling": ("distill",),
    "pipeline.extracting": ("extract", "to_frame", "to_table", "write"),
    "pipeline.lexicon_diff": ("diff_lexicons",),
    "pipeline.lexicon_mining": ("mine_terms",),
    "pipeline.models": ("import_model", "load", "quantise", "train"),
    "pipeline.selection": ("select",),
    "pipeline.timelines": ("timeline",),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        for home, names in _HOMES.items():
            if name in names:
                return globals().setdefault(name, getattr(import_module(f"bingli.{home}"), name))
        if name in ("dialogue", "relations", "spark"):
            return import_module(f"bingli.{name}")
        raise AttributeError(f"module 'bingli' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
