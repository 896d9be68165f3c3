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


def read_proto(path: Path) -> Any:
    return framework_pb2.ProgramDesc.FromString(path.read_bytes())


def slots(ports: Any) -> dict[str, list[str]]:
    return {port.parameter: list(port.arguments) for port in ports}


def results(op: Any) -> list[str]:
    named = slots(op.outputs).items()
    kept = [v for k, v in named if k not in SIDE_SLOTS and not k.startswith("Batch")]
    return [name for names in kept for name in names]


def add_port(block: Any, kind: str, name: str, column: int) -> None:
    """Appends a feed or a fetch."""
    op = block.ops.add(type=kind)
    op.inputs.add(parameter="X", arguments=[kind if kind == "feed" else name])
    op.outputs.add(parameter="Out", arguments=[name if kind == "feed" else kind])
    op.attrs.add(name="col", type=framework_pb2.INT, i=column)


def fetch_everything(source: Path, target: Path) -> list[tuple[str, str]]:
    """Writes the program with every tensor of its main block as an output.

    Returns the name and the operator of each, in the order that they are computed.
    """
    if source.suffix == ".json":
        return _fetch_pir_values(source, target)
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
        if name in dense
    }
    for column, name in enumerate(writers):
        add_port(block, "fetch", name, column)
    target.write_bytes(program.SerializeToString())
    return list(writers.items())


def _fetch_pir_values(source: Path, target: Path) -> list[tuple[str, str]]:
    program = json.loads(source.read_bytes())
    block = program["program"]["regions"][0]["blocks"][0]
    template = next(op for op in block["ops"] if op["#"] == "1.fetch")
    block["ops"] = [op for op in block["ops"] if op["#"] != "1.fetch"]
    values = [
        (result, op["#"])
        for op in block["ops"]
        if op["#"] != "p" and not op["#"].startswith("1.full")
        for result in (op["O"] if op["#"] in ("1.if", "1.while", "0.split") else op["O"][:1])
        if result["TT"]["#"] == "0.t_dtensor"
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
