"""Runs each case in Paddle 2.6, and writes it with its results as one line of JSON."""

import json
import math
import os
import signal
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import network_cases  # noqa: F401
import numpy as np
import paddle
import tensor_cases  # noqa: F401
from case import CASES, Case, Data

DTYPES = ["float32", "float64", "float16", "int64", "int32", "int8", "uint8", "bool"]


def plain(value: Any) -> Any:
    """JSON has no infinities; they are written as text."""
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def to_json(data: Data) -> dict[str, Any]:
    array = data.array
    is_float = array.dtype.kind == "f"
    values = [plain(float(str(x))) if is_float else int(x) for x in array.flat]
    lod = {"lod": data.lod} if data.lod else {}
    return {"dtype": array.dtype.name, "shape": array.shape, "data": values, **lod}


def with_dtype(case: Case, dtype: str) -> Case:
    def convert(data: Data) -> Data:
        array = np.abs(data.array) if dtype == "uint8" else data.array
        return replace(data, array=np.asarray(array).astype(dtype)) if data.varies else data

    return replace(case, inputs={k: [convert(d) for d in v] for k, v in case.inputs.items()})


def run(case: Case) -> dict[str, list[Data]]:
    """Runs the operator directly on a scope, so that no Python shape rule is involved."""
    core = paddle.base.core
    scope = core.Scope()
    program = paddle.static.Program()
    block = program.global_block()
    op = block.desc.append_op()
    op.set_type(case.type)
    for slot, items in case.inputs.items():
        op.set_input(slot, [f"in.{slot}{i}" for i in range(len(items))])
        for name, data in zip(op.input(slot), items, strict=True):
            tensor = scope.var(name).get_tensor()
            tensor.set(data.array, core.CPUPlace())
            tensor.set_lod(data.lod)
    for output in case.outputs:
        slot, _, count = output.lstrip("~").partition("*")
        op.set_output(slot, [f"out.{slot}{i}" for i in range(int(count or 1))])
        for name in op.output(slot):
            scope.var(name).get_tensor()
    for slot in ("Mean", "Variance") if case.type == "batch_norm" else ():
        op.set_output(f"{slot}Out", op.input(slot))
    for name, value in case.attrs.items():
        op._set_attr(name, [core.Scalar(x) for x in value] if name == "values" else value)
    op.check_attrs()
    core.Operator.create(op.serialize_to_string()).run(scope, core.CPUPlace())

    def fetch(name: str) -> Data:
        tensor = scope.find_var(name).get_tensor()
        return Data(np.array(tensor), tensor.lod())

    slots = [output.partition("*")[0] for output in case.outputs if output[0] != "~"]
    return {slot: [fetch(name) for name in op.output(slot)] for slot in slots}


def record(case: Case) -> str:
    entry = {
        "type": case.type,
        "attrs": {name: plain(value) for name, value in case.attrs.items()},
        "inputs": {k: [to_json(d) for d in v] for k, v in case.inputs.items()},
        "outputs": {k: [to_json(d) for d in v] for k, v in run(case).items()},
    }
    return json.dumps(entry, separators=(",", ":")) + "\n"


def record_in_child(template: Case) -> str:
    """Paddle crashes or hangs on some calls, so each template has a process of its own."""
    reader, writer = os.pipe()
    if os.fork() == 0:
        signal.alarm(5)
        varies = any(data.varies for items in template.inputs.values() for data in items)
        errors = []
        dtypes = DTYPES if varies else DTYPES[:1]
        for dtype in dtypes:
            try:
                os.write(writer, record(with_dtype(template, dtype)).encode())
            except (RuntimeError, ValueError, TypeError, OSError) as error:
                errors.append(error)
        if len(errors) == len(dtypes):
            print(errors[0], file=sys.stderr, flush=True)
        os._exit(int(len(errors) == len(dtypes)))
    os.close(writer)
    with open(reader, encoding="utf-8") as pipe:
        lines = pipe.read()
    if status := os.wait()[1]:
        print(f"{template.type} {template.attrs} ended with status {status}", file=sys.stderr)
    return lines


def main() -> None:
    paddle.enable_static()
    text = "".join(record_in_child(template) for template in CASES)
    Path(sys.argv[1]).write_text(text, encoding="utf-8")
    print(f"Recorded {len(text.splitlines())} calls with Paddle {paddle.__version__}")


if __name__ == "__main__":
    main()
