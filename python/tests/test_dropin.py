"""The package named `paddle`. Each test has its own interpreter, since that name is global."""

import re
from pathlib import Path

import paddle_ops

PYTHON = Path(__file__).resolve().parents[1]
DROPIN = PYTHON / "dropin"


def test_a_host_of_paddle_runs(run_python, linear_folder):
    script = """
    import paddle
    import paddle.distributed as dist
    from paddle.inference import Config, create_predictor
    from paddle.io import Dataset

    class Pictures(Dataset):
        pass

    (y,) = create_predictor(Config("linear")).run([[[1, 0, 0]]])
    print(y, isinstance(y, paddle.Tensor), paddle.is_compiled_with_cuda(), dist.get_rank())
    """
    assert run_python(script, DROPIN) == "[[1. 2.]] False False 0"


def test_whatever_it_lacks_says_what_it_is(run_python):
    script = """
    import paddle
    for line in (
        "paddle.to_tensor",
        "paddle.nn.functional.softmax",
        "paddle.inference.convert_to_mixed_precision",
        "import paddle.optimizer.lr",
        "from paddle import jit",
        "from paddle.nn import Layer",
        "paddle.io.DataLoader([])",
    ):
        try:
            exec(line)
        except paddle_ops.Error as error:
            print("drop-in of paddle-ops" in str(error))
    print(not hasattr(paddle, "jit"))
    """
    assert run_python(script, DROPIN).split() == ["True"] * 8


def test_both_wheels_have_the_librarys_version():
    text = (PYTHON.parent / "pyproject.toml").read_text() + (DROPIN / "pyproject.toml").read_text()
    versions = re.findall(r'(?:^version = "|"paddle-ops==)([\d.]+)"', text, re.MULTILINE)
    assert versions == [paddle_ops.__version__] * 3
