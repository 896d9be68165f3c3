"""Runs one model in paddle-ops or in Paddle."""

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

ROOT = Path(__file__).resolve().parents[2]
RUNNER = ROOT / "build" / "bin" / "paddle-ops"
# The second is where tools/fetch_models.py writes.
SHARED = (ROOT.parent if (ROOT.parent / "shared").exists() else ROOT / "build") / "shared"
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


def run_ours(model: Model, inputs: Inputs, *flags: str, command: str = "run") -> list[Any]:
    with tempfile.TemporaryDirectory() as folder:
        arguments, lods = [], []
        for index, (name, data) in enumerate(inputs.items()):
            np.save(f"{folder}/in{index}.npy", data.array)
            arguments.append(f"{name}={folder}/in{index}.npy")
            if data.lod:
                lods.append(f"{name}:" + "/".join(",".join(map(str, x)) for x in data.lod))
        arguments += [f"--lod={';'.join(lods)}", f"--output_dir={folder}/out", *flags]
        runner(command, *model.arguments(), *arguments)
        files = Path(folder, "out").iterdir()
        return [np.load(file) for file in sorted(files, key=lambda file: int(file.stem))]


def predict(model: Model, inputs: Inputs, passes: bool = False) -> list[Any]:
    config = paddle.inference.Config(str(model.program), str(model.parameters or ""))
    config.disable_glog_info()
    config.switch_ir_optim(passes)
    config.disable_mkldnn()
    predictor = paddle.inference.create_predictor(config)
    for name, data in inputs.items():
        predictor.get_input_handle(name).copy_from_cpu(data.array)
    predictor.run()
    return [predictor.get_output_handle(n).copy_to_cpu() for n in predictor.get_output_names()]


def _execute(model: Model, inputs: Inputs) -> list[Any]:
    """Unlike 2.6's predictor without its passes, the executor frees tensors as it goes."""
    paddle.enable_static()
    executor = paddle.static.Executor(paddle.CPUPlace())
    program = paddle.static.deserialize_program(model.program.read_bytes())
    if model.parameters and model.parameters.is_dir():
        folder, combined = model.parameters, None
    else:
        folder, combined = Path(str(model.parameters)).parent, Path(str(model.parameters)).name
    stored = paddle.static.io.is_persistable
    paddle.static.load_vars(executor, str(folder), program, predicate=stored, filename=combined)
    feeds = {name: paddle.base.core.LoDTensor() for name in inputs}
    for name, data in inputs.items():
        feeds[name].set(data.array, paddle.CPUPlace())
        feeds[name].set_lod(data.lod)
    fetches = [op for op in program.global_block().ops if op.type == "fetch"]
    names = [op.input("X")[0] for op in sorted(fetches, key=lambda op: op.attr("col"))]
    return [np.array(x) for x in executor.run(program, feeds, names, return_numpy=False)]


def run_paddle(model: Model, inputs: Inputs) -> list[Any]:
    """In a child process, since Paddle may crash."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as child:
        return child.submit(
            predict if model.program.suffix == ".json" else _execute, model, inputs
        ).result()
