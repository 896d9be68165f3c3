"""Lets Paddle's predictor save each model after its own passes, and runs what it saved."""

import argparse
import multiprocessing
import shutil
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import paddle.inference
from compare import TOLERANCE, describe, error_of
from exports import OTHERS, VISION
from runtimes import Inputs, Model, run_ours
from whole_models import Trial, export_trial, shared_inputs, shared_trial


def save_optimized(model: Model, folder: Path, uses_onednn: bool) -> None:
    """Paddle writes its files beside the model."""
    program = shutil.copyfile(model.program, folder / f"model{model.program.suffix or '.pdmodel'}")
    if model.parameters and model.parameters.is_file():
        parameters = shutil.copyfile(model.parameters, folder / "model.pdiparams")
        config = paddle.inference.Config(str(program), str(parameters))
    else:
        shutil.copytree(model.program.parent, folder, dirs_exist_ok=True)
        config = paddle.inference.Config(str(folder))
    config.disable_glog_info()
    (config.enable_mkldnn if uses_onednn else config.disable_mkldnn)()
    config.enable_save_optim_model(True)
    config.set_optim_cache_dir(str(folder))
    paddle.inference.create_predictor(config)


def outcome(model: Model, inputs: Inputs, uses_onednn: bool) -> str:
    with tempfile.TemporaryDirectory() as folder:
        arguments = (model, Path(folder), uses_onednn)
        child = multiprocessing.get_context("fork").Process(target=save_optimized, args=arguments)
        child.start()
        child.join()
        programs = [p for p in Path(folder).glob("_optimized.*") if p.suffix != ".pdiparams"]
        if not programs:
            return "Paddle saves nothing"
        try:
            outputs = run_ours(Model(programs[0], None), inputs)
        except RuntimeError as error:
            return f"FAILED: {error}"
    pairs = zip(outputs, run_ours(model, inputs), strict=True)
    worst = max(pairs, key=lambda pair: error_of(*pair))
    return f"FAILED: {describe(*worst)}" if error_of(*worst) > TOLERANCE else "agrees"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only these models")
    names = parser.parse_args().names
    trials: dict[str, Callable[[Path], Trial]] = {
        name: partial(shared_trial, name, samples)
        for name, samples in shared_inputs().items()
        if "." not in name.replace("v2.0", "") and not name.endswith("_quant")
    }
    trials |= {name: partial(export_trial, name, export) for name, export in OTHERS.items()}
    trials["shufflenet"] = partial(export_trial, "shufflenet", VISION["shufflenet_v2_x0_5"])
    failed = False
    for name in names or trials:
        with tempfile.TemporaryDirectory() as work:
            model, samples = trials[name](Path(work))
            results = [outcome(model, samples[0], uses_onednn) for uses_onednn in (False, True)]
        print(f"| `{name}` | {' | '.join(results)} |", flush=True)
        failed |= any(result.startswith("FAILED") for result in results)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
