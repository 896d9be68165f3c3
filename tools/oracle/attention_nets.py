"""Networks that spell attention in ways that BERT and ViT do not."""

from typing import Any

import numpy as np
import paddle
from paddle import nn
from paddle.nn import functional


class WindowBlock(nn.Layer):  # type: ignore[misc]
    """A block of Swin: attention within windows of a square picture, which may be shifted."""

    def __init__(self, side: int, window: int, shift: int, width: int, heads: int) -> None:
        super().__init__()
        self.side, self.window, self.shift = side, window, shift
        self.width, self.heads = width, heads
        self.norm = nn.LayerNorm(width)
        self.project = nn.Linear(width, 3 * width)
        self.join = nn.Linear(width, width)
        self.biases = self.create_parameter([(2 * window - 1) ** 2, heads])
        rows, columns = np.divmod(np.arange(window * window), window)
        down, across = (np.subtract.outer(axis, axis) + window - 1 for axis in (rows, columns))
        self.register_buffer("distances", paddle.to_tensor(down * (2 * window - 1) + across))
        # Pixels that the shift wraps around must not see their new neighbours.
        wraps = np.arange(side) >= side - shift
        parts = np.add.outer(2 * wraps, wraps).reshape(side // window, window, -1, window)
        parts = parts.swapaxes(1, 2).reshape(-1, window * window)
        hidden = (parts[:, None] != parts[:, :, None]).astype(np.float32)
        self.register_buffer("mask", paddle.to_tensor(-100 * hidden))

    def attend(self, windows: Any) -> Any:
        tokens, depth = self.window**2, self.width // self.heads
        parts = self.project(windows).reshape([-1, tokens, 3, self.heads, depth])
        parts = parts.transpose([2, 0, 3, 1, 4])
        scores = paddle.mm(parts[0] * depth**-0.5, parts[1].transpose([0, 1, 3, 2]))
        bias = self.biases.index_select(self.distances.flatten()).reshape([tokens, tokens, -1])
        scores = scores + bias.transpose([2, 0, 1]).unsqueeze(0)
        if self.shift > 0:
            count = self.mask.shape[0]
            scores = scores.reshape([windows.shape[0] // count, count, self.heads, tokens, tokens])
            scores = scores + self.mask.unsqueeze(1).unsqueeze(0)
            scores = scores.reshape([-1, self.heads, tokens, tokens])
        mixed = paddle.mm(functional.softmax(scores), parts[2]).transpose([0, 2, 1, 3])
        return self.join(mixed.reshape([-1, tokens, self.width]))

    def forward(self, x: Any) -> Any:
        count, window, width = self.side // self.window, self.window, self.width
        y = self.norm(x).roll([-self.shift, -self.shift], [1, 2])
        y = y.reshape([-1, count, window, count, window, width]).transpose([0, 1, 3, 2, 4, 5])
        y = self.attend(y.reshape([-1, window * window, width]))
        y = y.reshape([-1, count, count, window, window, width]).transpose([0, 1, 3, 2, 4, 5])
        y = y.reshape([-1, self.side, self.side, width])
        return x + y.roll([self.shift, self.shift], [1, 2])


def shifted_windows(side: int = 14, width: int = 24, heads: int = 3) -> Any:
    return nn.Sequential(*(WindowBlock(side, 7, shift, width, heads) for shift in (0, 3)))


class CachedBlock(nn.Layer):  # type: ignore[misc]
    """A block of GPT for one new token, around Paddle's own attention with a cache."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.attention = nn.MultiHeadAttention(width, heads)
        self.mlp = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width)
        )

    def forward(self, x: Any, keys: Any, values: Any) -> Any:
        y = self.norm(x)
        y, cache = self.attention(y, y, y, None, nn.MultiHeadAttention.Cache(keys, values))
        x = x + y
        return x + self.mlp(x), cache.k, cache.v


class CachedDecoder(nn.Layer):  # type: ignore[misc]
    """Feeds two blocks their own result, in a loop that carries their keys and values."""

    def __init__(self, width: int = 32, heads: int = 4, steps: int = 20) -> None:
        super().__init__()
        self.heads, self.steps = heads, steps
        self.first, self.second = CachedBlock(width, heads), CachedBlock(width, heads)
        self.norm = nn.LayerNorm(width)

    def forward(self, x: Any) -> Any:
        start = x.reshape([0, self.heads, 1, x.shape[-1] // self.heads])
        keys, values, later_keys, later_values = start * 1, start * 2, start * 3, start * 4
        step = paddle.zeros([1], "int64")
        while step < self.steps:
            x, keys, values = self.first(x, keys, values)
            x, later_keys, later_values = self.second(x, later_keys, later_values)
            x = self.norm(x)
            step = step + 1
        return x, later_keys
