"""Runs one model in paddle-ops or in Paddle Inference."""

import multiprocessing
import subprocess
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import paddle.inference
from case import Data

RUNNER = Path(__file__).resolve().parents[2] / "build" / "bin" / "paddle-ops"
Inputs = dict[str, Data]


@dataclass
class Model:
    program: Path
    # A combined file, or a folder with a file for each variable.
    parameters: Path | None

    def arguments(self) -> list[str]:
        return [str(self.program), f"--params={self.parameters or ''}"]


def runner(*arguments: str | Path) -> str:
    done = subprocess.run([RUNNER, *arguments], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(done.stderr.strip() or f"paddle-ops ended with {done.returncode}")
    return done.stdout


def run_ours(model: Model, inputs: Inputs, *flags: str) -> list[Any]:
    with tempfile.TemporaryDirectory() as folder:
        arguments, lods = [], []
        for index, (name, data) in enumerate(inputs.items()):
            np.save(f"{folder}/in{index}.npy", data.array)
            arguments.append(f"{name}={folder}/in{index}.npy")
            if data.lod:
                lods.append(f"{name}:" + "/".join(",".join(map(str, x)) for x in data.lod))
        arguments += [f"--lod={';'.join(lods)}", f"--output_dir={folder}/out", *flags]
        runner("run", *model.arguments(), *arguments)
        files = Path(folder, "out").iterdir()
        return [np.load(file) for file in sorted(files, key=lambda file: int(file.stem))]


def _predict(model: Model, inputs: Inputs) -> list[Any]:
    if model.parameters and model.parameters.is_dir():
        config = paddle.inference.Config(str(model.parameters))
        config.set_prog_file(str(model.program))
    else:
        config = paddle.inference.Config(str(model.program), str(model.parameters or ""))
    config.disable_glog_info()
    config.switch_ir_optim(False)
    if hasattr(config, "disable_mkldnn"):
        config.disable_mkldnn()
    predictor = paddle.inference.create_predictor(config)
    for name, data in inputs.items():
        handle = predictor.get_input_handle(name)
        handle.copy_from_cpu(data.array)
        if data.lod:
            handle.set_lod(data.lod)
    predictor.run()
    return [predictor.get_output_handle(n).copy_to_cpu() for n in predictor.get_output_names()]


def run_paddle(model: Model, inputs: Inputs) -> list[Any]:
    """In a child process, since Paddle may crash."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as child:
        return child.submit(_predict, model, inputs).result()
