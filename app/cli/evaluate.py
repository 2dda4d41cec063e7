"""`bingli evaluate`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from .options import Device, Model, Rules


def evaluate(
    corpus: Annotated[
        list[Path], typer.Argument(metavar="CORPUS...", help="Annotated notes that were not trained on.")
    ],
    model: Model = None,
    lexicon: Rules = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")] = False,
    errors: Annotated[Path | None, typer.Option(help="List every error, by kind, in this .xlsx or .csv file.")] = None,
    device: Device = "cpu",
) -> None:
    """Score a model against annotated notes."""
    import orjson

    from ...corpus import scoring
    from ...corpus.reading import protect, read
    from ...corpus.writing import write_mistakes
    from ...pipeline.models import load

    if errors:
        protect(errors, [*corpus, *(lexicon or ()), *filter(None, [model])])
    report = scoring.evaluate(load(model, lexicon=lexicon or (), device=device), read(corpus))
    if errors:
        write_mistakes(report.mistakes, errors)
    if as_json:
        sys.stdout.buffer.write(orjson.dumps(report.to_dict(), option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))
    else:
        _print_table(report.to_dict())


def _print_table(report: dict[str, Any]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    numbers = (Column(name, justify="right") for name in ("Precision", "Recall", "F1", "Gold", "Predicted"))
    table = Table("Strict match", *numbers, box=box.ASCII2)
    totals = {"All": report, "Seen in training": report["seen"], "Not seen": report["unseen"]}
    for section in (report["by_label"], totals):
        for name, score in section.items():
            shares = (f"{score[key]:.2f}" for key in ("precision", "recall", "f1"))
            table.add_row(name, *shares, str(score["gold"]), str(score["predicted"]))
        table.add_section()
    errors = ", ".join(f"{count} {kind}" for kind, count in report["errors"].items())
    Console(markup=False, emoji=False, highlight=False).print(
        table, f"Tag accuracy: {report['tag_accuracy']:.2f}. Errors: {errors}.", sep="\n"
    )
