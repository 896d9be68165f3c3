import ast
from pathlib import Path

import paddle_ops
from paddle_ops import _core


def declared(node):
    members = (
        each.target.id if isinstance(each, ast.AnnAssign) else each.name
        for each in node.body
        if isinstance(each, ast.AnnAssign | ast.ClassDef | ast.FunctionDef)
    )
    return sorted(members)


def defined(scope):
    return sorted(name for name in vars(scope) if not name.startswith("_"))


def test_the_stub_lists_what_the_extension_defines():
    stub = ast.parse(Path(paddle_ops.__file__).with_name("_core.pyi").read_text())
    assert declared(stub) == defined(_core)
    for node in stub.body:
        if isinstance(node, ast.ClassDef):
            assert declared(node) == defined(getattr(_core, node.name))
