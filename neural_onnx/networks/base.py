"""What every network is."""

from abc import abstractmethod
from collections.abc import Mapping

import torch
from torch import Tensor, nn

from ..inputs import Inputs
from ..windows import PADDING
from .layers import FEATURE_WIDTH, Features


class Network(nn.Module):
    """From a graph's inputs to (window, position, column) emission scores. It holds the CRF's transitions too."""

    def __init__(self, inputs: Inputs, columns: int) -> None:
        super().__init__()
        self.transitions = nn.Parameter(torch.zeros(columns, columns))
        self.features = Features(inputs.features.vocabulary.rows) if inputs.features else None
        self.feature_width = FEATURE_WIDTH if inputs.features else 0

    @abstractmethod
    def emit(self, feeds: Mapping[str, Tensor], present: Tensor) -> Tensor:
        """`present` is (window, position), and false at padding."""

    def forward(self, feeds: Mapping[str, Tensor]) -> Tensor:
        return self.emit(feeds, feeds["characters"] != PADDING)

    def with_features(self, feeds: Mapping[str, Tensor], *vectors: Tensor) -> Tensor:
        more = [self.features(feeds["features"])] if self.features else []
        return torch.cat([*vectors, *more], -1)
