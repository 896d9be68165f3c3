"""Exports each API call, runs it in Paddle, and writes it with its results as a line of JSON.

With FLAGS_enable_pir_api=0, it records the calls that only Paddle 3 can write as protobuf.
"""

import json
import os
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import paddle
from api_cases import CALLS, PROTOBUF_CALLS
from case import Data
from case_files import FOLDER
from fixtures import in_child, line, to_json
from google.protobuf import text_format  # type: ignore[import-untyped]
from programs import read_proto

# Paddle 3 renamed these, which shows only in the text of a program.
OLDER_NAMES = {"dense_tensor {": "lod_tensor {", "DENSE_TENSOR": "LOD_TENSOR", "legacy_lod": "lod"}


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
    text: str = text_format.MessageToString(program, as_one_line=True)
    for newer, older in OLDER_NAMES.items():
        text = text.replace(newer, older)
    return text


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
    has_pir_off = os.environ.get("FLAGS_enable_pir_api") == "0"  # noqa: SIM112
    lines = []
    for name, (function, inputs) in (PROTOBUF_CALLS if has_pir_off else CALLS).items():
        attempts = (partial(record, name, function, inputs, batched) for batched in (True, False))
        lines.append(next(filter(None, (in_child(name, attempt) for attempt in attempts)), ""))
    file = f"exports_{paddle.__version__}{'-protobuf' * has_pir_off}.jsonl"
    (FOLDER / "recorded" / file).write_text("".join(lines), encoding="utf-8")
    print(f"Recorded {sum(map(bool, lines))} programs with Paddle {paddle.__version__}")


if __name__ == "__main__":
    main()
