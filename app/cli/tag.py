"""`bingli tag`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from .console import progress, say
from .options import IdColumn, Inputs, Model, Rules, TextColumns, To


def tag(
    inputs: Inputs = None,
    model: Model = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            help="An .xlsx, .csv, .jsonl or .html file. Without it, a terminal gets colours and a pipe JSON Lines.",
        ),
    ] = None,
    text_column: TextColumns = None,
    id_column: IdColumn = None,
    lexicon: Rules = None,
    confidence: Annotated[bool, typer.Option("--confidence", help="Give each entity its probability.")] = False,
    jobs: Annotated[
        int | None,
        typer.Option("--jobs", "-j", min=1, max=256, help="Processes. By default, large inputs use all cores."),
    ] = None,
    to: To = None,
) -> None:
    """Find diseases, symptoms, drugs and other entities in notes."""
    from ...corpus.errors import InputError
    from ...corpus.formats.tables import Columns
    from ...corpus.reading import STDIN
    from ...pipeline.tagging import Tagging

    if not inputs and sys.stdin.isatty():
        raise InputError("Name a file or folder of notes, as in: bingli tag 病历.xlsx -o 结果.xlsx")
    if to and not output:
        raise InputError("--to is the format of the file that -o names. Give -o too.")
    tagging = Tagging(
        inputs or [STDIN], Columns(tuple(text_column or ()), id_column), model, lexicon or (), confidence, jobs
    )
    with progress("Tagging", "notes", live=bool(output) or not sys.stdout.isatty()) as update:
        tagging.progress = lambda notes: update(notes, None)
        if output:
            tagging.write(output, to)
        elif sys.stdout.isatty():
            from rich.console import Console

            from ...corpus.formats.views import show

            show(tagging.documents(), Console())
        else:
            sys.stdout.buffer.writelines(tagging.json_lines())
            sys.stdout.buffer.flush()
    if output:
        say(f"Wrote {output}. Notes tagged: {tagging.done:,}.")
