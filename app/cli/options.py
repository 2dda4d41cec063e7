"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Inputs = Annotated[
    list[Path] | None,
    typer.Argument(metavar="INPUT...", help="Files or folders of notes. Give - or nothing for standard input."),
]
Model = Annotated[Path | None, typer.Option("--model", "-m", help="A model file. The default is the starter model.")]
TextColumns = Annotated[
    list[str] | None, typer.Option("--text-column", help="A column that holds notes. Repeat it for several.")
]
IdColumn = Annotated[str | None, typer.Option("--id-column", help="The column that names each row.")]
Rules = Annotated[
    list[Path] | None, typer.Option("--lexicon", help="Terms to force or block, with no retraining. Repeatable.")
]
To = Annotated[
    str | None,
    typer.Option(
        "--to",
        help="The format, if the output's extension does not tell: "
        "jsonl, csv, tsv, xlsx, html, bio, bmes, bioes, brat, doccano or label-studio.",
    ),
]
Confidence = Annotated[bool, typer.Option("--confidence", help="Give each entity its probability.")]
Jobs = Annotated[
    int | None, typer.Option("--jobs", "-j", min=1, max=256, help="Processes. By default, large inputs use all cores.")
]
