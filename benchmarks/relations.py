"""The five BERT variants beside the baselines on the Temporal Dependency Tree corpus, which is news and tales.

python benchmarks/relations.py

It takes 35 minutes on one core. Models are kept in `tdt.cache`, and not trained again.
"""

import re
import time
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from corpora import DATA

from bingli import relations
from bingli.neural_onnx.settings import RelationDesign
from bingli.relations import Related, Relation, Span

SHORT = {"layers": 2, "epochs": 1, "rate": 1e-4}


def tdt(split: str) -> Iterator[Related]:
    """The parent is the head. An edge to the root has no pair, and is left out."""
    for path in sorted((DATA / "temporal" / "tdt").glob(f"*.{split}.tdt")):
        edges = defaultdict(list)
        for name, *row in map(str.split, filter(str.strip, path.read_text("utf-8").splitlines())):
            edges[name].append(row)
        _, *articles = re.split(r"^filename:(\S+)\n", path.with_suffix(".txt").read_text("utf-8"), flags=re.MULTILINE)
        for name, article in zip(articles[::2], articles[1::2], strict=True):
            lines = [[*line.split(), "\n"] for line in article.split("\n")]
            firsts, words = [0, *accumulate(map(len, lines))], [word for line in lines for word in line]
            offsets, spans = [0, *accumulate(map(len, words))], {}
            for line, first, last, kind, *_ in edges[name]:
                origin = firsts[int(line)]
                spans[line, first, last] = Span(offsets[origin + int(first)], offsets[origin + int(last) + 1], kind)
            found = [
                Relation(spans[tuple(row[4:7])], spans[tuple(row[:3])], row[7])
                for row in edges[name]
                if tuple(row[4:7]) in spans
            ]
            yield Related(name, "".join(words), tuple(found))


def show(name: str, report: dict, *more: object) -> None:
    parts = (report, report["within"], report["across"])
    print(name, *(f"{part['micro_f1']} / {part['macro_f1']}" for part in parts), *more, sep="\t", flush=True)


def main() -> None:
    train, test, cache = list(tdt("train")), list(tdt("test")), Path("tdt.cache")
    cache.mkdir(exist_ok=True)
    print("system, micro / macro F1 of all pairs, within a sentence and across, pairs a second")
    for design in reversed(RelationDesign):
        path = cache / f"{design}.bingli"
        if not path.exists():
            began = time.process_time()
            relations.train(train, arch=design, **({} if design == RelationDesign.LINEAR else SHORT)).save(path)
            print(f"{design} trained in {time.process_time() - began:.0f} s")
        model, began = relations.load(path), time.process_time()
        report = relations.evaluate(test, model)
        if design == RelationDesign.LINEAR:
            print(model.provenance.summary, report["within"]["pairs"], "within,", report["across"]["pairs"], "across")
            show("majority", report["majority"])
        show(design, report, round(report["pairs"] / (time.process_time() - began)))


if __name__ == "__main__":
    main()
