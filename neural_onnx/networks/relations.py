"""DS-EI-BERT: an encoder whose attention also follows dependency paths, and a classifier over two entities."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn

from ..settings import RelationDesign
from ..windows import PADDING
from .bert import Encoder
from .layers import attend, pick

LOCAL_SHARE = 0.5
"""The paper's α, for a character that is on a path. Any other attends as in BERT."""


def mixed_attention(scores: Tensor, present: Tensor, asking_on_path: Tensor, on_path: Tensor) -> Tensor:
    """`scores` is (pair, head, query, key). The dependency matrix is 1 where query and key are both on a path."""
    share = LOCAL_SHARE * asking_on_path[:, None, :, None].float()
    return (1 - share) * attend(scores, present[:, None, None]) + share * attend(scores, on_path[:, None, None])


class RelationNetwork(nn.Module):
    def __init__(self, encoder: Encoder, design: RelationDesign, kinds: int, labels: int) -> None:
        super().__init__()
        self.encoder, self.design, width = encoder, design, encoder.width
        size = encoder.characters.embedding_dim
        self.kinds, self.roles = nn.Embedding(kinds + 1, size), nn.Embedding(2, size)
        for table in (self.kinds, self.roles):
            nn.init.normal_(table.weight, std=float(encoder.characters.weight.std()))
        # The paper's W0, W1 and W2, and the bilinear matrix.
        self.wide = nn.ModuleList(nn.Linear(width, width) for _ in range(design.vectors))
        self.drop, self.output = nn.Dropout(0.1), nn.Linear(design.vectors * width, labels)

    def forward(self, feeds: Mapping[str, Tensor]) -> Tensor:
        present, on_path, markers = feeds["characters"] != PADDING, feeds["paths"] > 0, feeds["markers"]
        number, model = (markers - 1).clamp(min=0), self.encoder.model
        marks = self.kinds(number // 2) + self.roles(number % 2)
        embedded = torch.where(markers[..., None] > 0, marks, self.encoder.characters(feeds["characters"]))
        states = model.embeddings(inputs_embeds=embedded)
        states = getattr(model, "embeddings_project", nn.Identity())(states)
        *lower, top = model.encoder.layer
        for layer in lower:
            states = self._layer(layer, states, on_path, states, present, on_path)
        # Only the picked places are used above the top layer, so it computes no others.
        picks = feeds["picks"] if self.design.vectors > 1 else feeds["picks"][:, :1]
        places = picks + present.shape[1] * torch.arange(present.shape[0], device=picks.device)[:, None]
        states = self._layer(top, pick(states, places), on_path.flatten()[places], states, present, on_path)

        pooled = [states[:, 0]]
        for role in (1, 2) if self.design.vectors > 1 else ():
            own = (feeds["owners"] == role)[..., None].float()
            pooled.append((states * own).sum(1) / own.sum(1))
        vectors = [layer(self.drop(vector.tanh())) for layer, vector in zip(self.wide, pooled, strict=False)]
        if self.design.vectors > 3:
            vectors.append(self.wide[3](vectors[1]) * vectors[2])
        return self.output(self.drop(torch.cat(vectors, -1)))

    def _layer(
        self, layer: Any, asking: Tensor, asking_on_path: Tensor, states: Tensor, present: Tensor, on_path: Tensor
    ) -> Tensor:
        own = layer.attention.self

        def by_head(vectors: Tensor) -> Tensor:
            return vectors.reshape(*vectors.shape[:2], own.num_attention_heads, own.attention_head_size).transpose(1, 2)

        scores = by_head(own.query(asking)) @ by_head(own.key(states)).transpose(2, 3) / own.attention_head_size**0.5
        if self.design.has_syntax:
            shares = mixed_attention(scores, present, asking_on_path, on_path)
        else:
            shares = attend(scores, present[:, None, None])
        attended = layer.attention.output((shares @ by_head(own.value(states))).transpose(1, 2).flatten(2), asking)
        return layer.output(layer.intermediate(attended), attended)
