import ast
from pathlib import Path

import pytest

import paddle_ops


def declared(node):
    members = (
        each.target.id if isinstance(each, ast.AnnAssign) else each.name
        for each in node.body
        if isinstance(each, ast.AnnAssign | ast.ClassDef | ast.FunctionDef)
    )
    return sorted(name for name in members if not name.startswith("_"))


def defined(scope):
    return sorted(name for name in vars(scope) if not name.startswith("_"))


@pytest.mark.parametrize("name", ["_core", "_vision"])
def test_the_stub_lists_what_the_extension_defines(name):
    extension = pytest.importorskip(f"paddle_ops.{name}")
    stub = ast.parse(Path(paddle_ops.__file__).with_name(f"{name}.pyi").read_text())
    assert declared(stub) == defined(extension)
    for node in stub.body:
        if isinstance(node, ast.ClassDef):
            assert declared(node) == defined(getattr(extension, node.name))
