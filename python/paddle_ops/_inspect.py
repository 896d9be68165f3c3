"""What a program file holds."""

from collections import Counter
from typing import NamedTuple

from paddle_ops import _core, _hub
from paddle_ops._arguments import PathLike
from paddle_ops._errors import reading_files
from paddle_ops._ports import Port, to_ports


class Inspection(NamedTuple):
    """The facts of `paddle-ops inspect`.

    Attributes:
        format: "protobuf", "pbtxt" or "pir".
        blocks: How many the program has.
        parameters: How many weights it needs.
        ops: The count of each type of operator.
        unsupported_ops: The types that would keep the model from loading.
    """

    format: str
    blocks: int
    parameters: int
    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]
    ops: dict[str, int]
    unsupported_ops: list[str]


def inspect(model: PathLike) -> Inspection:
    """Describes a model. It needs no parameter file, and the model need not be able to run."""
    path = _hub.locate("model", model)
    with reading_files():
        facts = _core.inspect(path)
    facts["inputs"], facts["outputs"] = to_ports(facts["inputs"]), to_ports(facts["outputs"])
    facts["ops"] = dict(sorted(Counter(facts["ops"]).items()))
    return Inspection(**facts)
