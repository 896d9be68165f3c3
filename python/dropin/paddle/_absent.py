"""The errors for all of Paddle that is not here, each of which says what this package is."""

from collections.abc import Callable
from typing import NoReturn

import paddle_ops


def explain(name: str) -> str:
    return (
        f"{name} is not available: this `paddle` is the drop-in of paddle-ops, which offers only "
        "Paddle's inference API. Install paddlepaddle for the rest; it then takes precedence"
    )


class AbsentNameError(paddle_ops.Error, AttributeError):
    """It is an AttributeError, so that `hasattr` tells a host the truth."""


class AbsentModuleError(paddle_ops.Error, ModuleNotFoundError):
    """It has no `name`, or else `from paddle import x` would replace its message."""


def module_getattr(module: str) -> Callable[[str], NoReturn]:
    def refuse(name: str) -> NoReturn:
        raise AbsentNameError(explain(f"{module}.{name}"))

    return refuse


def placeholder(module: str, name: str) -> type:
    """Returns a class that a host can import, derive from and test for, but never make."""

    def refuse(cls: type, *arguments: object, **keywords: object) -> NoReturn:
        raise paddle_ops.UnsupportedError(explain(f"{module}.{name}"))

    return type(name, (), {"__module__": module, "__new__": refuse})


class AbsentModuleFinder:
    """It comes last in `sys.meta_path`, and so sees only the imports that are about to fail."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> None:
        if name.startswith("paddle."):
            raise AbsentModuleError(explain(name))
