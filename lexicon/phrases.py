"""Count runs of words, and measure how tightly each holds together and how freely it is used."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import count

import numpy as np

from .cues import GRAMMAR

MOST_WORDS = 10
_WORD = re.compile(r"[^\W\d_]|\d+$(?<!\d\d)")
_CHANCE = 20
"""Parts that meet this many times more often than by chance have a cohesion of one half."""


def frequent_phrases(words: Iterable[str], least: int, longest: int) -> dict[str, float]:
    """Runs of words that occur `least` times, each with its cohesion, from 0 to 1.

    Cohesion follows the pointwise mutual information at the run's weakest joint. Only a frequent run can start or
    end a longer frequent one, so each length looks at fewer places than the last.
    """
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    tokens = np.fromiter(map(numbers.__getitem__, words), np.int32)
    spellings = list(numbers)
    frequencies = np.bincount(tokens, minlength=len(spellings))
    usable = np.array([bool(_WORD.match(word)) and word not in GRAMMAR for word in spellings], bool)
    usable &= frequencies >= least
    phrases = {spellings[number]: 1.0 for number in np.flatnonzero(usable).tolist()}

    starts = np.flatnonzero(usable[tokens])
    runs, texts = tokens[starts].astype(np.int64), spellings
    # For each length: where frequent runs start, and how often the run at each of those places occurs.
    levels = [(starts.astype(np.int32), frequencies[runs].astype(np.int32))]
    for length in range(2, MOST_WORDS + 1):
        goes_on = np.flatnonzero(np.diff(starts) == 1)
        starts = starts[goes_on]
        pairs = runs[goes_on] * len(spellings) + tokens[starts + length - 1]
        distinct, first, runs, counts = np.unique(pairs, return_index=True, return_inverse=True, return_counts=True)
        often = np.flatnonzero(counts >= least)
        if not len(often):
            break
        places = starts[first[often]]
        expected = np.zeros(len(often))
        for joint in range(1, length):
            (left_at, left), (right_at, right) = levels[joint - 1], levels[length - joint - 1]
            both = left[left_at.searchsorted(places)] * right[right_at.searchsorted(places + joint)].astype(float)
            expected = np.maximum(expected, both / len(tokens))
        heads, tails = np.divmod(distinct[often], len(spellings))
        texts = [texts[head] + spellings[tail] for head, tail in zip(heads.tolist(), tails.tolist(), strict=True)]
        for text, cohesion in zip(texts, (counts[often] / (counts[often] + _CHANCE * expected)).tolist(), strict=True):
            phrases[text] = max(cohesion, phrases.get(text, 0))
        alive = counts[runs] >= least
        levels.append((starts[alive].astype(np.int32), counts[runs[alive]].astype(np.int32)))
        starts, runs = starts[alive], often.searchsorted(runs[alive])
    return {text: cohesion for text, cohesion in phrases.items() if 2 <= len(text) <= longest}


def entropies(phrases: np.ndarray, neighbours: np.ndarray, size: int) -> np.ndarray:
    """The entropy, in nats, of the code point beside each of `size` phrases, given a row for each occurrence.

    A neighbour of 0 stands for punctuation or the end of the text. That is a sure boundary, so each counts as new.
    """
    totals = np.maximum(np.bincount(phrases, minlength=size), 1)
    inside = neighbours > 0
    pairs, counts = np.unique(phrases[inside].astype(np.int64) << 21 | neighbours[inside], return_counts=True)
    return np.log(totals) - np.bincount(pairs >> 21, counts * np.log(counts), size) / totals
