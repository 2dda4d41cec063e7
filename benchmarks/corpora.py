"""Where the benchmarks find their data: in BINGLI_DATA, or else in `../shared/data`."""

import os
import warnings
from pathlib import Path

import bingli

DATA = Path(os.environ.get("BINGLI_DATA", Path(__file__).parents[2] / "shared" / "data"))
LEXICON = DATA / "lexicons" / "benchmark.tsv"
HOWNET = DATA / "lexicons" / "hownet" / "glossary.txt"

warnings.simplefilter("ignore", bingli.BingliWarning)


def ner(corpus: str, split: str) -> list[bingli.Document]:
    return bingli.read(DATA / "ner" / corpus / (f"{split}.char.bmes" if corpus == "resume" else f"{split}.jsonl"))
