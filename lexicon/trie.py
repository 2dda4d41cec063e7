"""The matcher's trie as flat arrays, for kernels that cannot call pyahocorasick. Tests hold the two equal."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..corpus.compiled import inlined, kernel
from ..corpus.folding import BMP, code_points
from .hashing import bits_for, empty_slots, slot_of
from .matcher import LETTER_OR_DIGIT

# A node is one integer: its number from bit 38, the term that ends there (from 1) from bit 16, and below that
# one bit for each class of character that leads to a child. Most failing steps are seen there, with no look-up.
_NUMBER, _TERM, _CLASSES = 38, 16, 16
_TERM_MASK = (1 << (_NUMBER - _TERM)) - 1


class Trie(NamedTuple):
    roots: np.ndarray
    """The node of each first character below `BMP`, or 0."""
    edges: np.ndarray
    """A hash table from (node number, character) to the child."""
    bits: int


def flatten(keys: Sequence[str]) -> Trie:
    """`keys` are distinct, folded terms."""
    points = code_points("\n".join(keys) + "\n")
    bits = bits_for(len(points) // 2 + 1)  # There are fewer edges than characters, so some slots stay empty.
    trie = Trie(np.zeros(BMP, np.int64), empty_slots(1 << bits), bits)
    _insert(points, *trie)
    return trie


@inlined
def _edge(node: int, point: int) -> int:
    return (node >> _NUMBER) << 21 | point


@kernel
def _insert(points: np.ndarray, roots: np.ndarray, edges: np.ndarray, bits: int) -> None:
    count, term, node, home = 0, 1, 0, 0
    for point in points:
        if point == 10:
            if node:
                edges[home, 1] |= term << _TERM
            term, node = term + 1, 0
            continue
        if node:
            edges[home, 1] |= 1 << (point % _CLASSES)
        key = _edge(node, point)
        home = np.int64(slot_of(edges, 0, bits, key))
        if edges[home, 1] == 0:
            count += 1
            edges[home, 0], edges[home, 1] = key, count << _NUMBER
        node = edges[home, 1]
    for point in range(BMP):
        roots[point] = edges[slot_of(edges, 0, bits, point), 1]


@inlined
def _glued(left: int, right: int) -> bool:
    return LETTER_OR_DIGIT[np.uint32(min(left, 128))] & LETTER_OR_DIGIT[np.uint32(min(right, 128))]


@kernel
def walk(points: np.ndarray, roots: np.ndarray, edges: np.ndarray, bits: int) -> np.ndarray:
    """Rows of (start, end, index of the term), by start and then by end.

    `points` are folded, and their first and last are line breaks.
    """
    matches = np.empty((len(points) + 16, 3), np.int32)
    while True:
        count = _walk_into(matches, points, roots, edges, bits)
        if count <= len(matches):
            return matches[:count]
        matches = np.empty((count, 3), np.int32)


@inlined
def _walk_into(matches: np.ndarray, points: np.ndarray, roots: np.ndarray, edges: np.ndarray, bits: int) -> int:
    count = 0
    for start in range(1, len(points) - 1):
        point = points[start]
        node = roots[np.uint32(point)] if point < BMP else edges[slot_of(edges, 0, bits, point), 1]
        if _glued(points[start - 1], point):
            continue
        end = start + 1
        while node:
            following = points[np.uint64(end)]
            term = (node >> _TERM) & _TERM_MASK
            if term and not _glued(point, following):
                if count < len(matches):
                    matches[count, 0], matches[count, 1], matches[count, 2] = start, end, term - 1
                count += 1
            if not (node >> (following & (_CLASSES - 1))) & 1:
                break
            node = edges[slot_of(edges, 0, bits, _edge(node, following)), 1]
            point, end = following, end + 1
    return count
