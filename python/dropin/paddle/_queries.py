"""What hosts ask of Paddle before they make a predictor. The answers are a CPU build's."""

import importlib
from types import ModuleType

import paddle_ops


def is_not_built(*arguments: object) -> bool:
    return False


def get_device() -> str:
    return "cpu"


def set_device(device: str) -> None:
    if device != "cpu":
        raise paddle_ops.UnsupportedError(
            f"paddle-ops has no default device such as '{device}'; use Config.enable_use_gpu"
        )


def try_import(module_name: str, err_msg: str | None = None) -> ModuleType:
    try:
        return importlib.import_module(module_name)
    except ImportError as error:
        raise ImportError(err_msg or f"cannot import {module_name}; install it with pip") from error
