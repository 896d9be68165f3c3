"""Runs each case in Paddle 2.6, and writes it with its results as one line of JSON."""

import sys
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import network_cases  # noqa: F401
import numpy as np
import paddle
import tensor_cases  # noqa: F401
import training_cases  # noqa: F401
import utility_cases  # noqa: F401
from case import CASES, Case, Data
from fixtures import in_child, line, plain, to_json

DTYPES = ["float32", "float64", "float16", "int64", "int32", "int8", "uint8", "bool"]
STATISTICS = ("Mean", "Variance")


def with_dtype(case: Case, dtype: str) -> Case:
    def convert(data: Data) -> Data:
        array = np.abs(data.array) if dtype == "uint8" else data.array
        return replace(data, array=np.asarray(array).astype(dtype)) if data.varies else data

    return replace(case, inputs={k: [convert(d) for d in v] for k, v in case.inputs.items()})


def run(case: Case) -> dict[str, list[Data]]:
    """Runs the operator directly on a scope, so that no Python shape rule is involved."""
    if case.reference:
        x = case.inputs["X"][0].array
        return {case.outputs[0]: [Data(case.reference(x.astype(np.float64)).astype(np.float32))]}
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
    for slot in case.inputs:
        # Paddle updates these in place.
        if f"{slot}Out" in op.output_names() or (case.type == "batch_norm" and slot in STATISTICS):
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
        "oracle": "NumPy" if case.reference else f"Paddle {paddle.__version__}",
        "attrs": {name: plain(value) for name, value in case.attrs.items()},
        "inputs": {k: [to_json(d) for d in v] for k, v in case.inputs.items()},
        "outputs": {k: [to_json(d) for d in v] for k, v in run(case).items()},
    }
    return line(entry)


def record_each_dtype(template: Case) -> str:
    if not any(data.varies for items in template.inputs.values() for data in items):
        return record(template)
    lines = []
    for dtype in DTYPES:
        with suppress(RuntimeError, ValueError, TypeError, OSError):
            lines.append(record(with_dtype(template, dtype)))
    return "".join(lines)


def main() -> None:
    paddle.enable_static()
    text = "".join(in_child(case.type, partial(record_each_dtype, case)) for case in CASES)
    Path(sys.argv[1]).write_text(text, encoding="utf-8")
    print(f"Recorded {len(text.splitlines())} calls with Paddle {paddle.__version__}")


if __name__ == "__main__":
    main()
