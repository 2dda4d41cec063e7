"""The peer: sklearn-crfsuite, used as its tutorial shows. It imports nothing of bingli's.

python benchmarks/peer.py train CORPUS.json MODEL     a list of [text, tags] pairs; prints the seconds taken
python benchmarks/peer.py tag MODEL NOTE.txt
"""

import json
import sys
import time
from pathlib import Path

from sklearn_crfsuite import CRF


def features(text: str) -> list[dict[str, str | float]]:
    padded = f"^^{text}$$"
    return [
        {
            "bias": 1.0,
            "-2": a, "-1": b, "0": c, "+1": d, "+2": e,
            "-2-1": a + b, "-10": b + c, "0+1": c + d, "+1+2": d + e,
            "-10+1": b + c + d,
        }
        for a, b, c, d, e in zip(padded, padded[1:], padded[2:], padded[3:], padded[4:], strict=False)
    ]  # fmt: skip


def train(corpus: list[tuple[str, list[str]]], model: Path) -> CRF:
    crf = CRF("lbfgs", c1=0.1, c2=0.1, max_iterations=100, all_possible_transitions=True, model_filename=str(model))
    return crf.fit([features(text) for text, _ in corpus], [tags for _, tags in corpus])


def load(model: Path) -> CRF:
    return CRF(model_filename=str(model))


def tag(crf: CRF, text: str) -> list[tuple[int, int, str]]:
    spans, start = [], 0
    for position, name in enumerate(crf.predict_single(features(text))):
        if name[0] in "BS":
            start = position
        if name[0] in "ES":
            spans.append((start, position + 1, name[2:]))
    return spans


if __name__ == "__main__":
    command, first, second = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
    if command == "train":
        pairs = json.loads(first.read_bytes())
        began = time.perf_counter()
        train(pairs, second)
        print(time.perf_counter() - began)
    else:
        print(json.dumps(tag(load(first), second.read_text("utf-8"))))
