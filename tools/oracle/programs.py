"""Reads and edits program files, in either format."""

import json
from pathlib import Path
from typing import Any

from paddle.base.proto import framework_pb2

DENSE_TENSOR = 7
# Outputs that only training reads.
SIDE_SLOTS = {"XShape", "MeanOut", "VarianceOut", "SavedMean", "SavedVariance", "ReserveSpace"}
SIDE_SLOTS |= {"OutScale", "OutScales", "OutAccum", "OutState", "Mask", "Mean", "Variance"}
SIDE_SLOTS |= {"Reserve", "DropoutState", "MaxIndex"}
SQUASHING = {"softmax", "sigmoid"}


def read_proto(path: Path) -> Any:
    return framework_pb2.ProgramDesc.FromString(path.read_bytes())


def slots(ports: Any) -> dict[str, list[str]]:
    return {port.parameter: list(port.arguments) for port in ports}


def results(op: Any) -> list[str]:
    named = slots(op.outputs).items()
    kept = [v for k, v in named if k not in SIDE_SLOTS and not k.startswith("Batch")]
    return [name for names in kept for name in names]


def dequantised(ops: Any) -> dict[str, str]:
    """From each variable that is counted in a quantiser's steps to the one with its real values."""
    return {
        slots(op.inputs)["X"][0]: results(op)[0]
        for op in ops
        if op.type in ("fake_dequantize_max_abs", "fake_channel_wise_dequantize_max_abs")
    }


def add_port(block: Any, kind: str, name: str, column: int) -> None:
    """Appends a feed or a fetch."""
    op = block.ops.add(type=kind)
    op.inputs.add(parameter="X", arguments=[kind if kind == "feed" else name])
    op.outputs.add(parameter="Out", arguments=[name if kind == "feed" else kind])
    op.attrs.add(name="col", type=framework_pb2.INT, i=column)


def last_logits(source: Path) -> list[str]:
    """The input of the main block's last softmax or sigmoid, if any, as fetch_tensors names it."""
    if source.suffix == ".json":
        ops = _pir_block(json.loads(source.read_bytes()))["ops"]
        names = [f"value {op['I'][0]['%']}" for op in ops if op["#"][2:] in SQUASHING]
    else:
        ops = read_proto(source).blocks[0].ops
        names = [slots(op.inputs)["X"][0] for op in ops if op.type in SQUASHING]
    return names[-1:]


def fetch_tensors(
    source: Path, target: Path, only: list[str] | None = None
) -> list[tuple[str, str]]:
    """Writes the program with these tensors of its main block, or all of them, as its outputs.

    Returns the name and the operator of each, in the order that they are computed.
    """
    if source.suffix == ".json":
        return _fetch_pir_values(source, target, only)
    program = read_proto(source)
    block = program.blocks[0]
    dense = {v.name for v in block.vars if v.type.type == DENSE_TENSOR and not v.persistable}
    for op in [op for op in block.ops if op.type == "fetch"]:
        block.ops.remove(op)
    writers = {
        name: op.type
        for op in block.ops
        if not op.type.startswith("conditional_block")
        for name in results(op)
        if name in dense and (only is None or name in only)
    }
    for column, name in enumerate(writers):
        add_port(block, "fetch", name, column)
    target.write_bytes(program.SerializeToString())
    return list(writers.items())


def _pir_block(program: Any) -> Any:
    return program["program"]["regions"][0]["blocks"][0]


def _fetch_pir_values(source: Path, target: Path, only: list[str] | None) -> list[tuple[str, str]]:
    program = json.loads(source.read_bytes())
    block = _pir_block(program)
    template = next(op for op in block["ops"] if op["#"] == "1.fetch")
    block["ops"] = [op for op in block["ops"] if op["#"] != "1.fetch"]
    values = [
        (result, op["#"])
        for op in block["ops"]
        if op["#"] != "p" and not op["#"].startswith("1.full")
        for result in (op["O"] if op["#"] in ("1.if", "1.while", "0.split") else op["O"][:1])
        if result["TT"]["#"] == "0.t_dtensor" and (only is None or f"value {result['%']}" in only)
    ]
    for column, (result, _) in enumerate(values):
        attrs = [
            {"N": "name", "AT": {"#": "0.a_str", "D": f"value_{result['%']}"}},
            {"N": "col", "AT": {"#": "0.a_i32", "D": column}},
        ]
        output = {**result, "%": 10**6 + column}
        block["ops"].append({**template, "A": attrs, "I": [{"%": result["%"]}], "O": [output]})
    target.write_text(json.dumps(program), encoding="utf-8")
    return [(f"value {result['%']}", kind) for result, kind in values]


def feed_everything(path: Path, names: list[str]) -> None:
    """Makes each operator read `<name>.given`, a new input, instead of any of these variables."""
    program = read_proto(path)
    block = program.blocks[0]
    ops = [op for op in block.ops if op.type != "feed"]
    declared = {var.name: var for var in block.vars}
    fed = {op.outputs[0].arguments[0] for op in block.ops if op.type == "feed"}
    del block.ops[:]
    for column, name in enumerate(names):
        block.vars.add(name=f"{name}.given", type=declared[name].type)
        add_port(block, "feed", f"{name}.given", column)
    for op in ops:
        for port in op.inputs:
            replaced = set(names) if op.type != "fetch" else fed
            port.arguments[:] = [f"{n}.given" if n in replaced else n for n in port.arguments]
        block.ops.append(op)
    path.write_bytes(program.SerializeToString())
