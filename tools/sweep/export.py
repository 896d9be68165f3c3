"""Writes a call as a model with its inputs and answers, if Paddle can export and run it."""

import shutil
from pathlib import Path
from typing import Any

import numpy as np
import paddle
from calls import Call

MOST_BYTES = 1 << 21


class Model(paddle.nn.Layer):  # type: ignore[misc]
    def __init__(self, call: Call) -> None:
        super().__init__()
        # This makes a layer's parameters the model's.
        self.function = call.function

        def run(inputs: list[Any]) -> list[Any]:
            if dtype := call.inner_dtype:
                inputs = [x.astype(dtype) if x.dtype == paddle.float32 else x for x in inputs]
            positional, named = call.on(inputs)
            results = paddle.utils.flatten(call.function(*positional, **named))
            tensors = [x for x in results if hasattr(x, "stop_gradient")]
            return [x.astype("float32") if x.dtype == paddle.bfloat16 else x for x in tensors]

        self.run = paddle.jit.not_to_static(run)

    def forward(self, inputs: list[Any]) -> list[Any]:
        return self.run(inputs)  # type: ignore[no-any-return]


def answers(function: Any, inputs: list[Any]) -> list[Any]:
    with paddle.no_grad():
        results = function([paddle.to_tensor(x.copy()) for x in inputs])
    return [np.array(x.numpy()) for x in paddle.utils.flatten(results)]


def agree(first: list[Any], second: list[Any], in_values: bool = True) -> bool:
    return len(first) == len(second) and all(
        (a.shape, a.dtype) == (b.shape, b.dtype)
        and (not in_values or np.allclose(a, b, 1e-3, 1e-5, equal_nan=True))
        for a, b in zip(first, second, strict=True)
    )


def try_export(call: Call, folder: Path, is_random: bool) -> bool:
    # A model needs an input, even to fill a tensor.
    inputs = call.inputs() or [np.zeros(1, np.float32)]
    model = Model(call)
    model.eval()
    eager = answers(model, inputs)
    if not eager or sum(x.nbytes for x in inputs + eager) > MOST_BYTES:
        return False
    is_random = is_random or not all(agree(eager, answers(model, inputs)) for _ in range(4))
    specs = []
    for i, x in enumerate(inputs):
        is_open = call.has_open_batch and x.ndim > 0 and len(x) > 1
        specs.append(
            paddle.static.InputSpec(
                [-1, *x.shape[1:]] if is_open else x.shape, x.dtype.name, f"x{i}"
            )
        )
    paddle.jit.save(model, str(folder / "model"), [specs], skip_prune_program=not call.inputs())
    loaded = paddle.jit.load(str(folder / "model"))
    saved = answers(lambda tensors: loaded(*tensors), inputs)
    # Where Paddle disagrees with itself, there is no right answer.
    if not agree(eager, saved, not is_random):
        return False
    for i, x in enumerate(inputs):
        np.save(folder / f"x{i}.npy", x)
    np.savez(folder / ("shapes.npz" if is_random else "answers.npz"), *saved)
    return True


def export(call: Call, folder: Path, is_random: bool) -> None:
    """Of a random call, only the shapes and dtypes of the answers count."""
    try:
        if try_export(call, folder, is_random):
            return
    except Exception as error:
        print(folder.name, str(error).strip()[-200:])
    paddle.disable_static()
    shutil.rmtree(folder, ignore_errors=True)
