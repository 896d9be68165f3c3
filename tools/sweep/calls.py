"""Finds calls of Paddle's public API by running the examples in its docstrings."""

import contextlib
import doctest
import importlib
import inspect
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any
from unittest import mock

import numpy as np
import paddle

MODULES = "paddle paddle.nn.functional paddle.linalg paddle.fft paddle.signal paddle.vision.ops "
MODULES += "paddle.geometric paddle.incubate.nn.functional paddle.nn"
# These set state, touch files or make tensors from Python's values, and export no operator.
NOT_OPERATIONS = re.compile(
    r"(set|get|enable|disable|is_compiled|from|in)_|(manual_)?seed|save|load|summary|flops|batch$|"
    r"(no_)?grad$|check_shape|create_parameter|read_file|decode_jpeg|to_|as_tensor|asarray|tensor$"
)
UNSAFE_EXAMPLES = re.compile(r"enable_static|distributed|download|pretrained|open\(|requests")
MOST_CALLS = 3
# For a parameter of each name, other values to try. Every flag is also tried the other way.
OPTIONS: dict[str, list[Any]] = {
    "axis": [0, -1],
    "dim": [0, -1],
    "offset": [-1, 2],
    "diagonal": [-2, 1],
    "p": [1, 2.5, float("inf")],
    "stride": [2],
    "dilation": [2],
    "padding": [1, "SAME"],
    "data_format": ["NLC", "NHWC", "NDHWC"],
    "mode": "nearest bilinear bicubic area reflect replicate circular min wrap clip".split(),
    "padding_mode": ["border", "reflection"],
    "reduction": ["none", "sum"],
    "reduce": "add mul mean amin amax".split(),
    "interpolation": "lower higher nearest midpoint".split(),
    "rounding_mode": ["floor", "trunc"],
    "norm": ["ortho", "forward"],
    "decimals": [-1, 2],
    "epsilon": [0.25],
    "alpha": [0.375],
    "beta": [1.5],
    "threshold": [0.75],
}
FIXED_FLAGS = "training inplace stop_gradient requires_grad pin_memory sparse sorted".split()


@dataclass
class Call:
    function: Callable[..., Any]
    # The positional and the named ones. An array among them is an input of the model.
    arguments: tuple[list[Any], dict[str, Any]]
    has_open_batch: bool = False
    # Floats are cast to it inside the model, and back, since NumPy lacks bfloat16.
    inner_dtype: str | None = None

    def inputs(self) -> list[Any]:
        return [x for x in paddle.utils.flatten(self.arguments) if isinstance(x, np.ndarray)]

    def on(self, inputs: list[Any]) -> tuple[list[Any], dict[str, Any]]:
        """The arguments, with these in place of the arrays."""
        rest = iter(inputs)
        leaves = paddle.utils.flatten(self.arguments)
        filled = [next(rest) if isinstance(x, np.ndarray) else x for x in leaves]
        positional, named = paddle.utils.pack_sequence_as(self.arguments, filled)
        return positional, named

    def with_floats(self, change: Callable[[Any], Any]) -> "Call":
        inputs = [np.asarray(change(x)) if x.dtype.kind == "f" else x for x in self.inputs()]
        return replace(self, arguments=self.on(inputs))


def public_names() -> Iterator[tuple[str, str]]:
    """Each function's or layer's module and name, once."""
    seen = set()
    for path in MODULES.split():
        module = importlib.import_module(path)
        for name in sorted(module.__all__):
            item = getattr(module, name, None)
            is_layer = inspect.isclass(item) and issubclass(item, paddle.nn.Layer)
            is_wanted = is_layer if module is paddle.nn else inspect.isroutine(item)
            is_skipped = NOT_OPERATIONS.match(name) or name.endswith("_") or id(item) in seen
            if is_wanted and not is_skipped:
                seen.add(id(item))
                yield path, name


def documented_calls(module: Any, name: str) -> list[Call]:
    item = getattr(module, name)
    # Python's parser refuses the directives of Paddle's own, such as REQUIRES(env:GPU).
    text = re.sub(r"#\s*doctest:.*", "", item.__doc__ or "")
    try:
        examples = doctest.DocTestParser().get_examples(text)
    except ValueError:
        return []
    lines = [example.source for example in examples if "set_device" not in example.source]
    if UNSAFE_EXAMPLES.search("".join(lines)):
        return []
    owner, attribute = (item, "forward") if inspect.isclass(item) else (module, name)
    original = getattr(owner, attribute)
    calls = []

    def record(*positional: Any, **named: Any) -> Any:
        function, rest = (
            (positional[0], positional[1:]) if owner is item else (original, positional)
        )
        arguments = paddle.utils.map_structure(
            lambda x: np.array(x.numpy()) if isinstance(x, paddle.Tensor) else x,
            (list(rest), named),
        )
        result = original(*positional, **named)
        calls.append(Call(function, arguments))
        return result

    names = {"paddle": paddle, "np": np}
    with mock.patch.object(owner, attribute, record), contextlib.redirect_stdout(io.StringIO()):
        for line in lines:
            # Some lines need a GPU, and later ones may do without them.
            with contextlib.suppress(Exception):
                exec(line, names)
    return calls[: MOST_CALLS - 1] + calls[MOST_CALLS - 1 :][-1:]


def with_other_options(call: Call) -> Iterator[tuple[str, Call]]:
    try:
        signature = inspect.signature(call.function)
        given = signature.bind(*call.arguments[0], **call.arguments[1]).arguments
    except (TypeError, ValueError):
        return
    for key, parameter in signature.parameters.items():
        present = given.get(key, parameter.default)
        is_flag = isinstance(present, bool) and key not in FIXED_FLAGS
        for value in [not present] if is_flag else OPTIONS.get(key, []):
            if not isinstance(present, np.ndarray) and value != present:
                bound = inspect.BoundArguments(signature, given | {key: value})
                yield f"{key}={value}", replace(call, arguments=(list(bound.args), bound.kwargs))


def variants(call: Call, module: Any, name: str) -> Iterator[tuple[str, Call]]:
    """The call on other values and dtypes, in place, and with each option changed."""
    random = np.random.default_rng(0)
    # Examples are full of whole numbers and ties. Shrinking keeps most values in their domain.
    call = call.with_floats(lambda x: (x * random.uniform(0.5, 1, x.shape)).astype(x.dtype))
    yield "open_batch", replace(call, has_open_batch=True)
    if module is paddle.nn:
        return
    if in_place := getattr(module, f"{name}_", None):
        yield "in_place", replace(call, function=lambda x, *a, **k: in_place(x.clone(), *a, **k))
    if any(x.dtype.kind == "f" for x in call.inputs()):
        factors = {"float64": 1, "float16": 1, "int32": -4, "int64": 4, "complex64": 1 - 0.75j}
        for dtype, factor in factors.items():
            yield dtype, call.with_floats(lambda x, d=dtype, f=factor: (x * f).astype(d))  # type: ignore[misc]
        yield "bfloat16", replace(call.with_floats(np.float32), inner_dtype="bfloat16")
    elif call.inputs():
        first, *others = call.inputs()
        for dtype in ("float32", "int32"):
            yield dtype, replace(call, arguments=call.on([first.astype(dtype), *others]))
    yield from with_other_options(call)
