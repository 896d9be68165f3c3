"""Writes what the installed Paddle declares for each of its operators.

The tests get lines of JSON, and the writer of models gets its table of signatures.
"""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np
import paddle

ROOT = Path(__file__).resolve().parents[2]
# Every operator has these, and none of them reaches a kernel.
NOTES = {"op_role", "op_role_var", "op_namescope", "op_callstack", "op_device", "with_quant_attr"}
TABLE = ROOT / "framework/io/paddle_signatures.inc"
HEADING = """\
// Written by tools/oracle/record_declarations.py; paddle_signatures.cc reads it.
"""
# These are the numbers of AttrType in framework.proto.
INT, FLOAT = 0, 1


def protobuf_operators() -> list[dict[str, Any]]:
    core = paddle.base.core
    entries = []
    for proto in paddle.base.framework.get_all_op_protos():
        extras = core.get_op_extra_attrs(proto.type)
        attrs = ({attr.name for attr in proto.attrs} | set(extras)) - NOTES
        entries.append({"type": proto.type, "attrs": sorted(attrs)})
    return sorted(entries, key=lambda entry: entry["type"])


def pir_operators() -> list[dict[str, Any]]:
    """Python has no view of PIR's declarations, so they are read from the wheel's headers."""
    entries = []
    for header in sorted(Path(paddle.sysconfig.get_include()).rglob("pd_op.h")):
        for body in re.split(r"\nclass ", header.read_text(encoding="utf-8"))[1:]:
            name = re.search(r'return "pd_op\.(\w+)"', body)
            builders = re.findall(r"static void Build\((.*)\);", body)
            if not name or not builders:
                continue
            # The builder with the most operands has the fewest attributes, and files use that one.
            builder = max(
                (builder for builder in builders if "AttributeMap" not in builder),
                key=lambda builder: builder.count("pir::Value"),
            )
            parameters = re.sub(r"=(\{[^}]*\}|[^,]*)", "", builder).split(",")[2:]
            attrs = [re.findall(r"\w+", p)[-1] for p in parameters if "pir::Value" not in p]
            if attrs:
                entries.append({"pir": name[1], "attrs": sorted(attrs)})
    return entries


def default_text(value: Any) -> str:
    if isinstance(value, list):
        return ",".join(map(default_text, value))
    if isinstance(value, float):
        return str(np.float32(value))
    return value if isinstance(value, str) else str(int(value))


def signature(proto: Any) -> str:
    """A row of the table without its releases. paddle_signatures.cc describes the marks."""

    def slot(var: Any) -> str:
        return str(var.name + "*" * var.duplicable + "?" * var.dispensable)

    core = paddle.base.core
    defaults = core.get_op_attrs_default_value(proto.type.encode())
    words = [proto.type, *map(slot, proto.inputs), ">", *map(slot, proto.outputs), "|"]
    for attr in proto.attrs:
        if attr.name not in NOTES:
            word = f"{attr.name}{'$' * attr.support_tensor}:{attr.type}"
            default = defaults.get(attr.name)
            text = None if default is None else default_text(default)
            words.append(word if text is None or " " in text else f"{word}={text}")
    # An extra attribute has no declaration but its default, and only a number has a width.
    for name, value in sorted(core.get_op_extra_attrs(proto.type).items()):
        if type(value) in (int, float) and all(attr.name != name for attr in proto.attrs):
            words.append(f"{name}?:{INT if isinstance(value, int) else FLOAT}")
    return " ".join(words)


def update_table() -> None:
    """Replaces this release's rows. Releases that agree on an operator share its row."""
    releases: dict[str, set[str]] = {}
    for names, row in re.findall(r'^\{"(.*?)", "(.*)"\},$', TABLE.read_text("utf-8"), re.MULTILINE):
        releases[row] = set(names.split()) - {paddle.__version__}
    for proto in paddle.base.framework.get_all_op_protos():
        releases.setdefault(signature(proto), set()).add(paddle.__version__)
    rows = sorted((row.split()[0], sorted(names), row) for row, names in releases.items() if names)
    lines = (f'{{"{" ".join(names)}", "{row}"}},\n' for _, names, row in rows)
    TABLE.write_text(HEADING + "".join(lines), encoding="utf-8")


def main() -> None:
    update_table()
    entries = protobuf_operators()
    if not paddle.__version__.startswith("2."):
        entries += pir_operators()
    lines = [json.dumps(entry, separators=(",", ":")) + "\n" for entry in entries]
    path = ROOT / f"tests/operators/recorded/declarations_{paddle.__version__}.jsonl"
    path.write_text("".join(lines), encoding="utf-8")
    print(f"Recorded {len(lines)} declarations of Paddle {paddle.__version__}")


if __name__ == "__main__":
    main()
