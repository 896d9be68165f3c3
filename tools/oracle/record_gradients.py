"""Records programs with Paddle's backward pass, and the gradients that it computes."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import paddle
from case import Data
from case_files import FOLDER
from fixtures import in_child, line, to_json
from gradient_cases import CALLS
from record_exports import program_text


def text_of(program: Any) -> str:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "a.pdmodel").write_bytes(program.desc.serialize_to_string())
        return program_text(Path(folder, "a"), kept_attr="op_role")


def dense(value: Any) -> Any:
    if not isinstance(value, paddle.base.core.SelectedRows):
        return np.array(value)
    rows = np.array(value.get_tensor())
    whole = np.zeros((value.height(), *rows.shape[1:]), rows.dtype)
    np.add.at(whole, value.rows(), rows)
    return whole


def record(name: str, function: Callable[..., Any], inputs: list[Data]) -> str:
    given = {f"x{i}": data for i, data in enumerate(inputs)}
    program = paddle.static.Program()
    with paddle.static.program_guard(program):
        feeds = [paddle.static.data(k, x.array.shape, x.array.dtype.name) for k, x in given.items()]
        for feed in feeds:
            feed.stop_gradient = feed.dtype != paddle.float32
        # The sine gives each element of the result a gradient of its own.
        parts = [paddle.sin(x).sum() for x in paddle.utils.flatten(function(*feeds))]
        loss = paddle.add_n(parts) if len(parts) > 1 else parts[0]
        paddle.static.append_backward(loss)
    block = program.global_block()
    wrt = [key for key in given if block.has_var(f"{key}@GRAD")]
    for key in wrt:
        block.var(f"{key}@GRAD").persistable = True
    paddle.static.Executor(paddle.CPUPlace()).run(program, {k: x.array for k, x in given.items()})
    found = {key: paddle.static.global_scope().find_var(f"{key}@GRAD") for key in wrt}
    is_sparse = {key: block.var(f"{key}@GRAD").type.name == "SELECTED_ROWS" for key in wrt}
    values = {
        k: v.get_selected_rows() if is_sparse[k] else v.get_tensor() for k, v in found.items()
    }
    for key in wrt:
        block.var(f"{key}@GRAD").persistable = False
    return line(
        {
            "name": name,
            "inputs": {key: to_json(data) for key, data in given.items()},
            "loss": loss.name,
            "gradients": {key: to_json(Data(dense(value))) for key, value in values.items()},
            "program": text_of(program),
        }
    )


def main() -> None:
    paddle.enable_static()
    lines = [in_child(name, partial(record, name, *case)) for name, case in CALLS.items()]
    path = FOLDER / "recorded" / f"gradients_{paddle.__version__}.jsonl"
    path.write_text("".join(lines), encoding="utf-8")
    print(f"Recorded {sum(map(bool, lines))} programs with Paddle {paddle.__version__}")


if __name__ == "__main__":
    main()
