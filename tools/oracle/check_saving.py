"""Gives the installed Paddle what `convert` and `quantize` write from PIR programs."""

import argparse
import json
import multiprocessing
import os
import re
import signal
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import paddle
from case import Data
from check_quantization import distance
from compare import TOLERANCE, compare_by_operator, describe, error_of
from exports import OTHERS, VISION
from programs import read_proto
from runtimes import ROOT, Inputs, Model, predict, run_ours, runner
from whole_models import export_trial, shared_inputs, shared_trial

RELEASE = paddle.__version__
# Only Paddle 3 exports PIR, so it leaves its networks here for Paddle 2.
NETWORKS = ROOT / "build" / "pir_networks"
EXPORTS = OTHERS | {"resnet18": VISION["resnet18"]}
# Paddle follows its own rule for these calls, whichever release saved the program.
OLDER_RULES = {"round", "binary_cross_entropy", "equal_all", "lstsq", "lstsq_of_low_rank"}
# Paddle 2 has no complex kernels for these.
NEWER_KERNELS = {"complex_pairs", "complex_all"}
if not RELEASE.startswith("2"):
    OLDER_RULES = NEWER_KERNELS = set()


@dataclass
class Trial:
    name: str
    model: Model
    inputs: Inputs
    quantise: bool = False


def read_tensor(tensor: dict[str, Any]) -> Data:
    return Data(np.array(tensor["data"], tensor["dtype"]).reshape(tensor["shape"]))


def recorded_calls(work: Path) -> Iterator[Trial]:
    """The calls of api_cases.py, as Paddle 3.3.1 exported them."""
    lines = (ROOT / "tests/operators/recorded/exports_3.3.1.jsonl").read_text("utf-8")
    for record in map(json.loads, lines.splitlines()):
        (work / "call.json").write_text(record["program"], encoding="utf-8")
        inputs = {name: read_tensor(tensor) for name, tensor in record["inputs"].items()}
        yield Trial(record["name"], Model(work / "call.json", None), inputs)


def case_folders(folder: Path) -> Iterator[Trial]:
    for program in sorted(folder.glob("*/model.json")):
        case = json.loads(program.with_name("case.json").read_bytes())
        files = {name: program.with_name(f"in_{i}.npy") for i, name in enumerate(case["inputs"])}
        if not case["random"]:
            inputs = {name: Data(np.load(file)) for name, file in files.items()}
            yield Trial(program.parent.name, Model(program, None), inputs)


def networks(wanted: re.Pattern[str]) -> Iterator[Trial]:
    shared = {k: v for k, v in shared_inputs().items() if "pir" in k or k.endswith(".json")}
    for name in filter(wanted.search, [*shared, *EXPORTS]):
        folder = NETWORKS / name
        if not (folder / "files.json").exists():
            if name in EXPORTS and RELEASE.startswith("2"):
                sys.exit("Run this with Paddle 3.3.1 first, which exports the networks.")
            folder.mkdir(parents=True, exist_ok=True)
            model, samples = (
                export_trial(name, EXPORTS[name], folder)
                if name in EXPORTS
                else shared_trial(name, shared[name], folder)
            )
            np.savez(folder / "inputs.npz", **{k: v.array for k, v in samples[-1].items()})
            files = [str(model.program), str(model.parameters or "")]
            (folder / "files.json").write_text(json.dumps(files), encoding="utf-8")
        program, parameters = json.loads((folder / "files.json").read_bytes())
        inputs = {key: Data(array) for key, array in np.load(folder / "inputs.npz").items()}
        model = Model(Path(program), Path(parameters) if parameters else None)
        yield Trial(name, model, inputs, quantise=bool(parameters))


def predict_quietly(model: Model, inputs: Inputs, passes: bool) -> list[Any]:
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    signal.alarm(600)
    return predict(model, inputs, passes)


def run_predictor(program: Path, inputs: Inputs, passes: bool) -> list[Any]:
    """In a child process, since Paddle may crash."""
    parameters = program.with_suffix(".pdiparams")
    model = Model(program, parameters if parameters.exists() else None)
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as child:
        return child.submit(predict_quietly, model, inputs, passes).result()


def check_converted(trial: Trial, folder: Path, passes: bool) -> tuple[str, str]:
    """The verdict and its details."""
    try:
        wanted = run_ours(trial.model, trial.inputs)
    except RuntimeError as error:
        return "not run here", str(error)
    program = folder / "converted.pdmodel"
    report = runner("convert", *trial.model.arguments(), program).splitlines()
    for got, want in zip(run_ours(Model(program, None), trial.inputs), wanted, strict=True):
        if not np.array_equal(got, want, equal_nan=True) or got.dtype != want.dtype:
            return "FAILED", f"converting changes our answer: {describe(got, want)}"
    if gaps := [line for line in report[:-1] if RELEASE in line]:
        return "named", "; ".join(line.split(": ")[1] for line in gaps)
    if trial.name in NEWER_KERNELS:
        return "has no kernel", ""
    pairs = zip(run_predictor(program, trial.inputs, passes), wanted, strict=True)
    # A NaN is right where both have one.
    got, want = max(
        ((np.nan_to_num(a, nan=7), np.nan_to_num(b, nan=7)) for a, b in pairs),
        key=lambda pair: error_of(*pair),
    )
    if error_of(got, want) > TOLERANCE:
        return "differs", describe(got, want)
    return "agrees", f"{error_of(got, want):.0e}"


def check_quantised(trial: Trial, folder: Path, passes: bool) -> tuple[str, str]:
    """One rounding can flip many later ones, until two runs are as far apart as two quantisings.

    So Paddle 2, whose executor gives every variable, also compares each operator alone.
    """
    samples = []
    for index, (name, data) in enumerate(trial.inputs.items()):
        np.save(folder / f"{index}.npy", data.array)
        samples.append(f"{name}={folder / f'{index}.npy'}")
    program = folder / "quantised.pdmodel"
    try:
        runner("quantize", *trial.model.arguments(), program, *samples, "--max_error=0.2")
    except RuntimeError as refusal:
        if "no convolution or product" not in str(refusal):
            raise
        return "has no layer", ""
    floats = run_ours(trial.model, trial.inputs)
    ours = run_ours(Model(program, None), trial.inputs)
    theirs = run_predictor(program, trial.inputs, passes)
    error = max(distance(*pair) for pair in zip(ours, theirs, strict=True))
    bound = max(distance(*pair) for pair in zip(ours, floats, strict=True))
    details = f"{error:.0e}, and {bound:.0e} from float32"
    if RELEASE.startswith("2") and not passes and len(read_proto(program).blocks) == 1:
        model = Model(program, program.with_suffix(".pdiparams"))
        details += f"; {compare_by_operator(model, trial.inputs):.0e} by operator"
    return "agrees" if error <= max(2**0.5 * bound, 1e-5) else "differs", details


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", type=re.compile, help="only these names")
    parser.add_argument("--cases", type=Path, help="a folder of cases, in the place of the rest")
    parser.add_argument("--passes", action="store_true", help="let Paddle optimise the programs")
    options = parser.parse_args()
    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as work:
        sources = [recorded_calls(Path(work)), networks(options.pattern)]
        for trials in [case_folders(options.cases)] if options.cases else sources:
            for trial in (trial for trial in trials if options.pattern.search(trial.name)):
                for check in (check_converted, check_quantised)[: 1 + trial.quantise]:
                    with tempfile.TemporaryDirectory() as folder:
                        try:
                            verdict, details = check(trial, Path(folder), options.passes)
                        except Exception as fault:
                            verdict, details = "FAILED", " ".join(str(fault).split())[-400:]
                    if verdict == "differs" and trial.name in OLDER_RULES:
                        verdict = "by an older rule"
                    counts[verdict] += 1
                    if trial.model.parameters or verdict != "agrees":
                        form = check.__name__.removeprefix("check_")
                        print(f"{trial.name}, {form}: {verdict}: {details}", flush=True)
    print(f"Paddle {RELEASE}: " + ", ".join(f"{n} {verdict}" for verdict, n in counts.items()))
    return int(counts["FAILED"] + counts["differs"] > 0 or not counts)


if __name__ == "__main__":
    sys.exit(main())
