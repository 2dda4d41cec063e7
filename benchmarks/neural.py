"""The networks beside the CRFs, and the ablation of MFE-MNF. Each writes a report in the current folder.

python benchmarks/neural.py small|pretrained|ablation [CORPUS]

`small` takes half an hour on one core. The other two need a GPU. Finished models are kept, and not trained again.
"""

import logging
import sys
from pathlib import Path
from typing import Any

from corpora import DATA, HOWNET, LEXICON, ner

import bingli
from bingli.neural_onnx.settings import Part

MFE = {"arch": "mfe-mnf", "lexicon": LEXICON, "hownet": HOWNET}


def main(suite: str, corpus: str = "ccks2019") -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("bingli").setLevel(logging.INFO)
    train, test, folder = ner(corpus, "train"), ner(corpus, "test"), Path(f"{corpus}.cache")
    unlabelled = bingli.read(DATA / "ner" / "unlabelled.jsonl")
    small = {"lexicon": LEXICON, "unlabelled": unlabelled}
    suites: dict[str, dict[str, dict[str, Any]]] = {
        "small": {
            "bilstm-crf": {"arch": "bilstm-crf", **small},
            "cnn-crf": {"arch": "cnn-crf", **small},
            "mfe-mnf-frozen-2": MFE | {"freeze": True, "layers": 2, "epochs": 3},
        },
        "pretrained": {"bert-crf": {"arch": "bert-crf"}, "mfe-mnf": MFE},
        "ablation": {
            "mfe-mnf": MFE,
            "shared-attention": MFE | {"share_attention": True},
            **{f"without-{part}": MFE | {"without": [part]} for part in Part},
        },
    }
    folder.mkdir(exist_ok=True)
    models = [folder / f"{name}.bingli" for name in suites[suite]]
    for model, options in zip(models, suites[suite].values(), strict=True):
        if not model.exists():
            bingli.train(train, **options, checkpoint=model.with_suffix(".checkpoint")).save(model)
    if suite != "ablation":
        teacher, large = models[0], models[-1]
        models += [large.with_stem(f"{large.stem}-int8"), teacher.with_stem(f"crf-from-{teacher.stem}")]
        bingli.quantise(bingli.load(large)).save(models[-2])
        if not models[-1].exists():
            bingli.distill(train, teacher=bingli.load(teacher), unlabelled=unlabelled, lexicon=LEXICON).save(models[-1])
    result = bingli.compare(train, test, archs=["crf"], models=models, lexicon=LEXICON, cache=folder)
    result.write(f"{corpus}-{suite}.html")


if __name__ == "__main__":
    main(*sys.argv[1:])
