"""Open-addressed tables from non-negative 63-bit keys to positive values, for kernels.

A table is a run of `2 ** bits` slots in an array of (key, value) pairs. A missing key gives 0.
"""

import numpy as np

from ..corpus.compiled import inlined

EMPTY = -1


def bits_for(entries: int) -> int:
    """Keep a table under a third full, or far under if it is small, so that most searches take one probe."""
    return max(3 * entries, min(16 * entries, 4095), 1).bit_length()


def empty_slots(count: int) -> np.ndarray:
    slots = np.zeros((count, 2), np.int64)
    slots[:, 0] = EMPTY
    return slots


@inlined
def slot_of(slots: np.ndarray, first: int, bits: int, key: int) -> np.uint64:
    """The slot that holds the key, or the empty one where it belongs. Unsigned indices spare a test for sign."""
    mask = np.uint64((1 << bits) - 1)
    probe = (np.uint64(key) * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(64 - bits)
    while True:
        slot = np.uint64(first) + probe
        found = slots[slot, 0]
        # One test for "the key or EMPTY": the processor predicts it, though it cannot predict either half.
        if min(np.uint64(found ^ key), np.uint64(~found)) == 0:
            return slot
        probe = (probe + np.uint64(1)) & mask
