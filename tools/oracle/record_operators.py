"""Usage: record_operators [FAMILY/NAME ...]. Writes Paddle 2.6's answers into the case files.

It records each case whose oracle is Paddle, and each that has neither answers nor an error.
"""

import json
import sys
from functools import partial

import numpy as np
import paddle
from case import Data
from case_files import FOLDER, Json, as_list, read_inputs, slot_json, write_cases
from fixtures import in_child

DTYPES = ["float32", "float64", "float16", "int64", "int32", "int16", "int8", "uint8", "bool"]
STATISTICS = ("Mean", "Variance")
SPECIAL = ("inf", "-inf", "nan")


def run(case: Json, inputs: dict[str, list[Data]]) -> dict[str, list[Data]]:
    """Runs the operator directly on a scope, so that no Python shape rule is involved."""
    outputs = case.get("outputs", ["Out"])
    core = paddle.base.core
    scope = core.Scope()
    program = paddle.static.Program()
    block = program.global_block()
    op = block.desc.append_op()
    op.set_type(case["type"])
    for slot, items in inputs.items():
        op.set_input(slot, [f"in.{slot}{i}" for i in range(len(items))])
        for name, data in zip(op.input(slot), items, strict=True):
            tensor = scope.var(name).get_tensor()
            tensor.set(data.array, core.CPUPlace())
            tensor.set_lod(data.lod)
    for output in outputs:
        slot, _, count = output.lstrip("~").partition("*")
        op.set_output(slot, [f"out.{slot}{i}" for i in range(int(count or 1))])
        for name in op.output(slot):
            scope.var(name).get_tensor()
    for slot in inputs:
        # Paddle updates these in place.
        if f"{slot}Out" in op.output_names() or (
            case["type"] == "batch_norm" and slot in STATISTICS
        ):
            op.set_output(f"{slot}Out", op.input(slot))
    for name, given in case.get("attrs", {}).items():
        value = float(given) if given in SPECIAL and name != "str_value" else given
        # An attribute that the operator does not declare would otherwise become an int.
        setter = op._set_bool_attr if isinstance(given, bool) else op._set_attr
        setter(name, [core.Scalar(x) for x in given] if name == "values" else value)
    op.check_attrs()
    core.Operator.create(op.serialize_to_string()).run(scope, core.CPUPlace())

    def fetch(name: str) -> Data:
        tensor = scope.find_var(name).get_tensor()
        return Data(np.array(tensor), tensor.lod())

    slots = [output.partition("*")[0] for output in outputs if output[0] != "~"]
    return {slot: [fetch(name) for name in op.output(slot)] for slot in slots}


def record(name: str, case: Json) -> str:
    def answer(dtype: str) -> Json:
        results = run(case, read_inputs(name, case, dtype))
        return {slot: slot_json(items) for slot, items in results.items()}

    tensors = [tensor for slot in case.get("inputs", {}).values() for tensor in as_list(slot)]
    if not any(tensor.get("varies") for tensor in tensors):
        return json.dumps({"float32": answer("float32")})
    answers = {}
    refusals = []
    for dtype in DTYPES:
        try:
            answers[dtype] = answer(dtype)
        except (RuntimeError, ValueError, TypeError, OSError) as error:
            # Paddle has no kernel for some.
            refusals.append(f"{dtype}: {str(error).strip()}")
    if not answers:
        raise RuntimeError("\n".join(refusals))
    return json.dumps(answers)


def main() -> int:
    paddle.enable_static()
    paths = [FOLDER / f"{name}.json" for name in sys.argv[1:]] or sorted(FOLDER.glob("*/*.json"))
    recorded = failed = 0
    for path in paths:
        cases = json.loads(path.read_text(encoding="utf-8"))
        for name, case in cases.items():
            is_new = "answers" not in case and "error" not in case
            if not is_new and not case.get("oracle", "").startswith("Paddle"):
                continue
            if text := in_child(name, partial(record, name, case)):
                case |= {"oracle": f"Paddle {paddle.__version__}", "answers": json.loads(text)}
            recorded += bool(text)
            failed += not text
        write_cases(path, cases)
    print(f"Recorded {recorded} cases with Paddle {paddle.__version__}; it does not run {failed}")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
