"""Runs what Paddle 2.6's quantisers write, and gives Paddle what ours writes."""

import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import paddle
from case import Data, f
from exports import Export
from paddle import nn
from paddle.static import quantization
from runtimes import SHARED, Model, run_ours, run_paddle, runner
from text_pages import calibration_samples, character_error_rate

SAMPLE = f(4, 3, 32, 32)
# The points by which the character error rate may rise.
MOST_MORE_ERRORS = 0.5


def network() -> Any:
    residual = paddle.vision.models.resnet.BasicBlock(32, 32)
    return nn.Sequential(
        *(nn.Conv2D(3, 32, 3, stride=2), nn.BatchNorm2D(32), nn.ReLU(), residual),
        *(nn.Conv2D(32, 32, 3, groups=32), nn.Hardswish(), nn.Conv2D(32, 48, 1)),
        *(nn.MaxPool2D(4), nn.Flatten(), nn.Linear(432, 100)),
    )


def distance(got: Any, want: Any) -> float:
    return float(np.linalg.norm(got - want) / np.linalg.norm(want))


def paddles_forms(source: Model, folder: Path) -> Iterator[tuple[str, Model, Model]]:
    """Each form's name, its files, and the files that give Paddle's answer for it."""

    def saved(name: str) -> Model:
        return Model(folder / name / "model.pdmodel", folder / name / "model.pdiparams")

    paddle.enable_static()
    files = {"model_filename": "model.pdmodel", "params_filename": "model.pdiparams"}
    for onnx_format in (False, True):
        for weights in ("abs_max", "channel_wise_abs_max"):
            name = f"{'quantize_linear' if onnx_format else 'fake_quantize'} {weights}"
            tool = quantization.PostTrainingQuantization(
                paddle.static.Executor(paddle.CPUPlace()),
                str(source.program.parent),
                data_loader=paddle.io.DataLoader(
                    [{"x": x} for x in SAMPLE.array], batch_size=2, return_list=True
                ),
                algo="abs_max",
                weight_quantize_type=weights,
                onnx_format=onnx_format,
                **files,
            )
            tool.quantize()
            tool.save_quantized_model(str(folder / name), **files)
            yield name, saved(name), saved(name)
    for bits in (8, 16):
        name = f"weight-only int{bits}"
        quantization.WeightQuantization(str(source.program.parent), **files).quantize_weight_to_int(
            str(folder / name),
            *files.values(),
            quantizable_op_type=["conv2d", "depthwise_conv2d"],
            weight_bits=bits,
            generate_test_model=True,
        )
        yield name, saved(f"{name}/quantized_model"), saved(f"{name}/test_model")


def our_form(source: Model, folder: Path) -> tuple[str, Model, Model]:
    np.save(folder / "x.npy", SAMPLE.array)
    runner("quantize", source.program, folder / "ours", f"x={folder / 'x.npy'}", "--max_error=1")
    model = Model(folder / "ours.pdmodel", folder / "ours.pdiparams")
    return "paddle-ops quantize", model, model


def check_forms(folder: Path) -> bool:
    """One rounding can flip many later ones, so the bound is the error of quantising itself."""
    source = Export(network, [None, 3, 32, 32], [SAMPLE]).save(folder / "float" / "model")
    inputs = {"x": Data(SAMPLE.array)}
    floats = run_paddle(source, inputs)[0]
    forms = [our_form(source, folder), *paddles_forms(source, folder)]
    print("| Form | From Paddle's answer | Paddle's from float32 |\n|---|---|---|")
    holds = True
    for name, model, reference in forms:
        want = run_paddle(reference, inputs)[0]
        error, bound = distance(run_ours(model, inputs)[0], want), distance(want, floats)
        print(f"| {name} | {error:.0e} | {bound:.0e} |")
        holds &= error < bound / 2 and bound < 0.1
    return holds


def check_reading(folder: Path) -> bool:
    models = [SHARED / "models" / name for name in ("ppocr_v3_det", "ppocr_v2.0_rec_en")]
    quantised = [folder / "det", folder / "rec"]
    for model, output, samples in zip(models, quantised, calibration_samples(), strict=True):
        np.save(folder / "x.npy", samples)
        report = runner("quantize", model, output, f"x={folder / 'x.npy'}")
        print(f"{model.name}, {report.splitlines()[0]}")
    before, after = (
        character_error_rate(det, rec, models[1] / "en_dict.txt", folder)
        for det, rec in (models, quantised)
    )
    os.environ["PADDLE_OPS_EMULATE_BFLOAT16"] = "1"
    rounded = character_error_rate(
        models[0], models[1], models[1] / "en_dict.txt", folder, "--precision=bfloat16"
    )
    print(
        f"Character error rate: {before:.2f}% in float32, {after:.2f}% in int8, "
        f"{rounded:.2f}% in bfloat16"
    )
    return max(after, rounded) <= before + MOST_MORE_ERRORS


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        return 0 if all([check_forms(Path(folder)), check_reading(Path(folder))]) else 1


if __name__ == "__main__":
    sys.exit(main())
