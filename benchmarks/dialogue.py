"""The dialogue systems and CLINER's ablations: F1 on the test set, and dialogues a second on one core.

python benchmarks/dialogue.py [mie|cmdd]

Each takes a quarter of an hour or less. Models are kept in the current folder, and not trained again.
"""

import sys
import time
import zipfile
from pathlib import Path
from typing import Any

from corpora import DATA

from bingli import dialogue
from bingli.neural_onnx.settings import ClinerPart


def main(corpus: str = "mie") -> None:
    cache = Path(f"{corpus}.cache")
    cache.mkdir(exist_ok=True)
    systems: dict[str, dict[str, Any]] = {"linear": {}, "cliner": {"arch": "cliner"}}
    if corpus == "mie":
        folder, train = DATA / "dialogue" / "mie", "train_dialogue_level.json"
        systems |= {f"cliner-without-{part}": {"arch": "cliner", "without": [part]} for part in ClinerPart}
    else:
        with zipfile.ZipFile(DATA / "dialogue" / "cmdd" / "CMDD_mie_format.zip") as archive:
            archive.extractall(cache)
        folder, train = cache / "CMDD", "train.json"
        systems["cliner"]["epochs"] = 3
    labelled, dev, test = (dialogue.read(folder / name) for name in (train, "dev.json", "test.json"))
    items = {"ontology": folder / "ontology.json", "synonyms": folder / "example_dict.json"}

    print("system, micro F1 (category, item, full), per-dialogue F1 (full), dialogues a second")
    for name, options in {"rules": None, **systems}.items():
        path = cache / f"{name}.bingli"
        if options is not None and not path.exists():
            began = time.process_time()
            dialogue.train(labelled, dev=dev, exclude=test, **items, **options).save(path)
            print(f"{name} trained in {time.process_time() - began:.0f} s")
        model = dialogue.load(**items) if options is None else dialogue.load(path)
        report = dialogue.evaluate(test, model)
        began = time.process_time()
        dialogue.extract(dev, model)
        speed = len(dev) / (time.process_time() - began)
        scores = [level["f1"] for level in report["micro"].values()]
        print(name, *scores, report["per_dialogue"]["full"]["f1"], round(speed), sep="\t", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
