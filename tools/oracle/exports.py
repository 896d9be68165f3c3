"""Networks that the installed Paddle exports, to be run by both."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import paddle
from attention_nets import CachedDecoder, shifted_windows
from case import RANDOM, Data, f, of
from detection_transformer import DetectionTransformer
from paddle import nn
from paddle.static import InputSpec
from runtimes import Model

VOCABULARY = 50


class Encoder(nn.Layer):  # type: ignore[misc]
    """BERT's structure: embeddings, masked attention layers and a pooler."""

    def __init__(self, width: int = 64, heads: int = 4, layers: int = 2) -> None:
        super().__init__()
        self.words = nn.Embedding(VOCABULARY, width, padding_idx=0)
        self.positions = nn.Embedding(512, width)
        self.norm = nn.LayerNorm(width)
        layer = nn.TransformerEncoderLayer(width, heads, 4 * width, activation="gelu")
        self.encoder = nn.TransformerEncoder(layer, layers)
        self.pooler = nn.Linear(width, width)

    def forward(self, x: Any) -> Any:
        mask = ((x == 0).astype("float32") * -1e4).unsqueeze([1, 2])
        positions = paddle.cumsum(paddle.ones_like(x), axis=1) - 1
        hidden = self.encoder(self.norm(self.words(x) + self.positions(positions)), mask)
        return hidden, paddle.tanh(self.pooler(hidden[:, 0]))


class VisionBlock(nn.Layer):  # type: ignore[misc]
    """A block of ViT, which cuts all three of Q, K and V from one projection."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads, self.depth = heads, width // heads
        self.norm = nn.LayerNorm(width)
        self.project = nn.Linear(width, 3 * width)
        self.join = nn.Linear(width, width)
        self.mlp = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width)
        )

    def forward(self, x: Any) -> Any:
        parts = self.project(self.norm(x)).reshape([0, 0, 3, self.heads, self.depth])
        parts = parts.transpose([2, 0, 3, 1, 4])
        scores = parts[0].matmul(parts[1].transpose([0, 1, 3, 2])) * self.depth**-0.5
        mixed = nn.functional.softmax(scores).matmul(parts[2]).transpose([0, 2, 1, 3])
        x = x + self.join(mixed.reshape([0, 0, self.heads * self.depth]))
        return x + self.mlp(x)


class VisionTransformer(nn.Layer):  # type: ignore[misc]
    """ViT's structure, for pictures of 224x224."""

    def __init__(self, width: int = 48, heads: int = 3, layers: int = 2) -> None:
        super().__init__()
        self.patches = nn.Conv2D(3, width, 16, stride=16)
        self.positions = self.create_parameter([1, 196, width])
        self.blocks = nn.Sequential(*(VisionBlock(width, heads) for _ in range(layers)))
        self.head = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 1000))

    def forward(self, x: Any) -> Any:
        patches = self.patches(x).flatten(2).transpose([0, 2, 1])
        return self.head(self.blocks(patches + self.positions).mean(1))


class GreedyDecoder(nn.Layer):  # type: ignore[misc]
    """Stops once every sequence has produced a token below 5."""

    def __init__(self) -> None:
        super().__init__()
        self.words = nn.Embedding(VOCABULARY, 16)
        self.cell = nn.GRUCell(16, 16)
        self.head = nn.Linear(16, VOCABULARY)

    def forward(self, x: Any) -> Any:
        state = x
        token = paddle.argmax(self.head(x), axis=-1)
        ended = token < 0
        tokens = []
        step = paddle.zeros([1], "int64")
        while step < 40:
            _, state = self.cell(self.words(token) * 8, state)
            token = paddle.argmax(self.head(state), axis=-1)
            tokens.append(token)
            ended = paddle.logical_or(ended, token < 5)
            if paddle.all(ended):
                break
            step = step + 1
        return paddle.stack(tokens, axis=1), state


class Branches(nn.Layer):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Linear(4, 4)
        self.second = nn.Linear(4, 2)

    def forward(self, x: Any) -> Any:
        if x.mean() > 0:
            y = self.first(x)
            if x.max() > 2:
                y = paddle.tanh(y)
            else:
                y = paddle.concat([y, x], axis=0)
        elif x.min() < -2:
            y = x * 3
        else:
            y = self.first(paddle.exp(x))
        return self.second(y)


class Recurrent(nn.Layer):  # type: ignore[misc]
    def __init__(self, kind: Any) -> None:
        super().__init__()
        self.rnn = kind(12, 20, num_layers=2, direction="bidirect")

    def forward(self, x: Any) -> Any:
        return self.rnn(x)


@dataclass
class Export:
    make: Callable[[], Any]
    spec: list[int | None]
    samples: list[Data]

    def save(self, prefix: Path) -> Model:
        paddle.seed(0)
        network = self.make()
        network.eval()
        spec = [InputSpec(self.spec, self.samples[0].array.dtype.name, "x")]
        paddle.jit.save(paddle.jit.to_static(network, spec, full_graph=True), str(prefix))
        programs = (prefix.with_suffix(suffix) for suffix in (".json", ".pdmodel"))
        return Model(next(p for p in programs if p.exists()), prefix.with_suffix(".pdiparams"))


def vision(name: str, channels: int = 3, side: int = 224) -> Export:
    samples = [f(batch, channels, side, side) for batch in (1, 2)]
    return Export(getattr(paddle.vision.models, name), [None, channels, side, side], samples)


def tokens(*shape: int) -> Data:
    return of(RANDOM.integers(0, VOCABULARY, shape), "int64")


VISION = {
    name: vision(name)
    for name in "alexnet densenet121 googlenet mobilenet_v1 mobilenet_v2 mobilenet_v3_small "
    "resnet18 resnext50_32x4d shufflenet_v2_x0_5 squeezenet1_1 vgg11 wide_resnet50_2".split()
} | {"inception_v3": vision("inception_v3", side=299), "LeNet": vision("LeNet", 1, 28)}
SEQUENCES = [f(1, 7, 12), f(3, 2, 12)]
RANGES = ((0, 1), (1, 4), (-1, 0), (-4, -1))
OTHERS = {
    "encoder": Export(Encoder, [None, None], [tokens(1, 9), tokens(3, 40)]),
    "vit": Export(VisionTransformer, [None, 3, 224, 224], [f(1, 3, 224, 224), f(2, 3, 224, 224)]),
    "greedy_decoder": Export(GreedyDecoder, [None, 16], [f(1, 16), f(1, 16), f(3, 16)]),
    "swin": Export(shifted_windows, [None, 14, 14, 24], [f(1, 14, 14, 24), f(3, 14, 14, 24)]),
    "rt_detr": Export(lambda: DetectionTransformer(128, 30), [1, 3, 128, 128], [f(1, 3, 128, 128)]),
    "cached_decoder": Export(CachedDecoder, [None, 1, 32], [f(1, 1, 32), f(3, 1, 32)]),
    "branches": Export(Branches, [None, 4], [f(3, 4, low=a, high=b) for a, b in RANGES]),
    "lstm": Export(lambda: Recurrent(nn.LSTM), [None, None, 12], SEQUENCES),
    "gru": Export(lambda: Recurrent(nn.GRU), [None, None, 12], SEQUENCES),
}
