"""The networks beside the CRFs, and the ablation of MFE-MNF. Each suite writes a report in the current folder.

python benchmarks/neural.py small|shortened|mfe-mnf|ablation|full [CORPUS]

On one core `small` takes 20 minutes, `shortened` 90, `mfe-mnf` 45 and `ablation` 30. `full` needs a GPU.
Finished models are kept, and not trained again.
"""

import logging
import sys
from pathlib import Path
from typing import Any

from corpora import DATA, HOWNET, LEXICON, ner

import bingli
from bingli.neural_onnx.settings import Part

BERT = {"arch": "bert-crf", "lexicon": LEXICON}
MFE = {"arch": "mfe-mnf", "lexicon": LEXICON, "hownet": HOWNET}
SHORT = {"layers": 3, "epochs": 2, "rate": 1e-4}
FROZEN = MFE | {"freeze": True, "layers": 1, "epochs": 2}
ABLATED = (Part.WORDS, Part.RADICALS, Part.SEMEMES, Part.BILSTM, Part.GRAPH)
ABLATION_NOTES = 500


def main(suite: str, corpus: str = "ccks2019") -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("bingli").setLevel(logging.INFO)
    train, test, folder = ner(corpus, "train"), ner(corpus, "test"), Path(f"{corpus}.cache")
    unlabelled = bingli.read(DATA / "ner" / "unlabelled.jsonl")
    small = {"lexicon": LEXICON, "unlabelled": unlabelled}
    suites: dict[str, dict[str, dict[str, Any]]] = {
        "small": {"bilstm-crf": {"arch": "bilstm-crf", **small}, "cnn-crf": {"arch": "cnn-crf", **small}},
        "shortened": {"bert-crf-3": BERT | SHORT, "mfe-mnf-3": MFE | SHORT},
        "mfe-mnf": {"mfe-mnf-3": MFE | SHORT},
        "ablation": {"whole": FROZEN, **{f"without-{part}": FROZEN | {"without": [part]} for part in ABLATED}},
        "full": {"bert-crf": BERT, "mfe-mnf": MFE},
    }
    if suite == "ablation":
        train = train[:ABLATION_NOTES]
    folder.mkdir(exist_ok=True)
    models = [folder / f"{name}.bingli" for name in suites[suite]]
    for model, options in zip(models, suites[suite].values(), strict=True):
        if not model.exists():
            bingli.train(train, **options, checkpoint=model.with_suffix(".checkpoint")).save(model)
    if suite in ("small", "shortened", "full"):
        teacher = models[0]
        models.append(teacher.with_stem(f"crf-from-{teacher.stem}"))
        if not models[-1].exists():
            bingli.distill(train, teacher=bingli.load(teacher), unlabelled=unlabelled, lexicon=LEXICON).save(models[-1])
        if suite != "small":
            models.append(teacher.with_stem(f"{teacher.stem}-int8"))
            bingli.quantise(bingli.load(teacher)).save(models[-1])
    result = bingli.compare(train, test, archs=["crf"], models=models, lexicon=LEXICON, baselines=False, cache=folder)
    result.write(f"{corpus}-{suite}.html")


if __name__ == "__main__":
    main(*sys.argv[1:])
