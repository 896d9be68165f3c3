import json
import logging
import os
import pickle
import subprocess
import sys

import numpy as np
import programs
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from programs import WEIGHT, op, tensor

import paddle_ops
from paddle_ops import Port, Predictor

X = np.array([[1, 0, 2]], np.float32)


def test_inputs_go_by_name_by_position_or_by_keyword():
    predictor = Predictor(programs.difference())
    for outputs in (
        predictor.run({"b": [1], "a": [5]}),
        predictor([5], [1]),
        predictor([5], b=[1]),
        predictor(b=[1], a=[5]),
    ):
        assert [y.tolist() for y in outputs] == [[4]]


def test_a_model_is_a_folder_a_prefix_or_its_files(linear_folder):
    for files in (
        [linear_folder],
        [str(linear_folder / "inference")],
        [linear_folder / "inference.pdmodel", linear_folder / "inference.pdiparams"],
    ):
        predictor = Predictor(*files, threads=2)
        assert_array_equal(predictor(X)[0], X @ WEIGHT)
    assert predictor.inputs == (Port("x", "float32", (-1, 3), 0),)
    assert predictor.outputs == (Port("y", "float32", (-1, 2), 0),)


def test_the_shared_cases_match(shared):
    cases = sorted(shared.glob("cases/*/*"))
    if not cases:
        pytest.skip("the shared cases are absent")
    for case in cases:
        (got, *_) = Predictor(shared / "models" / case.parent.name)(np.load(case / "x.npy"))
        assert_allclose(got, np.load(case / "expected_0.npy"), rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize(
    ("call", "built_in", "message"),
    [
        (lambda p: p([1]), LookupError, "input 'b' is missing"),
        (lambda p: p([1], [1], [1]), TypeError, "3 inputs were given"),
        (lambda p: p([1], [1], a=[1]), TypeError, "'a' was given twice"),
        (lambda p: p.run({"c": [1]}), ValueError, "no input 'c'; its inputs are: 'a', 'b'"),
        (lambda p: p.run(X), TypeError, "takes a dictionary"),
        (lambda p: p([1, 2], [1, 2, 3]), ValueError, "elementwise_sub"),
        (lambda p: p.run({"a": 1, "b": 1}, timeout=0), ValueError, "timeout"),
        (lambda p: p.run({"a": 1, "b": 1}, timeout="1"), TypeError, "timeout"),
        (lambda p: p.run({"a": 1, "b": 1}, profiler=True), TypeError, "profiler"),
    ],
)
def test_a_bad_call_is_an_error_and_the_next_is_right(call, built_in, message):
    predictor = Predictor(programs.difference())
    predictor([7], [7])
    with pytest.raises(built_in, match=message) as caught:
        call(predictor)
    assert isinstance(caught.value, paddle_ops.Error)
    assert predictor([3], [1])[0] == 2


@pytest.mark.parametrize(
    ("options", "built_in", "message"),
    [
        ({"thread": 1}, TypeError, "'thread' is not an option"),
        ({"threads": "2"}, TypeError, "threads must be an int"),
        ({"threads": -1}, ValueError, "threads must be from"),
        ({"optimize": "false"}, TypeError, "optimize must be a bool"),
        ({"place": "tpu"}, ValueError, "tpu"),
        ({"place": "cuda:99"}, OSError, "(?i)cuda"),
        ({"precision": "int4"}, ValueError, "float32, bfloat16 or float16"),
        ({"fetch": "absent"}, LookupError, "cannot fetch 'absent'"),
        ({"params": "absent.pdiparams"}, FileNotFoundError, "absent.pdiparams"),
        ({"fetch": "\udcff"}, ValueError, "not valid Unicode"),
        ({"params": 3}, TypeError, "params must be a path"),
        ({"params": "a\0b"}, ValueError, "not a path"),
    ],
)
def test_a_bad_option_is_an_error(linear_folder, options, built_in, message):
    with pytest.raises(built_in, match=message) as caught:
        Predictor(linear_folder, **options)
    assert isinstance(caught.value, paddle_ops.Error)


def test_a_bad_model_is_an_error_that_pickles(linear_folder):
    with pytest.raises(FileNotFoundError, match="absent") as caught:
        Predictor(linear_folder / "absent")
    again = pickle.loads(pickle.dumps(caught.value))
    assert (type(again), str(again)) == (paddle_ops.MissingFileError, str(caught.value))
    with pytest.raises(NotImplementedError, match="no_such_op"):
        Predictor(programs.model("x", "y", op("no_such_op", "X=x", "Out=y")))
    with pytest.raises(paddle_ops.UnsupportedError, match="bad"):
        Predictor(programs.model("x", "y", op("bad\\377", "X=x", "Out=y")))
    (linear_folder / "inference.pdiparams").write_bytes(b"cut")
    with pytest.raises(paddle_ops.BadFileError, match="inference.pdiparams"):
        Predictor(linear_folder)


def test_options_reach_the_library(linear_folder, tmp_path):
    predictor = Predictor(linear_folder, fetch=["w", "y"], dump_passes=tmp_path / "passes")
    assert_array_equal(predictor(X)[0], WEIGHT)
    assert list((tmp_path / "passes").iterdir())
    assert_allclose(Predictor(linear_folder, precision="bfloat16")(X)[0], X @ WEIGHT, rtol=1e-2)
    with pytest.raises(MemoryError):
        Predictor(linear_folder, memory_limit=1 << 20)(np.zeros((1 << 20, 3), np.float32))


def test_a_timeout_ends_a_run():
    with pytest.raises(TimeoutError, match="timed out"):
        inputs = {"forever": [True], "started": paddle_ops.Channel(capacity=1)}
        Predictor(programs.endless()).run(inputs, timeout=0.01)


def test_state_lasts_between_runs_and_a_clone_has_its_own():
    counter = programs.model(
        "",
        "count",
        tensor("count", shape=(1,), persistable=True),
        op("increment", "X=count", "Out=count"),
        weight=np.zeros(1, np.float32),
    )
    predictor = Predictor(counter)
    predictor()[0][0] = 100
    assert (predictor()[0], predictor.clone()()[0], predictor.run()[0]) == (2, 1, 3)


def test_release_memory_frees_the_arena():
    chain = op("cumsum", "X=x", "Out=t"), op("reduce_max", "X=t", "Out=y")
    predictor = Predictor(programs.model("x", "y", tensor("x"), *chain))
    x = np.ones(1 << 20, np.float32)
    predictor(x)
    predictor(x)
    assert predictor.release_memory() >= x.nbytes
    assert predictor(x)[0] == x.size


def test_a_profiler_records_runs(tmp_path):
    predictor, profiler = Predictor(programs.linear(), optimize=False), paddle_ops.Profiler()
    for _ in range(3):
        predictor.run({"x": X}, profiler=profiler)
    assert [(row.name, row.category, row.calls) for row in profiler.summary()] == [
        ("matmul_v2", "operator", 3)
    ]
    assert "matmul_v2" in str(profiler)
    profiler.save_trace(tmp_path / "trace.json")
    assert "matmul_v2" in (tmp_path / "trace.json").read_text()


def test_logs_go_to_logging_and_nothing_is_printed(caplog, capfd):
    Predictor(programs.linear())
    assert not caplog.records
    with caplog.at_level(logging.DEBUG, "paddle_ops"):
        Predictor(programs.linear())
    assert any(r.name == "paddle_ops" and "compiled" in r.message for r in caplog.records)
    assert capfd.readouterr() == ("", "")


def test_inspect_agrees_with_the_command(tmp_path):
    file = tmp_path / "model.pbtxt"
    lines = tensor("x"), op("relu", "X=x", "Out=t"), op("no_such_op", "X=t", "Out=y")
    file.write_bytes(programs.program("x", "y", *lines))
    facts = paddle_ops.inspect(file)._asdict()
    assert facts["unsupported_ops"] == ["no_such_op"]
    for side in ("inputs", "outputs"):
        facts[side] = [port._asdict() for port in facts[side]]
    command = [sys.executable, "-B", "-m", "paddle_ops", "inspect", file, "--json"]
    assert json.loads(json.dumps(facts)) == json.loads(subprocess.check_output(command))


def test_a_plugin_adds_an_operator_and_follows_a_pickle(run_python, tmp_path):
    with pytest.raises(FileNotFoundError, match="no plugin"):
        paddle_ops.load_plugin(tmp_path / "absent.so")
    if "PADDLE_OPS_GAP_PLUGIN" not in os.environ:
        pytest.skip("PADDLE_OPS_GAP_PLUGIN does not name the example plugin")
    for _ in range(2):
        paddle_ops.load_plugin(os.environ["PADDLE_OPS_GAP_PLUGIN"])
    predictor = Predictor(programs.model("x", "y", tensor("x"), op("gap", "X=x", "Out=y")))
    (tmp_path / "pickle").write_bytes(pickle.dumps(predictor))
    script = "import pickle; print(pickle.load(open('pickle', 'rb'))([[[[1, 4]]]])[0].item())"
    assert run_python(script) == "2.5"
