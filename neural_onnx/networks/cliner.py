"""CLINER: windows read by a BiLSTM, a memory of repeated words, attention from each label, and a later window."""

from collections.abc import Collection, Mapping

import numpy as np
import torch
from torch import Tensor, nn

from ..settings import ClinerPart
from ..windows import PADDING
from .layers import BiLstm, attend, pick

UNITS = 64
WIDTH = 2 * UNITS
OWN_SHARE = 0.7
"""The paper's λ: a character's own state, against the memory's."""
MATCH_PULL = 6.0
DROPOUT = 0.3


class Memory(nn.Module):
    """Each character attends, with its embedding as the key, over the states of all instances of its word."""

    def __init__(self, embedding: int) -> None:
        super().__init__()
        self.key = nn.Linear(embedding, WIDTH)

    def forward(self, embedded: Tensor, states: Tensor, words: Tensor) -> Tensor:
        # The instances share a key, so one weight for each serves them all, and the sums are linear in the text.
        odds = ((self.key(embedded) * states).sum(-1, keepdim=True) / WIDTH**0.5).clamp(-10, 10).exp()
        weighed, places = torch.cat([odds * states, odds], -1).flatten(0, 1), words.flatten()
        sums = torch.zeros_like(weighed).scatter_add(0, places[:, None].expand_as(weighed), weighed)
        remembered = nn.functional.embedding(words, sums)
        return OWN_SHARE * states + (1 - OWN_SHARE) * remembered[..., :-1] / remembered[..., -1:]


class ClinerNetwork(nn.Module):
    names: Tensor

    def __init__(self, vectors: np.ndarray, names: np.ndarray, statuses: int, without: Collection[ClinerPart]) -> None:
        """`names` is (item, position): each item's name in character numbers."""
        super().__init__()
        self.without, size, items = without, vectors.shape[1], len(names)
        self.register_buffer("names", torch.tensor(names))
        self.characters = nn.Embedding.from_pretrained(torch.tensor(vectors), freeze=False)
        self.speakers, self.matched = nn.Embedding(3, size), nn.Embedding(2, size)
        self.lstm, self.memory, self.drop = BiLstm(size, UNITS), Memory(size), nn.Dropout(DROPOUT)
        self.ask, self.own = nn.Linear(WIDTH, WIDTH), nn.Parameter(0.1 * torch.randn(items, WIDTH))
        self.pull = nn.Parameter(torch.tensor(MATCH_PULL))
        self.here, self.label, self.ahead = nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, WIDTH)
        self.found = nn.Parameter(0.5 * torch.randn(WIDTH))
        self.shared = nn.Linear(WIDTH, statuses)
        self.each = nn.Parameter(torch.zeros(items, WIDTH, statuses))
        self.bias = nn.Parameter(torch.full((items, statuses), -5.0))

    def forward(self, feeds: Mapping[str, Tensor]) -> Tensor:
        """(window, item, status) log-odds."""
        present, matches = feeds["characters"] != PADDING, feeds["matches"]
        if ClinerPart.SYNONYMS in self.without:
            matches = torch.zeros_like(matches)
        embedded = self.characters(feeds["characters"])
        marks = self.speakers(feeds["speakers"]) + self.matched(matches.clamp(max=1))
        states = self.lstm(self.drop(embedded) + 0.5 * marks, present)  # (window, position, width)
        if ClinerPart.MEMORY not in self.without:
            states = self.memory(embedded, states, feeds["words"])
        states = self.drop(states)

        in_name = self.names != PADDING
        read = self.lstm(self.characters(self.names), in_name) * in_name[..., None]
        labels = self.ask(read.sum(1) / in_name.sum(1, keepdim=True)) + self.own  # (item, width)
        is_item = (matches[:, None, :] == torch.arange(1, len(labels) + 1, device=matches.device)[:, None]).float()
        pulls = labels @ states.transpose(1, 2) + self.pull * is_item  # (window, item, position)
        shares = attend(torch.zeros_like(pulls) if ClinerPart.ATTENTION in self.without else pulls, present[:, None, :])
        seen = shares @ states + is_item.amax(-1, keepdim=True) * self.found  # (window, item, width)

        hidden = self.here(seen) + self.label(seen * labels) + labels
        if ClinerPart.FUSION not in self.without:
            later, by_item = feeds["later"].float(), seen.transpose(0, 1)
            best = (by_item @ by_item.transpose(1, 2) + (later - 1) * 1e9).argmax(-1)  # (item, window)
            taken = pick(seen, best.T * len(labels) + torch.arange(len(labels), device=best.device))
            hidden = hidden + self.ahead(taken) * later.amax(1)[:, None, None]
        hidden = hidden.relu()
        return self.shared(hidden) + (hidden.transpose(0, 1) @ self.each).transpose(0, 1) / 4 + self.bias
