"""Indexing and Python's operators on tensors, which have no examples of their own."""

import itertools
import operator
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import paddle
from calls import Call

RANDOM = np.random.default_rng(0)
VALUES = RANDOM.uniform(-3, 3, (5, 5, 4)).astype(np.float32)
# An array is an input of the model.
INDICES = {
    "int": -2,
    "slice": slice(1, None, 2),
    "reversed": slice(None, None, -2),
    "all": slice(None),
    "empty": slice(3, 3),
    "none": None,
    "ellipsis": ...,
    "list": [3, 0],
    "tensor": np.array([4, 1]),
    "scalar": np.array(2),
    "mask": np.array([True, False, False, True, False]),
}
OPERATORS = "add sub mul truediv floordiv mod pow lt ge eq and_ or_ xor lshift rshift".split()
OPERANDS = {
    "float32": VALUES[0],
    "float64": VALUES[1].astype(np.float64),
    "int32": RANDOM.integers(1, 6, (5, 4), np.int32),
    "int64": RANDOM.integers(-9, 0, (4,)),
    "int": 3,
    "float": -0.7,
}


def read(x: Any, *index: Any) -> Any:
    return x[index]


def write(x: Any, value: Any, *index: Any) -> Any:
    if not paddle.in_dynamic_mode():
        return paddle.static.setitem(x + 0, index, value)
    x = x.clone()
    x[index] = value
    return x


def indexing(first: str) -> Iterator[tuple[str, Call]]:
    for second, other in INDICES.items():
        index = [INDICES[first], other]
        yield f"read_{second}", Call(read, ([VALUES, *index], {}), has_open_batch=True)
        yield f"fill_{second}", Call(write, ([VALUES, 7.5, *index], {}))
        yield f"write_{second}", Call(write, ([VALUES, VALUES[0, 0], *index], {}))


def arithmetic(name: str) -> Iterator[tuple[str, Call]]:
    for (left, a), (right, b) in itertools.product(OPERANDS.items(), repeat=2):
        if isinstance(a, np.ndarray) or isinstance(b, np.ndarray):
            yield f"{left}_{right}", Call(getattr(operator, name), ([a, b], {}))


GROUPS: dict[str, Callable[[], Iterator[tuple[str, Call]]]] = {
    f"index.{name}": partial(indexing, name) for name in INDICES
} | {f"operator.{name}": partial(arithmetic, name) for name in OPERATORS}
