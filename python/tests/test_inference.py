"""The API of paddle.inference."""

import numpy as np
import programs
import pytest
from numpy.testing import assert_array_equal
from programs import WEIGHT, op, tensor

import paddle_ops
from paddle_ops import inference
from paddle_ops.inference import Config, DataType, create_predictor

X = np.array([[1, 0, 2]], np.float32)


def run(predictor, x):
    predictor.get_input_handle("x").copy_from_cpu(x)
    assert predictor.run() is True
    return predictor.get_output_handle(predictor.get_output_names()[0]).copy_to_cpu()


def saved(model, folder):
    model.save(folder / "model.pdmodel")
    return Config(str(folder))


def test_a_config_names_a_model_in_each_of_paddles_ways(linear_folder):
    files = [linear_folder / f"inference.{kind}" for kind in ("pdmodel", "pdiparams")]
    by_setters, in_memory = Config(), Config()
    by_setters.set_prog_file(str(files[0]))
    by_setters.set_params_file(str(files[1]))
    program, params = (file.read_bytes() for file in files)
    in_memory.set_model_buffer(program, len(program), params, len(params))
    for config in (
        Config(str(linear_folder)),
        Config(str(linear_folder), "inference"),
        Config(*files),
        by_setters,
        Config(in_memory),
    ):
        assert_array_equal(run(create_predictor(config), X), X @ WEIGHT)
    with pytest.raises(ValueError, match="names no model"):
        create_predictor(Config())


def test_handles_are_taken_once_and_copy_both_ways(linear_folder):
    predictor = create_predictor(Config(linear_folder))
    x, y = predictor.get_input_handle("x"), predictor.get_output_handle("y")
    assert (x.shape(), x.type()) == ([-1, 3], DataType.FLOAT32)
    data = X.copy()
    x.reshape([1, 3])
    x.copy_from_cpu(data)
    data[:] = 0
    for _ in range(2):
        predictor.run()
        y.copy_to_cpu()[:] = -1
        assert_array_equal(y.copy_to_cpu(), X @ WEIGHT)
    x.share_external_data(data)
    data[0, 0] = 1
    predictor.run()
    assert (y.shape(), y.copy_to_cpu().tolist()) == ([1, 2], [[1, 2]])
    assert_array_equal(predictor.run([X])[0], X @ WEIGHT)


def test_mistakes_are_errors_and_a_failed_run_leaves_no_stale_output(linear_folder):
    predictor = create_predictor(Config(linear_folder))
    with pytest.raises(paddle_ops.NotFoundError, match="'x' is missing"):
        predictor.run()
    with pytest.raises(paddle_ops.NotFoundError, match="no output 'w'"):
        predictor.get_output_handle("w")
    with pytest.raises(paddle_ops.InvalidArgumentError, match="is an output"):
        predictor.get_output_handle("y").copy_from_cpu(X)
    run(predictor, X)
    with pytest.raises(paddle_ops.InvalidArgumentError):
        run(predictor, X[:, :2])
    with pytest.raises(paddle_ops.InvalidArgumentError, match="until a run succeeds"):
        predictor.get_output_handle("y").copy_to_cpu()


def test_lod_is_set_on_a_handle(tmp_path):
    predictor = create_predictor(saved(programs.sequence_sums(), tmp_path))
    predictor.get_input_handle("x").set_lod([[0, 2, 3]])
    assert run(predictor, [[1], [2], [4]]).tolist() == [[3], [4]]
    assert predictor.get_output_handle("doubled").lod() == [[0, 2, 3]]


def test_the_predictors_of_a_pool_have_their_own_handles(linear_folder):
    pool = inference.PredictorPool(Config(linear_folder), 2)
    run(pool.retrieve(0), X)
    run(pool.retrieve(1), X * 0)
    assert_array_equal(pool.retrieve(0).get_output_handle("y").copy_to_cpu(), X @ WEIGHT)
    with pytest.raises(paddle_ops.InvalidArgumentError):
        pool.retrieve(2)


def test_tuning_is_accepted_and_the_rest_is_honoured(linear_folder):
    config = Config(linear_folder)
    before = config.summary()
    config.enable_mkldnn()
    config.set_mkldnn_cache_capacity(10)
    config.enable_tensorrt_engine(workspace_size=1, precision_mode=Config.Precision.Half)
    config.pass_builder().append_pass("some_pass")
    assert (config.summary(), config.tensorrt_engine_enabled()) == (before, False)
    config.enable_mkldnn_bfloat16()
    config.switch_ir_optim(False)
    assert {"precision  bfloat16", "optimize   False"} <= set(config.summary().splitlines())
    config.enable_use_gpu(100, 99)
    with pytest.raises(paddle_ops.UnavailableError):
        create_predictor(config)


@pytest.mark.parametrize("call", ["xpu", "ipu", "custom_device", "low_precision_io"])
def test_what_cannot_be_honoured_is_refused(call):
    with pytest.raises(paddle_ops.UnsupportedError):
        getattr(Config(), f"enable_{call}")("npu")


def test_shrinking_after_every_run_frees_only_now_and_then(tmp_path, monkeypatch):
    chain = op("cumsum", "X=x", "Out=t"), op("reduce_max", "X=t", "Out=y")
    predictor = create_predictor(saved(programs.model("x", "y", tensor("x"), *chain), tmp_path))
    x, freed = np.ones(1 << 20, np.float32), []
    for now in (0, 1, 2, 6):
        monkeypatch.setattr(inference._predictor, "monotonic", lambda now=now: now)
        run(predictor, x)
        run(predictor, x)
        freed.append(predictor.try_shrink_memory() >= x.nbytes)
        assert predictor.get_output_handle("y").copy_to_cpu() == x.size
    assert freed == [True, False, False, True]


def test_a_profile_is_written_when_the_predictor_goes(linear_folder, monkeypatch):
    monkeypatch.chdir(linear_folder)
    config = Config(".")
    config.enable_profile()
    config.switch_ir_optim(False)
    run(create_predictor(config), X)
    assert "matmul_v2" in (linear_folder / "profile.log").read_text()
