"""Runs and fine-tunes PaddlePaddle models, as they were downloaded.

    predictor = paddle_ops.Predictor("ch_PP-OCRv3_det_infer", threads=2)
    (text_map,) = predictor(page)

`paddle_ops.inference` has the API of `paddle.inference`, and `paddle_ops.vision` reads pictures.
"""

import importlib
from typing import TYPE_CHECKING

from paddle_ops import _core, inference
from paddle_ops._arrays import LodArray
from paddle_ops._channel import Channel
from paddle_ops._errors import (
    ArgumentTypeError,
    BadFileError,
    CancelledError,
    ChannelClosedError,
    DeadlockError,
    EndOfDataError,
    Error,
    InternalError,
    InvalidArgumentError,
    MissingFileError,
    NotFoundError,
    ResourceExhaustedError,
    TimedOutError,
    UnavailableError,
    UnsupportedError,
)
from paddle_ops._gradients import grad
from paddle_ops._inspect import Inspection, inspect
from paddle_ops._model import Model
from paddle_ops._options import Options
from paddle_ops._plugins import load_plugin
from paddle_ops._ports import Port
from paddle_ops._predictor import Predictor
from paddle_ops._profiler import Profiler, ProfileRow
from paddle_ops._trainer import Trainer

if TYPE_CHECKING:
    from paddle_ops import vision as vision
else:

    def __getattr__(name: str) -> object:
        # The libraries for pictures load only when they are needed.
        if name == "vision":
            return importlib.import_module("paddle_ops.vision")
        raise AttributeError(f"module 'paddle_ops' has no attribute '{name}'")


__version__ = _core.version()

__all__ = [
    "ArgumentTypeError",
    "BadFileError",
    "CancelledError",
    "Channel",
    "ChannelClosedError",
    "DeadlockError",
    "EndOfDataError",
    "Error",
    "Inspection",
    "InternalError",
    "InvalidArgumentError",
    "LodArray",
    "MissingFileError",
    "Model",
    "NotFoundError",
    "Options",
    "Port",
    "Predictor",
    "ProfileRow",
    "Profiler",
    "ResourceExhaustedError",
    "TimedOutError",
    "Trainer",
    "UnavailableError",
    "UnsupportedError",
    "grad",
    "inference",
    "inspect",
    "load_plugin",
]

# Tracebacks then name the package, not one of its private modules.
for _class in (Error, *Error.__subclasses__()):
    _class.__module__ = __name__
