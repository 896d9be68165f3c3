"""Checks that turn a caller's mistake into one of our errors, which names the argument."""

import numbers
import os
from collections.abc import Iterable
from typing import TypeAlias, TypeVar

import numpy as np

from paddle_ops._errors import ArgumentTypeError, InvalidArgumentError

PathLike: TypeAlias = str | os.PathLike[str]
T = TypeVar("T")


def _wrong_type(name: str, wanted: str, value: object) -> ArgumentTypeError:
    return ArgumentTypeError(f"{name} must be {wanted}, not {type(value).__name__}")


def instance(name: str, value: object, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise _wrong_type(name, f"a {kind.__name__}", value)
    return value


def text(name: str, value: object) -> str:
    checked = instance(name, value, str)
    try:
        checked.encode()
    except UnicodeError:
        raise InvalidArgumentError(f"{name} is not valid Unicode: {checked!r}") from None
    return checked


def flag(name: str, value: object) -> bool:
    # A string such as "false" would count as true.
    if not isinstance(value, numbers.Integral | np.bool_):
        raise _wrong_type(name, "a bool", value)
    return bool(value)


def integer(name: str, value: object, least: int = 0, most: int = 2**63 - 1) -> int:
    if not isinstance(value, numbers.Integral):
        raise _wrong_type(name, "an int", value)
    if not least <= int(value) <= most:
        raise InvalidArgumentError(f"{name} must be from {least} to {most}, not {value}")
    return int(value)


def real(name: str, value: object) -> float:
    if not isinstance(value, numbers.Real):
        raise _wrong_type(name, "a number", value)
    return float(value)


def names(name: str, value: object) -> list[str]:
    """One name counts as a list of one, not as a list of its letters."""
    if isinstance(value, str):
        return [text(name, value)]
    if not isinstance(value, Iterable):
        raise _wrong_type(name, "a name or a list of names", value)
    return [text(f"each of {name}", item) for item in value]


def path(name: str, value: object) -> str:
    """The result is absolute, so that it outlasts a change of the working folder."""
    if not isinstance(value, str | bytes | os.PathLike):
        raise _wrong_type(name, "a path", value)
    decoded = os.fsdecode(value)
    if not decoded or "\0" in decoded:
        raise InvalidArgumentError(f"{name} is not a path: {decoded!r}")
    return decoded if os.path.isabs(decoded) else os.path.join(os.getcwd(), decoded)
