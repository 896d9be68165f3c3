"""The peers' side of workers.py, which describes the protocol."""

import importlib
import json
import os
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

Arrays = dict[str, Any]
# Runs the model, and returns its first output.
Run = Callable[[Arrays], Any]
OPENVINO_TYPES = {"float32": "f32", "bfloat16": "bf16", "float16": "f16"}


def load_openvino(openvino: Any, setup: Any, inputs: Arrays) -> Run:
    core = openvino.Core()
    model = core.read_model(setup["program"])
    shapes = {name: list(array.shape) for name, array in inputs.items()}
    model.reshape({k: v[:2] + [-1, -1] for k, v in shapes.items()} if setup["varies"] else shapes)
    settings = {
        "PERFORMANCE_HINT": "LATENCY",
        "INFERENCE_NUM_THREADS": setup["threads"],
        "INFERENCE_PRECISION_HINT": OPENVINO_TYPES[setup["precision"]],
    }
    request = core.compile_model(model, "CPU", settings).create_infer_request()
    return lambda arrays: request.infer(arrays, share_inputs=True, share_outputs=True)[0]


def load_paddle(inference: Any, setup: Any, _inputs: Arrays) -> Run:
    config = inference.Config(setup["program"], setup["parameters"])
    config.disable_glog_info()
    (config.enable_mkldnn if setup["runtime"] == "Paddle" else config.disable_mkldnn)()
    if setup["kind"] == "quantised":
        config.enable_mkldnn_int8()
    # As PaddleOCR sets it; with no bound, every new size adds memory.
    config.set_mkldnn_cache_capacity(10 if setup["varies"] else 0)
    config.set_cpu_math_library_num_threads(setup["threads"])
    predictor = inference.create_predictor(config)
    first = predictor.get_output_names()[0]

    def run(arrays: Arrays) -> Any:
        for name, array in arrays.items():
            predictor.get_input_handle(name).copy_from_cpu(array)
        predictor.run()
        return predictor.get_output_handle(first).copy_to_cpu()

    return run


def load_onnxruntime(onnxruntime: Any, setup: Any, _inputs: Arrays) -> Run:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = setup["threads"]
    session = onnxruntime.InferenceSession(setup["onnx"], options, ["CPUExecutionProvider"])
    return lambda arrays: session.run(None, arrays)[0]


PEERS = {
    "OpenVINO": ("openvino", load_openvino),
    "Paddle": ("paddle.inference", load_paddle),
    "ONNX Runtime": ("onnxruntime", load_onnxruntime),
}


def precisions() -> dict[str, Any]:
    """Only OpenVINO chooses by the CPU. Told nothing, the others compute in the file's types."""
    core = importlib.import_module("openvino").Core()
    chosen = core.get_property("CPU", "INFERENCE_PRECISION_HINT").to_string()
    default = next(name for name, own in OPENVINO_TYPES.items() if own == chosen)
    return {
        "has_bfloat16": "BF16" in core.get_property("CPU", "OPTIMIZATION_CAPABILITIES"),
        "defaults": dict.fromkeys(PEERS, "float32") | {"OpenVINO": default},
    }


def status_mb(field: str) -> float:
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def main() -> None:
    # Some peers print to standard output.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    if len(sys.argv) == 1:
        print(json.dumps(precisions()), file=replies, flush=True)
        return
    setup = json.loads(sys.argv[1])
    module_name, load = PEERS[setup["runtime"].removesuffix(" without oneDNN")]
    module = importlib.import_module(module_name)
    run: Run | None = None
    baseline = 0.0
    for line in sys.stdin:
        request = json.loads(line)
        inputs = {name: np.load(path) for name, path in request["inputs"].items()}
        reply: dict[str, Any] = {"times_ms": []}
        if run is None:
            # Forgets the peak of the import.
            Path("/proc/self/clear_refs").write_text("5")
            baseline = status_mb("VmRSS")
            start = time.perf_counter()
            run = load(module, setup, inputs)
            reply["load_ms"] = 1e3 * (time.perf_counter() - start)
        for _ in range(request["runs"]):
            start = time.perf_counter()
            output = run(inputs)
            reply["times_ms"].append(1e3 * (time.perf_counter() - start))
        reply["memory_mb"] = status_mb("VmHWM") - baseline
        if "output" in request:
            np.save(request["output"], output)
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    main()
