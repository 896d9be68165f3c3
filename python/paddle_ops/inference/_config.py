"""Which model a predictor loads, and how."""

from __future__ import annotations

import os
from typing import Any, NoReturn

from paddle_ops import _arguments, _core, _predictor
from paddle_ops._arguments import PathLike
from paddle_ops._errors import InvalidArgumentError, UnsupportedError
from paddle_ops._model import Model
from paddle_ops.inference._enums import PrecisionType
from paddle_ops.inference._tuning import Tuning


def _refuse(device: str) -> NoReturn:
    raise UnsupportedError(f"paddle-ops has no back end for {device}; use the CPU or a CUDA GPU")


def _name(argument: str, path: PathLike) -> str:
    # Paddle takes an empty name for a file that is not given.
    if path != "":
        _arguments.path(argument, path)
    return os.fsdecode(path)


class Config(Tuning):
    """Names a model: `Config(folder)`, `Config(program, params)` or `Config(folder, prefix)`.

    `Config(other)` copies one. A config can make any number of predictors.
    """

    Precision = PrecisionType
    Float32, Int8, Half, Bfloat16 = PrecisionType

    def __init__(self, model: PathLike | Config = "", params: PathLike | None = None, /) -> None:
        self._folder = self._program = self._params = ""
        self._in_memory: Model | None = None
        self._threads = 1
        self._gpu: int | None = None
        self._gpu_precision = "float32"
        self._optimize = True
        self._mkldnn = self._bfloat16 = self._profile = False
        if isinstance(model, Config):
            vars(self).update(vars(model))
        else:
            self.set_model(model, params)

    def set_model(self, model: PathLike, params: PathLike | None = None, /) -> None:
        """Takes the same arguments as the constructor."""
        self._in_memory = None
        if params is None:
            self._folder, self._program, self._params = _name("model", model), "", ""
        else:
            self._folder = ""
            self._program, self._params = _name("model", model), _name("params", params)

    def set_prog_file(self, path: PathLike, /) -> None:
        """Names the program file."""
        self._program = _name("path", path)

    def set_params_file(self, path: PathLike, /) -> None:
        """Names the combined parameter file."""
        self._params = _name("path", path)

    def set_model_buffer(
        self, program: bytes | str, program_size: int, params: bytes, params_size: int, /
    ) -> None:
        """Takes the contents of the two files."""
        content = program.encode() if isinstance(program, str) else program
        self._in_memory = Model.from_bytes(content[:program_size], params[:params_size])

    def model_dir(self) -> str:
        return self._folder

    def prog_file(self) -> str:
        return self._program

    def params_file(self) -> str:
        return self._params

    def model_from_memory(self) -> bool:
        return self._in_memory is not None

    def set_cpu_math_library_num_threads(self, threads: int, /) -> None:
        """The default is 1. A predictor never takes more than the process has CPUs."""
        self._threads = _arguments.integer("threads", threads, least=-(2**31))

    def cpu_math_library_num_threads(self) -> int:
        return self._threads

    def switch_ir_optim(self, x: bool = True) -> None:
        """False runs the file's operators one by one."""
        self._optimize = _arguments.flag("x", x)

    def ir_optim(self) -> bool:
        return self._optimize

    def enable_mkldnn(self) -> None:
        """Is remembered, but our own kernels run."""
        self._mkldnn = True

    def disable_mkldnn(self) -> None:
        """Also undoes `enable_mkldnn_bfloat16`."""
        self._mkldnn = self._bfloat16 = False

    def mkldnn_enabled(self) -> bool:
        return self._mkldnn

    def enable_mkldnn_bfloat16(self) -> None:
        """Chooses `precision="bfloat16"`."""
        self._bfloat16 = True

    enable_onednn, disable_onednn, onednn_enabled = enable_mkldnn, disable_mkldnn, mkldnn_enabled
    enable_onednn_bfloat16 = enable_mkldnn_bfloat16

    def enable_profile(self) -> None:
        """Each predictor writes a table of its runs to `./profile.log` when it is destroyed."""
        self._profile = True

    def enable_use_gpu(
        self,
        memory_pool_init_size_mb: int,
        device_id: int = 0,
        precision_mode: PrecisionType = PrecisionType.Float32,
    ) -> None:
        """Computes on that GPU. With no CUDA module, making a predictor raises."""
        if precision_mode == PrecisionType.Int8:
            raise InvalidArgumentError("enable_use_gpu does not take Int8")
        self._gpu = _arguments.integer("device_id", device_id)
        narrow = {PrecisionType.Half: "float16", PrecisionType.Bfloat16: "bfloat16"}
        self._gpu_precision = narrow.get(precision_mode, "float32")

    def disable_gpu(self) -> None:
        self._gpu = None

    def use_gpu(self) -> bool:
        return self._gpu is not None

    def gpu_device_id(self) -> int:
        return self._gpu or 0

    def enable_low_precision_io(self, x: bool = True) -> None:
        """Raises for True, which would change the dtypes of the inputs and outputs."""
        if x:
            raise UnsupportedError("paddle-ops keeps the dtypes that a model declares")

    def enable_custom_device(self, device_type: str, *arguments: Any, **keywords: Any) -> NoReturn:
        _refuse(device_type)

    def enable_xpu(self, *arguments: Any, **keywords: Any) -> NoReturn:
        _refuse("XPU")

    def enable_ipu(self, *arguments: Any, **keywords: Any) -> NoReturn:
        _refuse("IPU")

    def enable_tensorrt_dla(self, *arguments: Any, **keywords: Any) -> NoReturn:
        _refuse("DLA")

    def summary(self) -> str:
        """Returns the settings that have an effect, one to a line."""
        model = "in memory" if self._in_memory else self._program or self._folder
        settings = {"model": model, **self._options(), "profile": self._profile}
        return "".join(f"{name:<11}{value}\n" for name, value in settings.items())

    def _options(self) -> dict[str, Any]:
        cpu_precision = "bfloat16" if self._bfloat16 else "float32"
        return {
            "place": "cpu" if self._gpu is None else f"cuda:{self._gpu}",
            "threads": max(1, min(self._threads, _core.available_cpus())),
            "optimize": self._optimize,
            "precision": cpu_precision if self._gpu is None else self._gpu_precision,
        }

    def _source(self) -> tuple[str | Model, str | None]:
        if self._in_memory is not None:
            return self._in_memory, None
        if os.path.isdir(self._program):
            return os.path.join(self._program, self._params), None
        if self._program:
            return self._program, self._params or None
        if not self._folder:
            raise InvalidArgumentError("the Config names no model")
        # Paddle takes these names first, where a folder holds several programs.
        for name in ("__model__.json", "__model__"):
            if os.path.exists(program := os.path.join(self._folder, name)):
                return program, self._params or None
        return self._folder, self._params or None

    def _compile(self) -> _predictor.Predictor:
        return _predictor.Predictor(*self._source(), **self._options())
