"""A model's inputs and outputs, and how a call's arguments are matched to them."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeAlias

from paddle_ops._errors import ArgumentTypeError, NotFoundError

RawPort: TypeAlias = tuple[str, str | None, list[int] | None, int]


class Port(NamedTuple):
    """An input or an output, as the model declares it.

    A size of -1 is unknown, and the others are only hints. None stands for what is not declared.
    """

    name: str
    dtype: str | None
    shape: tuple[int, ...] | None
    lod_level: int


def to_ports(raw: Iterable[RawPort]) -> tuple[Port, ...]:
    return tuple(
        Port(name, dtype, None if shape is None else tuple(shape), lod_level)
        for name, dtype, shape, lod_level in raw
    )


def list_names(ports: tuple[Port, ...]) -> str:
    return ", ".join(f"'{port.name}'" for port in ports) or "none"


def arrange(
    ports: tuple[Port, ...], by_position: tuple[object, ...], by_name: Mapping[str, object]
) -> tuple[object, ...]:
    """Returns a value for each of the ports, which is None where the call has given none."""
    if len(by_position) > len(ports):
        raise ArgumentTypeError(
            f"{len(by_position)} inputs were given; the model's inputs are: {list_names(ports)}"
        )
    values = list(by_position)
    matched = 0
    for port in ports[len(by_position) :]:
        values.append(by_name.get(port.name))
        matched += port.name in by_name
    if matched != len(by_name):
        known = [port.name for port in ports]
        for name in by_name:
            if name in known[: len(by_position)]:
                raise ArgumentTypeError(f"input '{name}' was given twice")
            if name not in known:
                raise NotFoundError(
                    f"the model has no input '{name}'; its inputs are: {list_names(ports)}"
                )
    return tuple(values)
