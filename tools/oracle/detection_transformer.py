"""RT-DETR's architecture with a ResNet-18 backbone, as it is deployed, and with seeded weights."""

from typing import Any

import numpy as np
import paddle
from paddle import nn
from paddle.nn import functional

WIDTH, HEADS, POINTS, CLASSES = 256, 8, 4, 80
STRIDES = (8, 16, 32)


def conv(source: int, target: int, side: int, stride: int = 1, activation: Any = None) -> Any:
    layers = [nn.Conv2D(source, target, side, stride, side // 2, bias_attr=False)]
    return nn.Sequential(*layers, nn.BatchNorm2D(target), *([activation()] if activation else []))


def perceptron(*widths: int, activation: Any = nn.ReLU) -> Any:
    layers = [nn.Linear(widths[0], widths[1])]
    for source, target in zip(widths[1:], widths[2:], strict=False):
        layers += [activation(), nn.Linear(source, target)]
    return nn.Sequential(*layers)


class Residual(nn.Layer):  # type: ignore[misc]
    def __init__(self, source: int, target: int) -> None:
        super().__init__()
        stride = target // source
        self.long = nn.Sequential(conv(source, target, 3, stride, nn.ReLU), conv(target, target, 3))
        halves = [nn.AvgPool2D(2), conv(source, target, 1)]
        self.short = nn.Sequential(*halves) if stride > 1 else nn.Identity()

    def forward(self, x: Any) -> Any:
        return functional.relu(self.long(x) + self.short(x))


class Merge(nn.Layer):  # type: ignore[misc]
    """Joins two levels of the pyramid."""

    def __init__(self) -> None:
        super().__init__()
        half = WIDTH // 2
        repeats = (conv(half, half, 3, 1, nn.Silu) for _ in range(3))
        self.long = nn.Sequential(conv(2 * WIDTH, half, 1, 1, nn.Silu), *repeats)
        self.short = conv(2 * WIDTH, half, 1, 1, nn.Silu)
        self.widen = conv(half, WIDTH, 1, 1, nn.Silu)

    def forward(self, first: Any, second: Any) -> Any:
        both = paddle.concat([first, second], axis=1)
        return self.widen(self.long(both) + self.short(both))


class PlacedAttention(nn.Layer):  # type: ignore[misc]
    """Only queries and keys see positions, and the three projections are cuts of one weight."""

    def __init__(self) -> None:
        super().__init__()
        self.weight = self.create_parameter([WIDTH, 3 * WIDTH])
        self.bias = self.create_parameter([3 * WIDTH], is_bias=True)
        self.join = nn.Linear(WIDTH, WIDTH)
        self.norm = nn.LayerNorm(WIDTH)

    def project(self, x: Any, part: int) -> Any:
        begin, end = part * WIDTH, (part + 1) * WIDTH
        y = functional.linear(x, self.weight[:, begin:end], self.bias[begin:end])
        return y.reshape([0, 0, HEADS, WIDTH // HEADS]).transpose([0, 2, 1, 3])

    def forward(self, x: Any, positions: Any) -> Any:
        placed = x + positions
        query, key, value = self.project(placed, 0), self.project(placed, 1), self.project(x, 2)
        scores = paddle.matmul(query, key, transpose_y=True) * (WIDTH // HEADS) ** -0.5
        mixed = paddle.matmul(functional.softmax(scores), value).transpose([0, 2, 1, 3])
        return self.norm(x + self.join(mixed.reshape([0, 0, WIDTH])))


class FeedForward(nn.Layer):  # type: ignore[misc]
    def __init__(self, activation: Any) -> None:
        super().__init__()
        self.layers = perceptron(WIDTH, 4 * WIDTH, WIDTH, activation=activation)
        self.norm = nn.LayerNorm(WIDTH)

    def forward(self, x: Any) -> Any:
        return self.norm(x + self.layers(x))


class DeformableAttention(nn.Layer):  # type: ignore[misc]
    """Each head of a query samples every level at a few points around the query's box."""

    def __init__(self, sides: list[int], queries: int) -> None:
        super().__init__()
        self.sides, self.queries = sides, queries
        self.offsets = nn.Linear(WIDTH, HEADS * len(sides) * POINTS * 2)
        self.weights = nn.Linear(WIDTH, HEADS * len(sides) * POINTS)
        self.values = nn.Linear(WIDTH, WIDTH)
        self.join = nn.Linear(WIDTH, WIDTH)
        self.norm = nn.LayerNorm(WIDTH)

    def forward(self, x: Any, positions: Any, boxes: Any, memory: Any) -> Any:
        placed, levels = x + positions, len(self.sides)
        centres, extents = boxes.reshape([0, 0, 1, 1, 4]).split(2, axis=-1)
        offsets = self.offsets(placed).reshape([0, 0, HEADS, levels * POINTS, 2])
        points = (centres + offsets * extents * (0.5 / POINTS)) * 2 - 1
        points = points.transpose([0, 2, 1, 3, 4]).flatten(0, 1).split(levels, axis=2)
        images = self.values(memory).split([side * side for side in self.sides], axis=1)
        samples = []
        for level in range(levels):
            side = self.sides[level]
            image = images[level].transpose([0, 2, 1]).reshape([-1, WIDTH // HEADS, side, side])
            samples.append(functional.grid_sample(image, points[level], align_corners=False))
        weights = functional.softmax(self.weights(placed).reshape([0, 0, HEADS, levels * POINTS]))
        weights = weights.transpose([0, 2, 1, 3]).flatten(0, 1).unsqueeze(1)
        mixed = (paddle.concat(samples, axis=-1) * weights).sum(-1)
        mixed = mixed.reshape([-1, WIDTH, self.queries]).transpose([0, 2, 1])
        return self.norm(x + self.join(mixed))


class DecoderLayer(nn.Layer):  # type: ignore[misc]
    def __init__(self, sides: list[int], queries: int) -> None:
        super().__init__()
        self.among_queries = PlacedAttention()
        self.over_image = DeformableAttention(sides, queries)
        self.feed_forward = FeedForward(nn.ReLU)
        self.moves = perceptron(WIDTH, WIDTH, WIDTH, 4)

    def forward(self, x: Any, positions: Any, boxes: Any, memory: Any) -> Any:
        x = self.over_image(self.among_queries(x, positions), positions, boxes, memory)
        x = self.feed_forward(x)
        logits = paddle.log(boxes.clip(1e-5, 1) / (1 - boxes).clip(1e-5, 1))
        return x, functional.sigmoid(logits + self.moves(x))


def anchor_logits(sides: list[int]) -> Any:
    boxes = np.array(
        [
            [(column + 0.5) / side, (row + 0.5) / side, 0.05 * 2**level, 0.05 * 2**level]
            for level, side in enumerate(sides)
            for row, column in np.ndindex(side, side)
        ],
        np.float32,
    )
    return np.log(boxes / (1 - boxes))[None]


class DetectionTransformer(nn.Layer):  # type: ignore[misc]
    """For one square picture. Its first output is the best scores, which no tie reorders."""

    def __init__(self, side: int = 640, queries: int = 300) -> None:
        super().__init__()
        self.sides, self.queries = [side // stride for stride in STRIDES], queries
        stem = (conv(a, b, 3, s, nn.ReLU) for a, b, s in ((3, 32, 2), (32, 32, 1), (32, 64, 1)))
        self.stem = nn.Sequential(*stem, nn.MaxPool2D(3, 2, 1), Residual(64, 64), Residual(64, 64))
        widths = (128, 256, 512)
        self.stages = nn.LayerList(
            [nn.Sequential(Residual(width // 2, width), Residual(width, width)) for width in widths]
        )
        self.entries = nn.LayerList([conv(width, WIDTH, 1) for width in widths])
        self.positions = self.create_parameter([1, self.sides[-1] ** 2, WIDTH])
        self.attention = PlacedAttention()
        self.feed_forward = FeedForward(nn.GELU)
        self.laterals = nn.LayerList([conv(WIDTH, WIDTH, 1, 1, nn.Silu) for _ in range(2)])
        self.shrinks = nn.LayerList([conv(WIDTH, WIDTH, 3, 2, nn.Silu) for _ in range(2)])
        self.merges = nn.LayerList([Merge() for _ in range(4)])
        self.exits = nn.LayerList([conv(WIDTH, WIDTH, 1) for _ in widths])
        anchors = anchor_logits(self.sides)
        initial = nn.initializer.Assign(anchors)
        self.anchors = self.create_parameter(anchors.shape, default_initializer=initial)
        self.candidates = nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.LayerNorm(WIDTH))
        self.first_classes = nn.Linear(WIDTH, CLASSES)
        self.first_moves = perceptron(WIDTH, WIDTH, WIDTH, 4)
        self.box_positions = perceptron(4, 2 * WIDTH, WIDTH)
        self.decoder = nn.LayerList([DecoderLayer(self.sides, queries) for _ in range(3)])
        self.classes = nn.Linear(WIDTH, CLASSES)

    def encode(self, x: Any) -> Any:
        second = self.stages[0](self.stem(x))
        third = self.stages[1](second)
        fine, middle = self.entries[0](second), self.entries[1](third)
        tokens = self.entries[2](self.stages[2](third)).flatten(2).transpose([0, 2, 1])
        tokens = self.feed_forward(self.attention(tokens, self.positions)).transpose([0, 2, 1])
        coarse = self.laterals[0](tokens.reshape([0, 0, self.sides[-1], self.sides[-1]]))
        middle = self.merges[0](functional.interpolate(coarse, scale_factor=2.0), middle)
        middle = self.laterals[1](middle)
        fine = self.merges[1](functional.interpolate(middle, scale_factor=2.0), fine)
        middle = self.merges[2](self.shrinks[0](fine), middle)
        levels = [fine, middle, self.merges[3](self.shrinks[1](middle), coarse)]
        flat = [self.exits[i](levels[i]).flatten(2).transpose([0, 2, 1]) for i in range(3)]
        return paddle.concat(flat, axis=1)

    def forward(self, x: Any) -> Any:
        memory = self.encode(x)
        candidates = self.candidates(memory)
        best = self.first_classes(candidates).max(-1).topk(self.queries)[1].flatten()
        boxes = functional.sigmoid(self.first_moves(candidates) + self.anchors).gather(best, axis=1)
        queries = candidates.gather(best, axis=1)
        for layer in self.decoder:
            queries, boxes = layer(queries, self.box_positions(boxes), boxes, memory)
        scores, found = functional.sigmoid(self.classes(queries)).flatten(1).topk(self.queries)
        return scores, found, boxes
