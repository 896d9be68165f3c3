"""One process for each runtime, so that they can take turns and their memory is apart.

A worker's argument is a JSON object: runtime, precision, program, parameters, onnx, threads, and
varies, which says that the input's size will change. Each line on its standard input is a request:
inputs (names to .npy files), runs, and perhaps output, a file for the first output. It loads the
model on the first, and answers with times_ms, memory_mb and, that first time, load_ms.

With no argument, the peers' worker prints the precisions that this CPU gives them.
"""

import json
import signal
import subprocess
import sys
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
BUILD = HERE.parents[1] / "build"
OURS = "paddle-ops"
MODULE = "use_mkldnn"
# Our run of the float model that a quantised one was made from.
ORIGINAL = "float original"
PEERS = ["OpenVINO", "Paddle", "ONNX Runtime"]
PLAIN_PADDLE = "Paddle without oneDNN"
FLOAT32, BFLOAT16 = "float32", "bfloat16"
PEER_WORKER = [sys.executable, str(HERE / "peer_worker.py")]


def variant(runtime: str, precision: str) -> str:
    """The name of a runtime in a precision, which a Worker takes."""
    return runtime if precision == FLOAT32 else f"{runtime} in {precision}"


class CannotRun(Exception):
    pass


class Worker:
    def __init__(self, runtime: str, folder: Path, threads: int, varies: bool = False) -> None:
        row = json.loads((folder / "row.json").read_bytes())
        if runtime == ORIGINAL:
            row = row["original"]
        self.inputs: dict[str, str] = row["inputs"]
        name, _, precision = runtime.partition(" in ")
        setup = row | {"runtime": name, "threads": threads, "varies": varies}
        setup |= {"precision": precision or FLOAT32, "onnx": str(folder / "model.onnx")}
        is_peer = name in (*PEERS, PLAIN_PADDLE)
        command = PEER_WORKER if is_peer else [str(BUILD / "bin" / "model_worker")]
        self.log = folder / f"{runtime}.log"
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [*command, json.dumps(setup)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )

    def ask(self, runs: int, **request: Any) -> Any:
        assert self.process.stdin and self.process.stdout
        self.process.send_signal(signal.SIGCONT)
        request = {"inputs": self.inputs, "runs": runs} | request
        print(json.dumps(request), file=self.process.stdin, flush=True)
        reply = self.process.stdout.readline()
        if not reply:
            raise CannotRun(f"see {self.log}")
        # Idle thread pools spin, and would take time from the next runtime.
        self.process.send_signal(signal.SIGSTOP)
        return json.loads(reply)

    def close(self) -> None:
        self.process.kill()
        self.process.communicate()
