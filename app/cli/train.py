"""`bingli train`."""

from pathlib import Path
from typing import Annotated

import typer

from ...corpus.schemes import Scheme
from ...crf.settings import Trainer
from ...features.templates import DEFAULT_GROUPS, Group
from ...pipeline.architectures import Architecture
from .console import progress, say


def train(
    output: Annotated[Path, typer.Option("--output", "-o", help="The model file to write, such as 本院.bingli.")],
    corpus: Annotated[
        list[Path] | None, typer.Argument(metavar="CORPUS...", help="Annotated notes. A dictionary tagger needs none.")
    ] = None,
    lexicon: Annotated[
        list[Path] | None, typer.Option(help="Terms for the model to weigh as hints. Repeatable.")
    ] = None,
    arch: Annotated[Architecture, typer.Option(case_sensitive=False, help="The kind of model.")] = Architecture.CRF,
    trainer: Annotated[Trainer, typer.Option(case_sensitive=False, help="How to train a CRF.")] = Trainer.FAST,
    features: Annotated[
        str, typer.Option(help=f"Feature groups, with commas between, from: {', '.join(Group)}.")
    ] = ",".join(DEFAULT_GROUPS),
    scheme: Annotated[Scheme, typer.Option(case_sensitive=False, help="The tag scheme.")] = Scheme.BMES,
    epochs: Annotated[int | None, typer.Option(min=1, help="Passes over the notes, or CRFsuite's iterations.")] = None,
    dev: Annotated[
        Path | None, typer.Option(help="Held-out notes. Training stops when F1 on them stops rising.")
    ] = None,
    init: Annotated[Path | None, typer.Option(help="An earlier CRF model to go on from, or the word starter.")] = None,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same model.")] = 0,
    keep_rare_text: Annotated[
        bool, typer.Option("--keep-rare-text", help="Keep n-grams of a single note. The model may then leak names.")
    ] = False,
) -> None:
    """Train a model on annotated notes."""
    from ...corpus.errors import InputError
    from ...corpus.reading import protect, read
    from ...corpus.scoring import evaluate
    from ...pipeline import models

    if not corpus and arch != Architecture.DICTIONARY:
        raise InputError("Name the annotated notes to train on, as in: bingli train 标注.jsonl -o 本院.bingli")
    if init == Path("starter") and not init.is_file():
        init = models.starter_path()
    protect(output, [*(corpus or ()), *(lexicon or ()), *filter(None, (dev, init))])
    notes, held_out = read(corpus) if corpus else [], read(dev) if dev else []
    with progress("Training", "epochs" if trainer == Trainer.FAST else "iterations") as update:
        tagger = models.train(
            notes,
            lexicon=lexicon or (),
            arch=arch,
            trainer=trainer,
            features=features.replace(",", " ").split(),
            scheme=scheme,
            epochs=epochs,
            dev=held_out,
            init=models.load(init) if init else None,
            seed=seed,
            private=not keep_rare_text,
            progress=update,
        )
    tagger.save(output)
    say(f"Wrote {output}. Notes: {len(notes):,}. Labels: {', '.join(tagger.labels)}.")
    if held_out:
        say(f"F1 on {dev}: {evaluate(tagger, held_out).f1:.2f}.")
