"""A compiled model."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from paddle_ops import _arguments, _core, _model, _options, _plugins
from paddle_ops._arguments import PathLike
from paddle_ops._errors import ArgumentTypeError
from paddle_ops._model import Model
from paddle_ops._options import Options
from paddle_ops._ports import Port, arrange, list_names, to_ports
from paddle_ops._profiler import Profiler, handle_of

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Predictor:
    """Runs a model on inputs of any size.

    Any number of threads may call one predictor, and each gets its own answer. A pickle holds the
    model's path and the options, or else the whole `Model`, and is compiled again when it is read.

    Args:
        model: A folder, a prefix, a program file, `hf://OWNER/NAME` or a `Model`.
        params: The parameter file or folder, if it is not beside the program.
        **options: See `Options`.

    Attributes:
        inputs: Names, dtypes and declared shapes, in feed order.
        outputs: The same, in fetch order.
    """

    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]

    def __init__(
        self, model: PathLike | Model, params: PathLike | None = None, **options: Unpack[Options]
    ) -> None:
        self._options = _options.check(options)
        core_options = _options.to_core(self._options)
        self._source: tuple[str | Model, str | None]
        if isinstance(model, Model):
            self._source = _model.as_model(model, params), None
            self._handle = _core.compile_model(model._handle, False, core_options)
        else:
            self._source = files = _model.locate(model, params)
            self._handle = _core.compile_model(_model.read(files), True, core_options)
        self.inputs = to_ports(self._handle.inputs())
        self.outputs = to_ports(self._handle.outputs())

    def __call__(self, /, *inputs: object, **named: object) -> list[Any]:
        """The same as `run`, with the inputs by position or by keyword."""
        if named or len(inputs) != len(self.inputs):
            inputs = arrange(self.inputs, inputs, named)
        return self._handle.run(inputs, None, None, None, False)

    def run(
        self,
        inputs: Mapping[str, object] | None = None,
        *,
        timeout: float | None = None,
        profiler: Profiler | None = None,
        stream: int | None = None,
        outputs_on_device: bool = False,
    ) -> list[Any]:
        """Returns the outputs in fetch order. They are the caller's to keep and to change.

        Args:
            inputs: Arrays by name. One that is dense and of the declared dtype is read in place,
                and must not change during the call; any other is converted. One on the predictor's
                GPU is never converted.
            timeout: Seconds, after which the run raises `TimedOutError`.
            profiler: Records the run.
            stream: The handle of a CUDA stream, after whose work the run starts. With arrays on a
                GPU, it is otherwise the default stream.
            outputs_on_device: Gives DLPack arrays on the GPU, as for `torch.from_dlpack`.
        """
        if inputs is None:
            inputs = {}
        elif type(inputs) is not dict and not isinstance(inputs, Mapping):
            raise ArgumentTypeError(
                f"run() takes a dictionary with the inputs {list_names(self.inputs)}; "
                "to give them by position, call the predictor"
            )
        return self._handle.run(
            arrange(self.inputs, (), inputs),
            None if timeout is None else _arguments.real("timeout", timeout),
            None if profiler is None else handle_of(profiler),
            None if stream is None else _arguments.integer("stream", stream),
            _arguments.flag("outputs_on_device", outputs_on_device),
        )

    def clone(self) -> Predictor:
        """Shares the weights and the threads, but not the state that a model keeps between runs."""
        clone = object.__new__(type(self))
        vars(clone).update(vars(self), _handle=self._handle.clone())
        return clone

    def cancel(self) -> None:
        """Makes the runs in progress, on every thread, raise `CancelledError`."""
        self._handle.cancel()

    def release_memory(self) -> int:
        """Frees the working memory, which fits the largest input so far. Returns its bytes."""
        return self._handle.release_memory()

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (list(_plugins.loaded), self._source, self._options)

    def __repr__(self) -> str:
        return f"<Predictor from {list_names(self.inputs)} to {list_names(self.outputs)}>"


def _unpickle(
    plugins: list[str], source: tuple[str | Model, str | None], options: Options
) -> Predictor:
    for plugin in plugins:
        _plugins.load_plugin(plugin)
    return Predictor(*source, **options)
