"""Arrays on a GPU, with the stand-in under the CUDA module's name."""

import os

import pytest

START = """
import pytest
from programs import WEIGHT

first = paddle_ops.Predictor(programs.identity(), place="cuda:0")
linear = paddle_ops.Predictor(programs.linear(), place="cuda:0")
x = np.arange(6, dtype="float32").reshape(2, 3)
(on_gpu,) = first.run({"x": x}, outputs_on_device=True)
"""


@pytest.fixture
def on_stand_in(run_python, monkeypatch):
    folder = os.environ.get("PADDLE_OPS_STAND_IN") or pytest.skip("the stand-in is not built")
    monkeypatch.setenv("LD_LIBRARY_PATH", folder)
    return lambda script: run_python(START + script.replace("\n        ", "\n"))


def test_an_output_on_the_gpu_is_an_input_there(on_stand_in):
    on_stand_in("""
        assert on_gpu.__dlpack_device__() == (2, 0)
        first.run({"x": x + 1}, outputs_on_device=True)
        del first
        np.testing.assert_allclose(linear(on_gpu)[0], x @ WEIGHT)
    """)


def test_the_owner_of_an_array_is_told_which_stream_reads_it(on_stand_in):
    on_stand_in("""
        streams = []
        class Array:
            def __dlpack_device__(self):
                return on_gpu.__dlpack_device__()
            def __dlpack__(self, *, stream):
                streams.append(stream)
                return on_gpu.__dlpack__()
        for stream in (None, 0, 2):
            np.testing.assert_allclose(linear.run({"x": Array()}, stream=stream)[0], x @ WEIGHT)
        assert streams == [1, 1, 2]
    """)


def test_an_array_on_a_gpu_is_never_converted(on_stand_in):
    on_stand_in("""
        with pytest.raises(paddle_ops.InvalidArgumentError, match="another GPU than cuda:1"):
            paddle_ops.Predictor(programs.linear(), place="cuda:1")(on_gpu)
        with pytest.raises(paddle_ops.InvalidArgumentError, match="cannot be float32"):
            paddle_ops.Predictor(programs.identity("int64"), place="cuda:0")(on_gpu)
        with pytest.raises(paddle_ops.ArgumentTypeError, match="on the CPU"):
            paddle_ops.Predictor(programs.linear())(on_gpu)
    """)


def test_paddles_half_precision_rounds_the_operands(on_stand_in):
    on_stand_in("""
        from paddle_ops import inference
        from programs import op, tensor
        programs.model(
            "x",
            "y z",
            tensor("x"),
            tensor("w", shape=(3, 2), persistable=True),
            op("matmul_v2", "X=x Y=w", "Out=y"),
            op("matmul_v2", "X=w Y=y", "Out=z"),
            weight=WEIGHT,
        ).save("two/inference.pdmodel")
        config = inference.Config("two")
        config.enable_use_gpu(100, 0, inference.PrecisionType.Half)
        predictor = inference.create_predictor(config)
        predictor.get_input_handle("x").copy_from_cpu(x + np.float32(1e-4))
        predictor.run()
        y = predictor.get_output_handle("y").copy_to_cpu()
        np.testing.assert_array_equal(y[1], x[1] @ WEIGHT)
    """)
