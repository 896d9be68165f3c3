"""Exports one toolkit's networks to build/zoo, and compares them with the installed Paddle."""

import argparse
import importlib
import json
import multiprocessing
import os
import sys
from pathlib import Path
from typing import Any

import numpy as np
import paddle
from case import Data
from compare import TOLERANCE, Mismatch, describe, error_of, run_every_way
from network import Arrays, Network, export
from runtimes import ROOT, Inputs, Model, run_paddle

ZOO = ROOT / "build" / "zoo"


def model_in(folder: Path) -> Model:
    program = next(p for p in (folder / "model.json", folder / "model.pdmodel") if p.exists())
    return Model(program, folder / "model.pdiparams")


def as_inputs(sample: Arrays) -> Inputs:
    return {name: Data(array) for name, array in sample.items()}


def detection_error(got: Any, want: Any) -> float:
    """Rows are a label, a score and coordinates, whose unit is the largest of them.

    Scores that tie within rounding may swap, and so may those on either side of the last place.
    """
    unit = np.ones(want.shape[1])
    unit[2:] = np.abs(want[:, 2:]).max()
    distances = np.abs((got[:, None] - want) / unit).max(axis=2)
    errors = [np.abs(np.sort(got[:, 1]) - np.sort(want[:, 1])).max()]
    for rows, nearest in ((got, distances.min(1)), (want, distances.min(0))):
        is_last = rows[:, 1] < rows[:, 1].min() + TOLERANCE / 10
        errors.append(nearest[~is_last].max() if not is_last.all() else nearest.max())
    return float(np.nan_to_num(np.max(errors), nan=np.inf))


def scaled_error(got: Any, want: Any) -> float:
    """An output that is small throughout, as a wide softmax is, is first scaled up to 1."""
    if got.shape == want.shape and want.shape[1:] in ((6,), (10,)) and want.size:
        return detection_error(got, want)
    if got.shape == want.shape and want.ndim == 3 and want.dtype.kind == "i":
        # Rounding flips a mask's pixels at its edge, so this is the share that differs.
        return float(np.mean(got != want))
    largest = np.abs(want).max(initial=0) if want.dtype.kind == "f" else 1
    return error_of(got / largest, want / largest) if 0 < largest < 1 else error_of(got, want)


def record(network: Network, folder: Path) -> None:
    """Writes the model, Paddle's outputs and, last, the row that the benchmark reads."""
    with (folder / "export.log").open("w") as log:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(log.fileno(), stream.fileno())
    export(network, folder / "model")
    model = model_in(folder)
    outputs = [run_paddle(model, as_inputs(sample)) for sample in network.samples]
    for index, own in enumerate(outputs):
        np.savez(folder / f"expected_{index}.npz", *own)
    first = network.samples[0]
    name = max(first, key=lambda name: first[name].size)
    changed = np.flip(-first[name] if first[name].dtype.kind == "f" else first[name]).copy()
    pairs = zip(run_paddle(model, as_inputs(first | {name: changed})), outputs[0], strict=True)
    if not all(np.isfinite(output).all() for output in outputs[0]):
        sys.exit("an output is not finite")
    if max(scaled_error(*pair) for pair in pairs) < 10 * TOLERANCE:
        sys.exit(f"the output hardly depends on '{name}'")
    for name, array in first.items():
        np.save(folder / f"{name}.npy", array)
    row = {"program": str(model.program), "parameters": str(model.parameters), "kind": "float32"}
    inputs = {name: str(folder / f"{name}.npy") for name in first}
    (folder / "row.json").write_text(json.dumps(row | {"inputs": inputs}))


def largest_error(network: Network, folder: Path) -> float:
    if not (folder / "row.json").exists():
        # Exporting changes Paddle's global state, and may crash.
        child = multiprocessing.get_context("fork").Process(target=record, args=(network, folder))
        child.start()
        child.join()
        if child.exitcode != 0:
            raise RuntimeError(f"it was not exported; see {folder / 'export.log'}")
    pairs: list[tuple[Any, Any]] = []
    for index, sample in enumerate(network.samples):
        expected = list(np.load(folder / f"expected_{index}.npz").values())
        for outputs in run_every_way(model_in(folder), as_inputs(sample)):
            pairs += zip(outputs, expected, strict=True)
    worst = max(pairs, key=lambda pair: scaled_error(*pair))
    if scaled_error(*worst) > TOLERANCE:
        raise Mismatch(describe(*worst))
    return scaled_error(*worst)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("catalogue", help="a module of this folder, such as detection")
    parser.add_argument("names", nargs="*", help="only these networks")
    options = parser.parse_args()
    catalogue = importlib.import_module(options.catalogue)
    failed = False
    for name, network in catalogue.NETWORKS.items():
        if options.names and name not in options.names:
            continue
        folder = ZOO / name
        folder.mkdir(parents=True, exist_ok=True)
        try:
            result = f"{largest_error(network, folder):.0e}"
        except (Mismatch, RuntimeError) as error:
            result, failed = f"FAILED: {error}", True
        shapes = [max(sample.values(), key=np.size).shape for sample in network.samples]
        facts = {"toolkit": catalogue.TOOLKIT, "release": paddle.__version__, "shapes": shapes}
        (folder / "check.json").write_text(json.dumps(facts | {"error": result}))
        print(f"{name}: {result}", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
