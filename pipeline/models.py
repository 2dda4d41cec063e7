"""Load or train a tagger of any kind."""

from collections.abc import Iterable
from enum import StrEnum
from importlib import resources
from os import PathLike
from pathlib import Path
from typing import TypeVar

from ..corpus import container
from ..corpus.document import Document
from ..corpus.errors import InputError, ModelError, warn
from ..corpus.reading import Paths
from ..corpus.schemes import Scheme
from ..corpus.spans import check_entities
from ..corpus.tagger import BaseTagger
from ..crf.settings import Progress, Settings, Trainer
from ..features.templates import DEFAULT_GROUPS, Group
from ..lexicon.reading import read_lexicon
from ..lexicon.tagger import DictionaryTagger, Overridden
from ..lexicon.terms import Lexicon
from .architectures import Architecture

_Choice = TypeVar("_Choice", bound=StrEnum)


def starter_path() -> Path:
    return Path(str(resources.files("bingli.crf") / "starter.bingli"))


def as_lexicon(given: Lexicon | Paths) -> Lexicon:
    return given if isinstance(given, Lexicon) else read_lexicon(given)


def _choice(kind: type[_Choice], name: str) -> _Choice:
    try:
        return kind(name.strip().lower())
    except ValueError:
        raise InputError(f"There is no {kind.__name__.lower()} {name}. Choose from: {', '.join(kind)}.") from None


def load(path: str | PathLike[str] | None = None, *, lexicon: Lexicon | Paths = ()) -> BaseTagger:
    """Open a model file, or the starter model. A lexicon's terms are forced or blocked on top of it."""
    file = starter_path() if path is None else Path(path)
    with container.opened(file) as opened:
        tagger: BaseTagger
        match opened.manifest["kind"]:
            case Architecture.CRF:
                from ..crf.tagger import CrfTagger

                tagger = CrfTagger.from_container(opened)
            case Architecture.DICTIONARY:
                tagger = DictionaryTagger.from_container(opened)
            case _:
                raise ModelError(f"{file}: this bingli does not know that kind of model. Upgrade bingli to use it.")
        if Overridden.PART in opened.parts:
            tagger = Overridden(tagger, Lexicon.from_columns(opened.parts[Overridden.PART]))
    return with_lexicon(tagger, as_lexicon(lexicon))


def with_lexicon(tagger: BaseTagger, terms: Lexicon) -> BaseTagger:
    rules = terms.forcing()
    if len(rules) < len(terms):
        warn(f"Hints and unlabelled terms have effect only in training; ignored here: {len(terms) - len(rules):,}.")
    return _with_rules(tagger, rules)


def _with_rules(tagger: BaseTagger, rules: Lexicon) -> BaseTagger:
    if not len(rules):
        return tagger
    ruled = Overridden(tagger, rules)
    if new := [label for label in ruled.labels if label not in tagger.labels]:
        warn(f"The lexicon forces labels that are new to the model: {', '.join(new[:20])}{' …' * (len(new) > 20)}")
    return ruled


def train(
    documents: Iterable[Document] = (),
    *,
    lexicon: Lexicon | Paths = (),
    arch: str = Architecture.CRF,
    trainer: str = Trainer.FAST,
    features: Iterable[str] = DEFAULT_GROUPS,
    scheme: str = Scheme.BMES,
    epochs: int | None = None,
    dev: Iterable[Document] = (),
    init: BaseTagger | None = None,
    seed: int = 0,
    private: bool = True,
    progress: Progress = lambda done, planned: None,
) -> BaseTagger:
    """Train a tagger on annotated notes. `docs/training.md` explains the options."""
    notes, terms = check_entities(documents), as_lexicon(lexicon)
    rules = list(terms.lasting())
    if _choice(Architecture, arch) == Architecture.DICTIONARY:
        return _with_rules(DictionaryTagger.build(notes, terms), Lexicon(rules))

    from ..crf.tagger import CrfTagger
    from ..crf.training import train_crf

    if isinstance(init, Overridden):
        rules = [*init.lexicon, *rules]
        init = init.base
    if not isinstance(init, CrfTagger | None):
        raise InputError("Training can start only from a CRF model. Give the dictionary's terms as a lexicon instead.")
    if seed < 0 or (epochs is not None and epochs < 1):
        raise InputError("The seed must be 0 or more, and the epochs 1 or more.")
    settings = Settings(
        trainer=_choice(Trainer, trainer),
        features=tuple(dict.fromkeys(_choice(Group, name) for name in features)),
        scheme=_choice(Scheme, scheme),
        epochs=epochs,
        seed=seed,
        private=private,
    )
    tagger = train_crf(notes, terms, settings, dev=check_entities(dev), earlier=init, progress=progress)
    return _with_rules(tagger, Lexicon(rules))
