"""One operator call with seeded inputs."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

RANDOM = np.random.default_rng(0)


@dataclass
class Data:
    array: Any
    lod: list[list[int]] = field(default_factory=list)
    # Whether it is recorded again in every dtype that Paddle takes.
    varies: bool = False


@dataclass
class Case:
    type: str
    inputs: dict[str, list[Data]]
    # "Slot", "Slot*2" for a list, or "~Slot" for one that is not compared.
    outputs: list[str]
    attrs: dict[str, Any]
    # For an operator that Paddle does not run on a CPU: its result as a function of X.
    reference: Any = None


CASES: list[Case] = []


def case(types: str, outputs: str = "Out", reference: Any = None, **arguments: Any) -> None:
    """Adds a case for each type. Arguments that are Data are inputs; others are attributes."""
    lists = {k: v if isinstance(v, list) else [v] for k, v in arguments.items()}
    inputs = {k: v for k, v in lists.items() if v and isinstance(v[0], Data)}
    attrs = {k.rstrip("_"): v for k, v in arguments.items() if k not in inputs}
    CASES.extend(Case(name, inputs, outputs.split(), attrs, reference) for name in types.split())


def f(*shape: int, low: float = -1, high: float = 1, lod: Any = ()) -> Data:
    """Random float32 values, in steps that are short as text and exact in float16."""
    steps = RANDOM.integers(round(low * 64), round(high * 64), shape, endpoint=True)
    return Data(np.asarray(steps / 64, np.float32), list(lod))


def t(*shape: int, low: float = -4, high: float = 4, lod: Any = ()) -> Data:
    """Like f, in every dtype."""
    return Data(f(*shape, low=low, high=high).array, list(lod), varies=True)


def of(values: Any, dtype: str = "float32", lod: Any = ()) -> Data:
    return Data(np.asarray(values, dtype), list(lod))


def i32(*values: Any) -> Data:
    return of(values, "int32")


def i64(*values: Any) -> Data:
    return of(values, "int64")
