"""Times a training step beside Paddle's, in processes that take turns."""

import argparse
import json
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

import training_nets
from workers import BUILD, OURS


def time_turn(worker: "subprocess.Popen[str]", steps: int) -> float | None:
    """Nothing if the runtime cannot train this network."""
    assert worker.stdin and worker.stdout
    if worker.poll() is not None:
        return None
    worker.send_signal(signal.SIGCONT)
    print(steps, file=worker.stdin, flush=True)
    # Paddle prints its own lines too.
    reply = next((line for line in worker.stdout if line.startswith("{")), "")
    if not reply:
        worker.wait()
        return None
    worker.send_signal(signal.SIGSTOP)
    return float(median(json.loads(reply)["times_ms"]))


def row(name: str, threads: int, folder: Path, pythons: list[str], turns: int) -> str:
    mode = ["ctc"] if name in training_nets.RECOGNISERS else []
    commands = [([str(BUILD / "bin" / "train_worker"), str(folder), str(threads), *mode], "0")]
    for python in pythons:
        commands += [([python, training_nets.__file__, name, str(threads)], dnn) for dnn in "01"]
    workers = [
        subprocess.Popen(
            command,
            env=os.environ
            | dict.fromkeys(["OMP_NUM_THREADS", "MKL_NUM_THREADS"], str(threads))
            | dict.fromkeys(["FLAGS_use_mkldnn", "FLAGS_use_onednn"], dnn)
            | ({"FLAGS_enable_pir_api": "0"} if mode else {}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        for command, dnn in commands
    ]
    try:
        warm = [time_turn(worker, 2) for worker in workers]
        steps = [max(1, round(300 / (first or 300))) for first in warm]
        times = [list(map(time_turn, workers, steps)) for _ in range(turns)]
    finally:
        for worker in workers:
            worker.kill()
            worker.wait()
    ours, *peers = ([t for t in column if t is not None] for column in zip(*times, strict=True))
    best = min((column for column in peers if column), key=median)
    ratios = [mine / theirs for mine, theirs in zip(ours, best, strict=True)]
    cells = " | ".join(f"{median(column):.1f}" if column else "-" for column in [ours, *peers])
    spread = f"{median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"
    return f"| `{name}` | {threads} | {cells} | {spread} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    classifiers = ["small_cnn", "mobilenet_v1", "mobilenet_v3_small"]
    parser.add_argument("names", nargs="*", default=[*classifiers, *training_nets.RECOGNISERS])
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--turns", type=int, default=3)
    parser.add_argument("--newest", required=True, help="a Python that has Paddle 3")
    options = parser.parse_args()
    peers = "Paddle 2.6.2 | With oneDNN | Paddle 3.3.1 | With oneDNN"
    print(f"| Network | Threads | {OURS} | {peers} | Ratio to the best peer |\n{'|---' * 8}|")
    for name in options.names:
        with tempfile.TemporaryDirectory() as folder:
            training_nets.training_of(name).save(Path(folder))
            for threads in options.threads:
                pythons = [sys.executable, options.newest]
                print(row(name, threads, Path(folder), pythons, options.turns), flush=True)


if __name__ == "__main__":
    main()
