"""Networks that Paddle trains. As a script, it is Paddle's counterpart of train_worker."""

import json
import shutil
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import downloaded_nets
import numpy as np
import paddle
from paddle import nn

BATCHES = 5


def small_cnn(smooth: bool = False) -> Any:
    """If smooth, it has no kink at which rounding could send a gradient another way."""

    def stage(inputs: int, outputs: int) -> list[Any]:
        conv = nn.Conv2D(inputs, outputs, 3, padding=1)
        rest = [nn.Swish(), nn.AvgPool2D(2)] if smooth else [nn.ReLU(), nn.MaxPool2D(2)]
        return [conv, nn.BatchNorm2D(outputs), *rest]

    head = [nn.Flatten(), nn.Linear(1024, 10)]
    return nn.Sequential(*stage(3, 16), *stage(16, 32), *stage(32, 64), *head)


# Each has its batch's shape.
NETS: dict[str, tuple[Callable[[], Any], tuple[int, ...]]] = {
    "small_cnn": (small_cnn, (32, 3, 32, 32)),
    "smooth_cnn": (lambda: small_cnn(smooth=True), (32, 3, 32, 32)),
    "mobilenet_v1": (lambda: paddle.vision.models.mobilenet_v1(num_classes=10), (8, 3, 224, 224)),
    "mobilenet_v3_small": (
        lambda: paddle.vision.models.mobilenet_v3_small(num_classes=10),
        (8, 3, 224, 224),
    ),
}


class Training:
    def __init__(self, name: str, dtype: str = "float32") -> None:
        paddle.enable_static()
        paddle.set_default_dtype(dtype)
        paddle.seed(1)
        build, shape = NETS[name]
        self.main, self.startup = paddle.static.Program(), paddle.static.Program()
        with paddle.static.program_guard(self.main, self.startup):
            self.x = paddle.static.data("x", shape)
            self.logits = build()(self.x)
            label = paddle.static.data("label", shape[:1], "int64")
            self.loss = nn.functional.cross_entropy(self.logits, label)
            paddle.optimizer.Momentum(0.01, 0.9).minimize(self.loss)
        self.executor = paddle.static.Executor(paddle.CPUPlace())
        self.executor.run(self.startup)
        random = np.random.default_rng(0)
        self.batches: list[dict[str, Any]] = [
            {
                "x": random.standard_normal(shape, np.float32).astype(dtype),
                "label": random.integers(0, 10, shape[0]),
            }
            for _ in range(BATCHES)
        ]
        self.steps = 0

    def save(self, folder: Path) -> None:
        """Writes what train_worker reads, under Paddle 2.6."""
        prefix = str(folder / "inference")
        paddle.static.save_inference_model(
            prefix, [self.x], [self.logits], self.executor, program=self.main.clone(for_test=True)
        )
        main = self.main.clone()
        main.global_block()._rename_var(self.loss.name, "loss")
        (folder / "main.pdmodel").write_bytes(main.desc.serialize_to_string())
        (folder / "startup.pdmodel").write_bytes(self.startup.desc.serialize_to_string())
        self.save_batches(folder)

    def save_batches(self, folder: Path) -> None:
        for index, batch in enumerate(self.batches):
            for key, array in batch.items():
                np.save(folder / f"{key}{index}.npy", array)

    def run(self, steps: int) -> dict[str, list[float]]:
        reply: dict[str, list[float]] = {"losses": [], "times_ms": []}
        for _ in range(steps):
            start = time.perf_counter()
            (loss,) = self.executor.run(self.main, self.batches[self.steps % BATCHES], [self.loss])
            reply["times_ms"].append((time.perf_counter() - start) * 1e3)
            reply["losses"].append(float(loss))
            self.steps += 1
        return reply


# Each has its batch's shape.
RECOGNISERS = {"ppocr_v2.0_rec_en": (32, 3, 32, 320), "ppocr_v4_rec": (16, 3, 48, 320)}


def text_lines(random: Any, shape: tuple[int, ...]) -> dict[str, Any]:
    """Noise, with labels of up to 15 characters."""
    labels = random.integers(1, 90, (shape[0], 15))
    labels[np.arange(15) >= random.integers(5, 16, (shape[0], 1))] = 0
    return {"x": random.uniform(-1, 1, shape).astype(np.float32), "label": labels}


class FineTuning(Training):
    """A downloaded recogniser, with the CTC loss and Adam on all its parameters.

    Its program is protobuf, for which Paddle 3 needs FLAGS_enable_pir_api=0.
    """

    def __init__(self, name: str, lines: int | None = None) -> None:
        paddle.enable_static()
        self.model = downloaded_nets.recogniser(name)
        net = downloaded_nets.load(self.model)
        self.main, self.startup = net.program, paddle.static.Program()
        names = downloaded_nets.own_names(self.main)
        with paddle.static.program_guard(self.main, self.startup), names:
            label = paddle.static.data("label", (-1, -1), "int64")
            self.loss = downloaded_nets.ctc_loss(net.logits, label)
            for weight in net.trained:
                # The optimiser asks for these, which only a Parameter has.
                weight.trainable, weight.regularizer = True, None
                weight.optimize_attr = {"learning_rate": 1.0}
            paddle.optimizer.Adam(1e-5).minimize(self.loss, parameters=net.trained)
        self.executor = paddle.static.Executor(paddle.CPUPlace())
        self.executor.run(self.startup)
        random = np.random.default_rng(0)
        shape = (lines or RECOGNISERS[name][0], *RECOGNISERS[name][1:])
        self.batches = [text_lines(random, shape) for _ in range(BATCHES)]
        self.steps = 0

    def save(self, folder: Path) -> None:
        for file in (self.model.program, self.model.parameters):
            shutil.copy(str(file), folder)
        self.save_batches(folder)


def training_of(name: str) -> Training:
    return FineTuning(name) if name in RECOGNISERS else Training(name)


if __name__ == "__main__":
    paddle.base.core.set_num_threads(int(sys.argv[2]))
    training = training_of(sys.argv[1])
    for request in sys.stdin:
        print(json.dumps(training.run(int(request))), flush=True)
