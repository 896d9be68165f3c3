"""Usage: costs_worker.py SHARED. Prints what costs.py describes, where the peers are installed."""

import statistics
import subprocess
import sys
import time
import timeit
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
import onnxruntime.datasets

import paddle_ops

SIGMOID = b"""blocks {
  vars { name: "x" type { lod_tensor { tensor { data_type: FP32 dims: [3, 4, 5] } } } }
  ops { type: "feed" outputs { parameter: "Out" arguments: "x" } }
  ops {
    type: "sigmoid"
    inputs { parameter: "X" arguments: "x" }
    outputs { parameter: "Out" arguments: "y" }
  }
  ops { type: "fetch" inputs { parameter: "X" arguments: "y" } }
}"""


def measure_import() -> None:
    script = "import numpy, time; t = time.process_time(); import paddle_ops; "
    command = [sys.executable, "-c", script + "print(time.process_time() - t)"]
    seconds = statistics.median(float(subprocess.check_output(command)) for _ in range(15))
    print(f"Import after NumPy's: {seconds * 1e3:.1f} ms of CPU time")


def measure_call() -> None:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(
        onnxruntime.datasets.get_example("sigmoid.onnx"), options
    )
    predictor = paddle_ops.Predictor(paddle_ops.Model.from_bytes(SIGMOID), threads=1)
    x = np.ones((3, 4, 5), np.float32)
    calls: dict[str, Callable[[], object]] = {
        "predictor(x)": lambda: predictor(x),
        'predictor.run({"x": x})': lambda: predictor.run({"x": x}),
        "ONNX Runtime": lambda: session.run(None, {"x": x}),
    }
    np.testing.assert_allclose(predictor(x), session.run(None, {"x": x}), rtol=1e-5)
    count = 10_000
    rounds = [
        {
            name: timeit.timeit(call, timer=time.process_time, number=count)
            for name, call in calls.items()
        }
        for _ in range(9)
    ]
    for name in calls:
        seconds = statistics.median(each[name] for each in rounds) / count
        print(f"A call on one sigmoid, {name}: {seconds * 1e6:.2f} µs of CPU time")


def measure_threads(shared: Path) -> None:
    predictor = paddle_ops.Predictor(shared / "models" / "ppocr_v3_det", threads=1)
    x = np.load(shared / "cases" / "ppocr_v3_det" / "page" / "x.npy")

    def throughput(threads: int) -> float:
        with ThreadPoolExecutor(threads) as pool:
            start = time.perf_counter()
            runs = sum(pool.map(lambda _: len(predictor(x)), range(100 * threads)))
            return runs / (time.perf_counter() - start)

    throughput(2)
    ratio = statistics.median(throughput(2) / throughput(1) for _ in range(15))
    print(f"Two threads over one, on ppocr_v3_det: {ratio:.2f} times the runs in a second")


if __name__ == "__main__":
    measure_import()
    measure_call()
    measure_threads(Path(sys.argv[1]))
