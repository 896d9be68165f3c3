"""How a model is compiled, and where it runs."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, TypedDict

from paddle_ops import _arguments, _core
from paddle_ops._arguments import PathLike
from paddle_ops._errors import ArgumentTypeError


class Options(TypedDict, total=False):
    """The keyword arguments that `Predictor`, `grad` and `Trainer` share.

    Attributes:
        threads: For one run, the caller included. The default, 0, is every CPU of the process.
        place: "cpu", the default, or "cuda:N".
        precision: "bfloat16" rounds the operands of products, on a CPU that is faster so. On a
            GPU, it and "float16" also store the tensors between them in that type.
        seed: Makes random operators repeat their sequence, unless it is 0. It also seeds dropout.
        optimize: False runs the file's operators one by one.
        fetch: Variables to give instead of the model's outputs.
        memory_limit: The bytes that compiling may hold, and again each run. 0 is no limit.
        file_folder: The only folder in which `save` and `load` operators work.
        dump_passes: A folder for a listing of the program after each pass.
        use_mkldnn: Takes convolutions and products from the oneDNN module.
        allow_tf32: Lets a GPU round the operands of products to 10 bits of mantissa.
    """

    threads: int
    place: str
    precision: Literal["float32", "bfloat16", "float16"]
    seed: int
    optimize: bool
    fetch: str | Sequence[str]
    memory_limit: int
    file_folder: PathLike
    dump_passes: PathLike
    use_mkldnn: bool
    allow_tf32: bool


_CHECKS: dict[str, Callable[[str, object], object]] = {
    "threads": lambda name, value: _arguments.integer(name, value, most=1024),
    "place": _arguments.text,
    "precision": _arguments.text,
    "seed": _arguments.integer,
    "optimize": _arguments.flag,
    "fetch": _arguments.names,
    "memory_limit": _arguments.integer,
    "file_folder": _arguments.path,
    "dump_passes": _arguments.path,
    "use_mkldnn": _arguments.flag,
    "allow_tf32": _arguments.flag,
}


def check(options: Mapping[str, object]) -> dict[str, Any]:
    """Returns them as plain values that can be pickled. None leaves an option at its default."""
    for name in options:
        if name not in _CHECKS:
            raise ArgumentTypeError(f"'{name}' is not an option; they are: {', '.join(_CHECKS)}")
    return {k: _CHECKS[k](k, value) for k, value in options.items() if value is not None}


def to_core(checked: Mapping[str, Any]) -> _core.Options:
    # Importing `logging` would take longer than importing all of this package.
    from paddle_ops import _logs

    options = _core.Options()
    options.set_verbosity(_logs.verbosity())
    for name, value in checked.items():
        if name == "place":
            options.set_place(value)
        elif name == "precision":
            options.set_precision(value)
        else:
            setattr(options, name, value)
    return options
