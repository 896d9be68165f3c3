"""Times fills, channels, a scalar loop and parallel_do, each in turn with its peer."""

import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import paddle
import paddle.inference

HERE = Path(__file__).resolve().parent
BIN = HERE.parents[1] / "build" / "bin"
ROUNDS = 5
ITERATIONS = 5000


def export_loop(prefix: Path) -> None:
    def step(i: Any, total: Any) -> Any:
        return [
            i + 1,
            paddle.static.nn.cond(i % two == zero, lambda: total + i, lambda: total - two),
        ]

    paddle.enable_static()
    count = paddle.static.data("n", [1], "int64")
    zero, two = paddle.full([1], 0, "int64"), paddle.full([1], 2, "int64")
    _, total = paddle.static.nn.while_loop(lambda i, _: i < count, step, [zero + 0, zero + 0])
    paddle.static.save_inference_model(str(prefix), [count], [total], paddle.static.Executor())


def loop_timer(work: Path) -> Callable[[], tuple[float, float]]:
    """Returns a function that times the loop in both runtimes, in nanoseconds."""
    export_loop(work / "loop")
    count = np.array([ITERATIONS], np.int64)
    np.save(work / "n.npy", count)
    arguments = [str(work / "loop.pdmodel"), f"n={work / 'n.npy'}", "--threads=1"]
    config = paddle.inference.Config(arguments[0], "")
    config.disable_glog_info()
    peer = paddle.inference.create_predictor(config)
    peer.get_input_handle("n").copy_from_cpu(count)
    peer.run()
    subprocess.check_output([BIN / "paddle-ops", "run", *arguments, f"--output_dir={work}"])
    expected = peer.get_output_handle(peer.get_output_names()[0]).copy_to_cpu()
    np.testing.assert_equal(np.load(work / "0.npy"), expected)

    def measure() -> tuple[float, float]:
        report = subprocess.check_output([BIN / "paddle-ops", "bench", *arguments, "--json"])
        start = time.perf_counter_ns()
        peer.run()
        return 1e6 * json.loads(report)["median_ms"], time.perf_counter_ns() - start

    subprocess.check_output([BIN / "paddle-ops", "run", *arguments, f"--trace={work}/trace"])
    events = json.loads((work / "trace").read_bytes())["traceEvents"]
    operators = sum(event["ph"] == "X" for event in events)
    print(f"The loop runs {operators} operators, at {measure()[0] / operators:.0f} ns each.\n")
    return measure


def main() -> None:
    pairs: dict[str, list[tuple[float, float]]] = {}
    with tempfile.TemporaryDirectory() as work:
        subprocess.check_call(["go", "build", "-o", f"{work}/go", HERE / "channels.go"])
        time_loop = loop_timer(Path(work))
        for _ in range(ROUNDS):
            command = [str(BIN / "runtime_benchmark"), "--benchmark_format=json"]
            rows = json.loads(subprocess.check_output(command))["benchmarks"]
            ours = {row["name"].removesuffix("/real_time"): row["real_time"] for row in rows}
            go = [float(word) for word in subprocess.check_output([f"{work}/go"]).split()]
            for name, pair in {
                "`fill_any` on 64 MB | `memset`": (ours["FillAny"], ours["Memset"]),
                "200,000 values through a buffer of 128 | Go": (ours["Buffered"], go[0]),
                "200,000 unbuffered round trips | Go": (ours["PingPong"], go[1]),
                f"{ITERATIONS:,} branching iterations | Paddle {paddle.__version__}": time_loop(),
                "`parallel_do` on 2 places | 1 place": (ours["ParallelDo/2"], ours["ParallelDo/1"]),
            }.items():
                pairs.setdefault(name, []).append(pair)
    print("| Work | Peer | Ours, ms | Peer, ms | Ratio (range) |\n|---|---|---|---|---|")
    for name, times in pairs.items():
        own, peer = (statistics.median(column) / 1e6 for column in zip(*times, strict=True))
        ratios = [a / b for a, b in times]
        spread = f"{statistics.median(ratios):.3g} ({min(ratios):.3g} to {max(ratios):.3g})"
        print(f"| {name} | {own:.2f} | {peer:.2f} | {spread} |")


if __name__ == "__main__":
    main()
