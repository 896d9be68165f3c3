"""A program and its weights, before they are compiled."""

import os
from typing import Any, TypeAlias

from paddle_ops import _arguments, _core, _hub
from paddle_ops._arguments import PathLike
from paddle_ops._arrays import Array
from paddle_ops._errors import (
    ArgumentTypeError,
    InvalidArgumentError,
    UnavailableError,
    reading_files,
)
from paddle_ops._ports import Port, to_ports

Files: TypeAlias = tuple[str, str | None]


def locate(model: object, params: object) -> Files:
    return _hub.locate("model", model), None if params is None else _hub.locate("params", params)


def read(files: Files) -> _core.Model:
    with reading_files():
        return _core.load_model(files[0], files[1] or "")


class Model:
    """A model in memory. It never changes, and it pickles with its weights.

    Args:
        model: A folder, a prefix, a program file or `hf://OWNER/NAME`.
        params: The parameter file or folder, if it is not beside the program.
    """

    def __init__(self, model: PathLike, params: PathLike | None = None) -> None:
        self._handle = read(locate(model, params))

    @classmethod
    def _of(cls, handle: _core.Model) -> "Model":
        model = cls.__new__(cls)
        model._handle = handle
        return model

    @classmethod
    def from_bytes(cls, program: bytes, params: bytes = b"") -> "Model":
        """Reads the contents of a program file, in any format, and of its parameter file."""
        for content in (program, params):
            if not isinstance(content, bytes | bytearray | memoryview):
                raise ArgumentTypeError(f"a model's files are bytes, not {type(content).__name__}")
        return cls._of(_core.parse_model(bytes(program), bytes(params)))

    @property
    def inputs(self) -> tuple[Port, ...]:
        """In feed order."""
        return to_ports(self._handle.inputs())

    @property
    def outputs(self) -> tuple[Port, ...]:
        """In fetch order."""
        return to_ports(self._handle.outputs())

    def parameters(self) -> dict[str, Array]:
        """Returns a copy of each weight, by name."""
        return self._handle.parameters()

    def save(self, path: PathLike, *, replace: bool = True) -> None:
        """Writes the program to `path`, and the weights beside it as a `.pdiparams` file.

        `path` ends in `.pdmodel` or `.pbtxt`, or in `.json` for a model that was loaded from such a
        file. The folder is made if need be. The files that the model came from are never changed.
        """
        file = _arguments.path("path", path)
        original = ""
        if file.endswith(".json"):
            original = os.fspath(next(iter(self._handle.sources()), ""))
        if not (original.endswith(".json") or file.endswith((".pdmodel", ".pbtxt"))):
            raise InvalidArgumentError(
                f"cannot write '{path}': name a .pdmodel or .pbtxt file, or a .json file for a "
                "model that was loaded from one"
            )
        try:
            os.makedirs(os.path.dirname(file), exist_ok=True)
        except OSError as error:
            raise UnavailableError(f"cannot write '{path}': {error.strerror}") from error
        self._handle.save(file, _arguments.flag("replace", replace), original)

    def __reduce__(self) -> tuple[Any, ...]:
        # These take long to import, and few programs pickle a model.
        import pathlib
        import tempfile

        with tempfile.TemporaryDirectory() as folder:
            program = pathlib.Path(folder, "model.pdmodel")
            self.save(program)
            params = program.with_suffix(".pdiparams")
            contents = program.read_bytes(), params.read_bytes() if params.exists() else b""
        return Model.from_bytes, contents


def as_model(model: PathLike | Model, params: PathLike | None) -> Model:
    if not isinstance(model, Model):
        return Model(model, params)
    if params is not None:
        raise InvalidArgumentError("a Model has its weights already, so it takes no params")
    return model
