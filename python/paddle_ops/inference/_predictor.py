"""Paddle's predictor, with its handles, over ours."""

from __future__ import annotations

import weakref
from collections.abc import Sequence
from time import monotonic
from typing import Literal, overload

from paddle_ops import _arguments, _predictor
from paddle_ops._arrays import Array
from paddle_ops._errors import InvalidArgumentError, NotFoundError
from paddle_ops._profiler import Profiler
from paddle_ops.inference._config import Config
from paddle_ops.inference._tensor import Tensor

# Some hosts shrink after every run, and would then spend much of their time on page faults.
_SECONDS_BETWEEN_SHRINKS = 5.0


class Predictor:
    """A model with a handle for each input and output. Give each thread a `clone()`."""

    def __init__(self, config: Config) -> None:
        self._start(_arguments.instance("config", config, Config)._compile(), config._profile)

    def _start(self, own: _predictor.Predictor, is_profiled: bool) -> None:
        self._own = own
        self._inputs = {port.name: Tensor(port, is_input=True) for port in own.inputs}
        self._outputs = {port.name: Tensor(port, is_input=False) for port in own.outputs}
        self._next_shrink = -float("inf")
        self._profiler = Profiler() if is_profiled else None
        if self._profiler is not None:
            weakref.finalize(self, _write_profile, self._profiler)

    def get_input_names(self) -> list[str]:
        """Returns them in feed order."""
        return [port.name for port in self._own.inputs]

    def get_output_names(self) -> list[str]:
        """Returns them in fetch order."""
        return [port.name for port in self._own.outputs]

    def get_input_handle(self, name: str, /) -> Tensor:
        """The handle lasts as long as the predictor."""
        return _handle(self._inputs, name, "input")

    def get_output_handle(self, name: str, /) -> Tensor:
        """The handle shows each later run's result. Only the model's outputs have one."""
        return _handle(self._outputs, name, "output")

    @overload
    def run(self) -> Literal[True]: ...
    @overload
    def run(self, inputs: Sequence[object]) -> list[Array]: ...
    def run(self, inputs: Sequence[object] | None = None) -> Literal[True] | list[Array]:
        """Runs on the handles' values. Given arrays in feed order, it returns the outputs too."""
        if inputs is not None:
            if len(inputs) != len(self._inputs):
                raise InvalidArgumentError(
                    f"the model takes {len(self._inputs)} inputs, not {len(inputs)}"
                )
            for handle, value in zip(self._inputs.values(), inputs, strict=True):
                handle.copy_from_cpu(value)
        for handle in self._outputs.values():
            handle._array = None
        values = {name: handle._value() for name, handle in self._inputs.items()}
        results = self._own.run(values, profiler=self._profiler)
        for port, result in zip(self._own.outputs, results, strict=True):
            self._outputs[port.name]._deliver(result)
        if inputs is None:
            return True
        return [self._outputs[name].copy_to_cpu() for name in self.get_output_names()]

    def clone(self) -> Predictor:
        """Shares the weights, and has its own inputs and outputs."""
        clone = object.__new__(Predictor)
        clone._start(self._own.clone(), self._profiler is not None)
        return clone

    def try_shrink_memory(self) -> int:
        """Frees the working memory, at most once in five seconds, and returns its bytes."""
        now = monotonic()
        if now < self._next_shrink:
            return 0
        self._next_shrink = now + _SECONDS_BETWEEN_SHRINKS
        return self._own.release_memory()

    def clear_intermediate_tensor(self) -> None:
        """The same as `try_shrink_memory`. Both keep the inputs and the outputs."""
        self.try_shrink_memory()


class PredictorPool:
    """A predictor and its clones, one for each thread."""

    def __init__(self, config: Config, size: int = 1) -> None:
        count = _arguments.integer("size", size, least=1)
        first = Predictor(config)
        self._predictors = [first, *(first.clone() for _ in range(count - 1))]

    def retrieve(self, index: int, /) -> Predictor:
        """Returns the same predictor each time for an index."""
        return self._predictors[_arguments.integer("index", index, most=len(self._predictors) - 1)]


def create_predictor(config: Config, /) -> Predictor:
    """Loads and compiles the model that `config` names."""
    return Predictor(config)


def _handle(handles: dict[str, Tensor], name: str, side: str) -> Tensor:
    if name not in handles:
        raise NotFoundError(f"the model has no {side} '{name}'; its {side}s are: {list(handles)}")
    return handles[name]


def _write_profile(profiler: Profiler) -> None:
    if profiler.summary():
        with open("profile.log", "w", encoding="utf-8") as log:
            log.write(str(profiler))
