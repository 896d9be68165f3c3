"""Runs the public models on `cuda:0` and on the CPU, and compares their outputs.

A model reads the input of its first case if it has one, and a program that has no weights gets
made-up ones. It needs only NumPy.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

TOLERANCES = {"float32": 1e-3, "float16": 2e-2, "bfloat16": 1.6e-1}
SIDE = 96
WORDS = 12


def make_input(port: dict[str, Any], random: np.random.Generator) -> Any:
    declared = port["shape"]
    free = [WORDS] if port["lod_level"] else [1, WORDS, SIDE, SIDE]
    shape = [dim if dim >= 0 else free[axis] for axis, dim in enumerate(declared)]
    if len(shape) == 4:
        # Noise would magnify each rounding of a position at which a model samples the picture.
        rows, columns = np.ogrid[: shape[2], : shape[3]]
        down, across, phase = random.random((3, *shape[:2], 1, 1))
        waves = np.sin(0.2 * (down * rows + across * columns) + 6 * phase)
        return (0.5 + 0.5 * waves).astype(port["dtype"])
    if port["name"] == "x":
        return random.random(shape).astype(port["dtype"])
    if port["lod_level"] or (len(shape) == 2 and declared[1] < 0):
        return random.integers(1, 100, shape).astype(port["dtype"])
    # The rest are lengths, sizes and scales.
    if port["name"] in ("im_info", "im_shape"):
        return np.array([[SIDE, SIDE, 1]], port["dtype"])
    return np.full(shape, 1 if port["dtype"] == "float32" else WORDS, port["dtype"])


def run(command: list[str], folder: Path) -> list[Any]:
    subprocess.run([*command, f"--output_dir={folder}"], check=True, stdout=subprocess.DEVNULL)
    return [np.load(file) for file in sorted(folder.glob("*.npy"))]


def error_of(got: Any, want: Any, precision: str) -> float:
    """It is relative to the output's own size, so that small outputs count too."""
    if np.array_equal(got, want):
        return 0
    if got.shape != want.shape or want.dtype.kind != "f" or not want.any():
        return float("inf")
    sizes = np.abs(want.astype("float64"))
    errors = np.abs(got.astype("float64") - want)
    if precision == "float32":
        return float(np.max(errors / (sizes + min(1, sizes.max()))))
    # Rounding the input alone to 16 bits moves single pixels of a text map past the tolerance.
    return float(np.linalg.norm(errors) / np.linalg.norm(sizes))


def before_choices(facts: dict[str, Any], precision: str) -> list[str]:
    """The tensors from which boxes are chosen, since one rounding can change that choice."""
    choosers = ["nms"] if precision == "float32" else ["generate_proposals", "yolo_box", "nms"]
    for chooser in choosers:
        if names := [c["name"] for c in facts["copied_to_host"] if chooser in str(c["readers"])]:
            return names
    return []


def compare(runner: str, model: Path, facts: dict[str, Any], precision: str) -> float:
    command = [runner, "run", str(model)]
    if model.is_file():
        command.append("--random_weights")
    if (model.is_file() or precision != "float32") and (names := before_choices(facts, precision)):
        command.append(f"--fetch={','.join(names)}")
    cases = sorted((model.parent.parent / "cases" / model.name).glob("*/"))
    random = np.random.default_rng(1)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for index, port in enumerate(facts["inputs"]):
            array = np.load(cases[0] / f"{port['name']}.npy") if cases else make_input(port, random)
            np.save(folder / f"{index}.npy", array)
            command.append(f"{port['name']}={folder / f'{index}.npy'}")
            if port["lod_level"]:
                command.append(f"--lod={port['name']}:0,{WORDS}")
        on_gpu = run([*command, "--place=cuda:0", f"--precision={precision}"], folder / "gpu")
        pairs = zip(on_gpu, run(command, folder / "cpu"), strict=True)
        return float(np.max([error_of(got, want, precision) for got, want in pairs]))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runner")
    parser.add_argument("shared", type=Path, help="the folder that has models/ and programs/")
    parser.add_argument("patterns", nargs="*", default=["*"], help="only these models")
    parser.add_argument("--precision", choices=TOLERANCES, default="float32")
    options = parser.parse_intermixed_args()
    tolerance = TOLERANCES[options.precision]
    models = {
        path
        for pattern in options.patterns
        for kind in ("models", "programs")
        for path in (options.shared / kind).glob(pattern)
        if "pickle" not in path.name
    }
    verdicts = []
    for model in sorted(models):
        inspect = [options.runner, "inspect", model, "--place=cuda:0", "--json"]
        facts = json.loads(subprocess.check_output(inspect))
        if facts["unsupported_ops"]:
            print(f"{model.name}: it needs a plugin")
            continue
        error = compare(options.runner, model, facts, options.precision)
        verdicts.append(error <= tolerance)
        print(f"{model.name}: {error:.1e}{'' if verdicts[-1] else ' DIFFERS'}", flush=True)
    print(f"{sum(verdicts)} of {len(verdicts)} models match within {tolerance}")
    return 0 if verdicts and all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
