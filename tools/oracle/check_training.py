"""Compares whole-model gradients, 50 steps of training and trained models with Paddle 2.6."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import downloaded_nets
import numpy as np
import paddle
from case import Data
from compare import compare
from paddle import nn
from runtimes import RUNNER, SHARED, Model, run_ours, runner
from training_nets import RECOGNISERS, FineTuning, Training, small_cnn
from weights import seeded
from whole_models import in_folder, shared_inputs

RANDOM = np.random.default_rng(0)
# The programs get seeded weights.
WHOLE_MODELS = [
    *RECOGNISERS,
    "ppocr_v4_rec.pdmodel",
    "ppocr_v5_mobile_rec.json",
    "ppocr_v2.0_cls",
    "gesture_mobilenetv2",
    "pir_cat_dog",
    "resnet_cifar_2018",
    "rumor_lstm",
]


def cnn(x: Any) -> Any:
    net = small_cnn()
    net.eval()
    return net(x)


def encoder(x: Any) -> Any:
    layers = [nn.TransformerEncoderLayer(32, 4, 64, 0.0, "gelu") for _ in range(2)]
    return nn.Sequential(*layers)(x)


def loop(x: Any) -> Any:
    cell = nn.Linear(8, 8)

    def step(i: Any, state: Any) -> Any:
        return [i + 1, paddle.tanh(cell(state) + x)]

    first = [paddle.zeros([1], "int64"), x * 0.5]
    return paddle.static.nn.while_loop(lambda i, _: i < 5, step, first)[1]


def error(got: Any, want: Any) -> float:
    """As a share of the usual tolerance's scale, 1 + |want|."""
    return float(np.max(np.abs(np.asarray(got) - want) / (1 + np.abs(want))))


def gradient_error(build: Callable[[Any], Any], shape: tuple[int, ...], work: Path) -> float:
    main, startup = paddle.static.Program(), paddle.static.Program()
    executor = paddle.static.Executor(paddle.CPUPlace())
    array = RANDOM.standard_normal(shape, np.float32)
    with paddle.static.program_guard(main, startup):
        x = paddle.static.data("x", shape)
        x.stop_gradient = False
        loss = paddle.sin(build(x)).sum()
        executor.run(startup)
        paddle.static.save_inference_model(str(work / "m"), [x], [loss], executor, program=main)
        wrt = [x, *(p for p in main.all_parameters() if p.trainable)]
        want = executor.run(main, {"x": array}, paddle.static.gradients(loss, wrt))
    np.save(work / "x.npy", array)
    names = ",".join(v.name for v in wrt)
    runner("grad", work / "m", f"x={work}/x.npy", f"--wrt={names}", f"--output_dir={work}")
    return max(error(np.load(work / f"{i}.npy"), value) for i, value in enumerate(want))


def whole_model_error(model: Model, data: Data, dtype: str, work: Path) -> float:
    """The worst of all parameters' gradients, each as a share of its own largest element."""
    if model.program.suffix == ".json":
        runner("convert", *model.arguments(), work / "old.pdmodel", "--force")
        model = Model(work / "old.pdmodel", work / "old.pdiparams")
    with paddle.static.scope_guard(paddle.static.Scope()):
        if dtype == "float64":
            model = downloaded_nets.widened(model, work)
        if data.array.dtype.kind == "f":
            data = Data(data.array.astype(dtype))
        net = downloaded_nets.load(model)
        # Ours is the program as it was saved, with only the loss added.
        saved = paddle.static.deserialize_program(model.program.read_bytes())
        for program in (saved, net.program):
            with paddle.static.program_guard(program), downloaded_nets.own_names(program):
                loss = paddle.sin(program.global_block().var(net.logits.name)).sum()
        feed = paddle.base.core.LoDTensor()
        feed.set(data.array, paddle.CPUPlace())
        feed.set_lod(data.lod)
        gradients = paddle.static.gradients(loss, net.trained)
        executor = paddle.static.Executor(paddle.CPUPlace())
        want = executor.run(net.program, {net.feed.name: feed}, gradients)
    (work / "sines.pdmodel").write_bytes(saved.desc.serialize_to_string())
    flags = [f"--loss={loss.name}", "--wrt=" + ",".join(weight.name for weight in net.trained)]
    ours = Model(work / "sines.pdmodel", model.parameters)
    got = run_ours(ours, {net.feed.name: data}, *flags, command="grad")
    return max(
        float(np.max(np.abs(mine - theirs)) / np.max(np.abs(theirs), initial=1e-30))
        for mine, theirs in zip(got, want, strict=True)
    )


def whole_model_errors(work: Path) -> dict[str, float]:
    errors = {}
    samples = {name: inputs[-1] for name, inputs in shared_inputs().items()}
    for name in WHOLE_MODELS:
        inputs = samples.get(name, samples["ppocr_v4_rec.pdmodel"])
        if name in RECOGNISERS:
            model = downloaded_nets.recogniser(name)
        elif name.endswith((".json", ".pdmodel")):
            model = seeded(SHARED / "programs" / name, inputs, work)
        else:
            model = in_folder(SHARED / "models" / name)
        (data,) = inputs.values()
        for dtype in ["float64", "float32"] if name in RECOGNISERS else ["float64"]:
            row = f"All gradients of `{name}` in {dtype}"
            errors[row] = whole_model_error(model, data, dtype, work)
    return errors


def fine_tuning_error(name: str, work: Path) -> float:
    """The Trainer fuses operators and has its own form of the CTC loss."""
    with paddle.static.scope_guard(paddle.static.Scope()):
        training = FineTuning(name, lines=2)
        training.save(work)
        want = np.array(training.run(10)["losses"])
    command = [str(RUNNER.with_name("train_worker")), str(work), "2", "ctc"]
    return error(json.loads(subprocess.check_output(command, input=b"10"))["losses"], want)


def loss_error(net: str, dtype: str, work: Path) -> float:
    """The worse of our own backward pass and Paddle's saved training program."""
    training = Training(net, dtype)
    training.save(work)
    want = training.run(50)["losses"]
    command = [str(RUNNER.with_name("train_worker")), str(work), "2"]
    replies = (
        subprocess.check_output(command + mode, input="50", text=True) for mode in ([], ["saved"])
    )
    return max(float(np.max(np.abs(np.subtract(json.loads(r)["losses"], want)))) for r in replies)


def own_drift(net: str) -> float:
    """How far Paddle's losses in float32 stray from its own in float64, from the same weights."""
    narrow, wide = Training(net, "float32"), Training(net, "float64")
    scope = paddle.static.global_scope()
    for source, target in zip(
        narrow.main.all_parameters(), wide.main.all_parameters(), strict=True
    ):
        weights = np.array(scope.find_var(source.name).get_tensor(), np.float64)
        scope.find_var(target.name).get_tensor().set(weights, paddle.CPUPlace())
    return float(np.max(np.abs(np.subtract(narrow.run(50)["losses"], wide.run(50)["losses"]))))


def result_error(program: Path, name: str, shape: tuple[int, ...]) -> float:
    model = Model(program, program.with_suffix(".pdiparams"))
    inputs = {name: Data(RANDOM.random(shape, np.float32))}
    return compare(model, inputs)


def result_errors(work: Path) -> dict[str, float]:
    """Paddle runs in a forked child, so this comes before it starts any thread."""
    a, b = work / "a.pdmodel", work / "b.pdmodel"
    subprocess.run([RUNNER.with_name("train_classifier"), a], check=True, stdout=sys.stderr)
    cifar = SHARED / "models" / "resnet_cifar_2018"
    subprocess.run([RUNNER.with_name("fine_tune"), cifar, b], check=True, stdout=sys.stderr)
    np.save(work / "x.npy", RANDOM.random((8, 3, 48, 192), np.float32))
    np.save(work / "y.npy", RANDOM.integers(0, 2, 8))
    flags = [f"--labels={work}/y.npy", f"--output_dir={work}/c", "--epochs=2", "--train_mode"]
    runner("train", SHARED / "models" / "ppocr_v2.0_cls", f"x={work}/x.npy", *flags)
    return {
        "The result of `train_classifier`": result_error(a, "image", (4, 1, 24, 24)),
        "The result of `fine_tune`": result_error(b, "pixel", (4, 3, 32, 32)),
        "The result of `paddle-ops train` on `ppocr_v2.0_cls`": result_error(
            work / "c" / "model.pdmodel", "x", (2, 3, 48, 192)
        ),
    }


def main() -> None:
    paddle.enable_static()
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        errors = result_errors(work)
        nets = {"a CNN": (cnn, (4, 3, 32, 32)), "an encoder": (encoder, (2, 7, 32))}
        for name, (build, shape) in (nets | {"a loop": (loop, (3, 8))}).items():
            errors[f"All gradients of {name}"] = gradient_error(build, shape, work)
        for name in RECOGNISERS:
            errors[f"CTC losses of 10 steps of `{name}`"] = fine_tuning_error(name, work)
        bounds = dict.fromkeys(errors, 1e-3)
        for name, value in whole_model_errors(work).items():
            errors[name] = value
            bounds[name] = 1e-5 if name.endswith("float64") else 1e-2
        for net, dtype in (
            ("smooth_cnn", "float32"),
            ("small_cnn", "float32"),
            ("small_cnn", "float64"),
        ):
            name = f"Losses of 50 steps of `{net}` in {dtype}"
            errors[name] = loss_error(net, dtype, work)
            bounds[name] = 1e-5 + (4 * own_drift(net) if dtype == "float32" else 0)
    print("| Compared | Largest error | Bound |\n|---|---|---|")
    for name, value in errors.items():
        print(f"| {name} | {value:.0e} | {bounds[name]:.0e} |")
    sys.exit(0 if all(errors[name] <= bounds[name] for name in errors) else "A bound is passed.")


if __name__ == "__main__":
    main()
