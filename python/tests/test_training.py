import pickle

import numpy as np
import programs
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from programs import WEIGHT

import paddle_ops
from paddle_ops import Model, Predictor, Trainer

X = np.random.default_rng(0).normal(size=(16, 3)).astype(np.float32)


def test_gradients_are_the_outputs_of_a_predictor(linear_folder):
    gradients = paddle_ops.grad(linear_folder, wrt=["w", "x"], fetch="y")
    for predictor in (gradients, pickle.loads(pickle.dumps(gradients))):
        by_w, by_x, y = predictor(X)
        assert_allclose(by_w, X.T @ np.ones((16, 2)), rtol=1e-5)
        assert_allclose(by_x, np.ones((16, 2)) @ WEIGHT.T)
        assert_allclose(y, X @ WEIGHT, atol=1e-5)
    with pytest.raises(paddle_ops.NotFoundError, match="absent"):
        paddle_ops.grad(linear_folder, wrt="absent")


def test_a_step_of_sgd_follows_the_gradient():
    trainer = Trainer(programs.linear(), loss="mse", optimizer="sgd")
    trainer.learning_rate = 0.5
    loss = trainer.step(X, np.zeros((16, 2)))
    assert loss == pytest.approx(np.mean((X @ WEIGHT) ** 2), rel=1e-5)
    expected = WEIGHT - 0.5 * X.T @ (2 * X @ WEIGHT) / 32
    assert_allclose(trainer.export().parameters()["w"], expected, atol=1e-5)


def test_a_clipped_step_has_the_length_of_its_limit():
    trainer = Trainer(
        programs.linear(), loss="mse", optimizer="sgd", learning_rate=1, clip_norm=0.01
    )
    trainer.step(X, np.zeros((16, 2)))
    moved = trainer.export().parameters()["w"] - WEIGHT
    assert np.linalg.norm(moved) == pytest.approx(0.01, rel=1e-3)


def test_a_recogniser_learns_a_line(shared):
    trainer = Trainer(shared / "models" / "ppocr_v2.0_rec_en", loss="ctc", clip_norm=5, threads=1)
    line = np.random.default_rng(0).uniform(-1, 1, (1, 3, 32, 32))
    losses = [trainer.step(line, [[5, 5, 9, -1]]) for _ in range(40)]
    assert losses[-1] < losses[0] / 10


def test_a_classifier_learns_and_is_saved(tmp_path):
    labels = (X[:, 0] > 0).astype(int).tolist()
    trainer = Trainer(programs.linear(), learning_rate=0.1, threads=1)
    for _ in range(200):
        trainer.step(X, labels)
    trainer.export().save(tmp_path / "tuned" / "model.pdmodel")
    assert Predictor(tmp_path / "tuned")(X)[0].argmax(1).tolist() == labels


def test_a_checkpoint_resumes_bit_for_bit(tmp_path):
    first, second = (Trainer(programs.linear(), loss="l1", threads=1) for _ in range(2))
    first.step(X, X[:, :2])
    first.save_checkpoint(tmp_path / "checkpoint")
    second.resume(tmp_path / "checkpoint")
    assert first.step(X, X[:, :2]) == second.step(X, X[:, :2])
    assert second.steps == 2
    assert_array_equal(first.export().parameters()["w"], second.export().parameters()["w"])


def test_a_bad_step_changes_no_weight():
    trainer = Trainer(programs.linear(), loss="mse")
    for batch in ([X], [X * np.nan, X[:, :2]], [X, None]):
        with pytest.raises(paddle_ops.Error):
            trainer.step(*batch)
    assert trainer.steps == 0
    assert_array_equal(trainer.export().parameters()["w"], WEIGHT)
    with pytest.raises(paddle_ops.Error, match="newton"):
        Trainer(programs.linear(), optimizer="newton")


def test_saving_never_changes_the_source(linear_folder):
    trainer = Trainer(linear_folder, loss="mse")
    trainer.step(X, X[:, :2])
    for name in ("inference.pdmodel", "model.json", "model"):
        with pytest.raises(paddle_ops.Error):
            trainer.export().save(linear_folder / name)
    assert_array_equal(Model(linear_folder).parameters()["w"], WEIGHT)


def test_a_model_of_paddle_3_is_saved_in_its_own_format(shared, tmp_path):
    model = Model(shared / "models" / "pir_cat_dog")
    model.save(tmp_path / "saved" / "model.json")
    assert paddle_ops.inspect(tmp_path / "saved").format == "pir"
    x = np.ones([abs(size) for size in model.inputs[0].shape])
    for copy in (tmp_path / "saved", pickle.loads(pickle.dumps(model))):
        assert_array_equal(Predictor(copy)(x)[0], Predictor(model)(x)[0])
