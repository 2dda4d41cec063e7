"""Emission scores: the sum of the rows of weights that a cell's features select."""

import numpy as np

from ..corpus.compiled import inlined, kernel
from .lanes import LANES, load, spread, store


@inlined
def sum_rows(scores: np.ndarray, position: int, weights: np.ndarray, rows: np.ndarray, cell: int) -> None:
    """Set `scores[position]` to the sum of the weights in `rows[:, cell]`."""
    tags = weights.shape[1]
    for part in range(0, tags, 4 * LANES):
        a = b = c = d = spread(0)
        for template in range(len(rows)):
            at = rows[template, np.uint64(cell)] * tags + part
            a = a + load(weights, at)
            b = b + load(weights, at + LANES)
            c = c + load(weights, at + 2 * LANES)
            d = d + load(weights, at + 3 * LANES)
        at = position * tags + part
        store(scores, at, a)
        store(scores, at + LANES, b)
        store(scores, at + 2 * LANES, c)
        store(scores, at + 3 * LANES, d)


@kernel
def emissions(weights: np.ndarray, rows: np.ndarray, lines: np.ndarray) -> np.ndarray:
    """(cell, tag) scores, set at the cells of lines."""
    scores = np.empty((rows.shape[1], weights.shape[1]), np.float32)
    for line in range(len(lines)):
        for cell in range(lines[line, 0], lines[line, 1]):
            sum_rows(scores, cell, weights, rows, cell)
    return scores
