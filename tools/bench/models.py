"""Times paddle-ops and OpenVINO in turn, in float32, and checks that their outputs agree."""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import openvino

ROOT = Path(__file__).resolve().parents[2]
RUNNER = ROOT / "build" / "bin" / "paddle-ops"
MODELS = {
    "ppocr_v3_det": (1, 3, 640, 640),
    "ppocr_v2.0_cls": (6, 3, 48, 192),
    "ppocr_v2.0_rec_en": (1, 3, 32, 320),
    "humanseg_v2_lite": (1, 3, 192, 192),
}
# OpenVINO's workers spin for a while after a run.
SETTLE_SECONDS = 0.1


def peer_request(program: Path, shape: tuple[int, ...], threads: int) -> Any:
    core = openvino.Core()
    model = core.read_model(program)
    model.reshape(list(shape))
    settings = {
        "PERFORMANCE_HINT": "LATENCY",
        "INFERENCE_NUM_THREADS": threads,
        "INFERENCE_PRECISION_HINT": "f32",
    }
    return core.compile_model(model, "CPU", settings).create_infer_request()


def peer_median_ms(request: Any, x: Any, runs: int) -> float:
    times = []
    for _ in range(3 + runs):
        start = time.perf_counter()
        request.infer([x], share_inputs=True, share_outputs=True)
        times.append(1e3 * (time.perf_counter() - start))
    time.sleep(SETTLE_SECONDS)
    return statistics.median(times[3:])


def compare(folder: Path, shape: tuple[int, ...], threads: int, rounds: int, work: Path) -> str:
    x = np.random.default_rng(0).uniform(-1, 1, shape).astype(np.float32)
    np.save(work / "x.npy", x)
    arguments = [str(folder), f"x={work / 'x.npy'}", f"--threads={threads}"]
    request = peer_request(next(folder.glob("*.pdmodel")), shape, threads)
    subprocess.check_output([RUNNER, "run", *arguments, f"--output_dir={work}"])
    np.testing.assert_allclose(np.load(work / "0.npy"), request.infer([x])[0], 1e-3, 1e-3)

    runs = max(20, round(500 / peer_median_ms(request, x, 5)))
    ours, theirs = [], []
    for _ in range(rounds):
        report = subprocess.check_output([RUNNER, "bench", *arguments, f"--runs={runs}", "--json"])
        ours.append(json.loads(report)["median_ms"])
        theirs.append(peer_median_ms(request, x, runs))
    ratios = [a / b for a, b in zip(ours, theirs, strict=True)]
    return (
        f"| `{folder.name}` | {'x'.join(map(str, shape))} | {threads} "
        f"| {statistics.median(ours):.2f} | {statistics.median(theirs):.2f} "
        f"| {statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f}) |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=Path, default=ROOT.parent / "shared" / "models")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    print(f"OpenVINO {openvino.get_version()}\n")
    print("| Model | Input | Threads | Ours, ms | OpenVINO, ms | Ratio (range) |")
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as work:
        for name, shape in MODELS.items():
            for threads in (1, 2):
                row = compare(options.models / name, shape, threads, options.rounds, Path(work))
                print(row, flush=True)


if __name__ == "__main__":
    main()
