"""Exports each API call, runs it in Paddle, and writes it with its results as a line of JSON."""

import json
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import paddle
from api_cases import CALLS
from case import Data
from fixtures import in_child, line, to_json
from google.protobuf import text_format  # type: ignore[import-untyped]
from programs import read_proto


def program_text(prefix: Path, kept_attr: str = "") -> str:
    if prefix.with_suffix(".json").exists():
        return json.dumps(
            json.loads(prefix.with_suffix(".json").read_bytes()), separators=(",", ":")
        )
    program = read_proto(prefix.with_suffix(".pdmodel"))
    for op in (op for block in program.blocks for op in block.ops):
        # These hold call stacks and roles, which no result depends on.
        kept = [a for a in op.attrs if a.name == kept_attr or not a.name.startswith("op_")]
        del op.attrs[:]
        op.attrs.extend(kept)
    program.ClearField("op_version_map")
    return str(text_format.MessageToString(program, as_one_line=True))


def record(name: str, function: Callable[..., Any], inputs: list[Data], batched: bool) -> str:
    given = {f"x{i}": data for i, data in enumerate(inputs)}
    program = paddle.static.Program()
    executor = paddle.static.Executor(paddle.CPUPlace())
    with paddle.static.program_guard(program), tempfile.TemporaryDirectory() as folder:
        # If `batched`, the first input's first extent is left open.
        feeds = [
            paddle.static.data(
                key, [-1, *x.shape[1:]] if batched and i == 0 else x.shape, x.dtype.name
            )
            for i, (key, x) in enumerate((key, data.array) for key, data in given.items())
        ]
        fetches = paddle.utils.flatten(function(*feeds))
        outputs = executor.run(program, {k: data.array for k, data in given.items()}, fetches)
        paddle.static.save_inference_model(f"{folder}/a", feeds, fetches, executor, program=program)
        return line(
            {
                "name": name,
                "inputs": {key: to_json(data) for key, data in given.items()},
                "outputs": [to_json(Data(np.asarray(x))) for x in outputs],
                "program": program_text(Path(folder, "a")),
            }
        )


def main() -> None:
    paddle.enable_static()
    lines = []
    for name, (function, inputs) in CALLS.items():
        attempts = (partial(record, name, function, inputs, batched) for batched in (True, False))
        lines.append(next(filter(None, (in_child(name, attempt) for attempt in attempts)), ""))
    Path(sys.argv[1]).write_text("".join(lines), encoding="utf-8")
    print(f"Recorded {sum(map(bool, lines))} programs with Paddle {paddle.__version__}")


if __name__ == "__main__":
    main()
