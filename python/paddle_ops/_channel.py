"""Queues between Python's threads and a running program."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from paddle_ops import _arguments, _core
from paddle_ops._errors import EndOfDataError, InvalidArgumentError

# The values are those of paddle_ops::VarKind, which are Paddle's.
_KINDS = {
    "tensor": 7,
    "tensor_array": 13,
    "channel": 16,
    "bool": 0,
    "int32": 2,
    "int64": 3,
    "float32": 5,
    "float64": 6,
}


class Channel:
    """A typed queue, which is an input or an output of a program with channel operators.

    Any thread may use it. Iterating yields its values until it is closed and drained. As a context
    manager it closes on exit.

    Args:
        kind: "tensor", "tensor_array" (a list of arrays, which also feeds a reader), "channel",
            "bool", "int32", "int64", "float32" or "float64".
        capacity: How many values it buffers. With 0, a sender waits for a receiver.
    """

    def __init__(self, kind: str = "tensor", capacity: int = 0) -> None:
        if _arguments.text("kind", kind) not in _KINDS:
            raise InvalidArgumentError(f"'{kind}' is not a kind; they are: {', '.join(_KINDS)}")
        self._handle = _core.make_channel(_KINDS[kind], _arguments.integer("capacity", capacity))

    @classmethod
    def _of(cls, handle: _core.Channel) -> Channel:
        channel = cls.__new__(cls)
        channel._handle = handle
        return channel

    @property
    def capacity(self) -> int:
        """How many values it can buffer."""
        return self._handle.capacity()

    @property
    def size(self) -> int:
        """How many values it buffers now."""
        return self._handle.size()

    @property
    def closed(self) -> bool:
        """A closed channel still yields what it has buffered."""
        return self._handle.closed()

    def send(self, value: object, timeout: float | None = None) -> None:
        """Waits until a copy of `value` is taken or buffered. An array keeps its own dtype.

        Raises `ChannelClosedError` if the channel is or becomes closed, or else `TimedOutError`.
        """
        self._handle.send(value, _seconds(timeout))

    def receive(self, timeout: float | None = None) -> Any:
        """Waits for a value.

        Raises `EndOfDataError` once the channel is closed and drained, or else `TimedOutError`.
        """
        value = self._handle.receive(_seconds(timeout))
        if value is None:
            raise EndOfDataError("the channel is closed and drained")
        return value

    def close(self) -> None:
        """Wakes every call that waits. Closing again does nothing."""
        self._handle.close()

    def __iter__(self) -> Iterator[Any]:
        while (value := self._handle.receive(None)) is not None:
            yield value

    def __enter__(self) -> Channel:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _seconds(timeout: float | None) -> float | None:
    if timeout is None:
        return None
    seconds = _arguments.real("timeout", timeout)
    if not seconds >= 0:
        raise InvalidArgumentError(f"the timeout cannot be {timeout}")
    return seconds
