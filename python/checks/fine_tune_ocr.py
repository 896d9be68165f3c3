"""Fine-tunes two downloaded recognisers, with default flags, on lines that they read badly.

It reads unseen lines with `paddle-ops ocr` before and after, and with PaddleOCR on real Paddle.
It also compares the memory that training takes for a small set and a large one. It fails if any
figure misses its target.
"""

import argparse
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import environments
import ocr_hosts
import rendered_lines
from environments import PADDLE, ROOT, SHARED

RUNNER = ROOT / "build/bin/paddle-ops"
RECOGNISERS = {"v2": "ppocr_v2.0_rec_en", "v4": "PP-OCRv4"}
SETS = {"train": 1000, "validation": 200, "unseen": 500}
MOST_BEFORE, LEAST_AFTER, MOST_SECONDS = 0.5, 0.95, 600


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_mb: float


def train(model: Path, data: Path, output: Path, *flags: str, steps: int = 0) -> Cost:
    """With `steps`, it is interrupted once it has taken that many."""
    command = [RUNNER, "train", model, f"--data={data}", f"--output_dir={output}", *flags]
    start = time.monotonic()
    quiet = subprocess.DEVNULL if steps else None
    run = subprocess.Popen([*map(str, command), "--threads=2"], stdout=sys.stderr, stderr=quiet)
    history = output / "history.json"
    while not (ended := os.wait4(run.pid, os.WNOHANG if steps else 0))[0]:
        if history.exists() and len(json.loads(history.read_text())["losses"]) >= steps:
            os.kill(run.pid, signal.SIGINT)
            steps = 0
        time.sleep(0.1)
    _, status, usage = ended
    if steps or (status != 0 and quiet is None):
        sys.exit(f"{command} failed")
    return Cost(time.monotonic() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def accuracy(texts: dict[str, str], work: Path) -> float:
    labels = [line.split("\t") for line in (work / "unseen.txt").read_text().splitlines()]
    return sum(texts[str(work / name)] == text for name, text in labels) / len(labels)


def read(model: Path, work: Path) -> float:
    command = [RUNNER, "ocr", work / "unseen", "--det=none", f"--rec={model}", "--json"]
    pages = map(json.loads, subprocess.check_output([*map(str, command)]).splitlines())
    texts = {page["file"]: "".join(line["text"] for line in page["lines"]) for page in pages}
    return accuracy(texts, work)


def read_on_paddle(host: str, model: Path, work: Path) -> float:
    result = work / "result.json"
    peer = Path(__file__).resolve().with_name("fine_tune_peer.py")
    command = [environments.python_of(ocr_hosts.HOSTS[host]), peer, host]
    command += [environments.packages_of(PADDLE), model, work / "unseen", result]
    done = subprocess.run(
        [*map(str, command)], env=environments.offline(work), cwd=work, capture_output=True
    )
    if done.returncode != 0:
        sys.exit(f"{host} failed:\n{done.stderr.decode(errors='replace')}")
    return accuracy(json.loads(result.read_text()), work)


def check_accuracy(name: str, models: Path, work: Path) -> bool:
    model = models / "rec" if name == "v4" else SHARED / "models" / RECOGNISERS[name]
    tuned = models / f"tuned_{name}"
    before = read(model, work)
    cost = train(model, work / "train.txt", tuned, f"--validation={work / 'validation.txt'}")
    after = read(tuned, work)
    # PaddleOCR 3 runs only the models that it knows by name.
    host = "paddleocr_3" if name == "v4" else "paddleocr_2"
    on_paddle = read_on_paddle(host, tuned, work)
    print(
        f"| {RECOGNISERS[name]} | {before:.1%} | {after:.1%} | {on_paddle:.1%} ({host})",
        f"| {cost.seconds:.0f} | {cost.cpu_seconds:.0f} | {cost.peak_mb:.0f} |",
        flush=True,
    )
    is_quick = cost.seconds <= MOST_SECONDS
    return before < MOST_BEFORE and min(after, on_paddle) >= LEAST_AFTER and is_quick


def check_memory(work: Path) -> bool:
    """The large set names each picture many times, and each is read anew."""
    lines = (work / "train.txt").read_text()
    peaks = []
    for copies in (1, 100):
        (work / "copies.txt").write_text(lines * copies)
        model = SHARED / "models" / RECOGNISERS["v2"]
        cost = train(model, work / "copies.txt", work / "out", "--checkpoint_seconds=1", steps=100)
        shutil.rmtree(work / "out")
        peaks.append(cost.peak_mb)
        print(f"Peak memory with {copies * SETS['train']:,} lines: {cost.peak_mb:.0f} MB")
    return peaks[1] <= 1.1 * peaks[0]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parts = [*RECOGNISERS, "memory"]
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument(
        "--style",
        choices=rendered_lines.STYLES,
        default="segments",
        help="the targets are for the default",
    )
    parser.add_argument("--seed", type=int, default=0, help="for the lines")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        rendered_lines.write_sets(work, arguments.style, arguments.seed, **SETS)
        models = ocr_hosts.gather_models(work / "models")
        print("| Recogniser | Before | After | On Paddle | Seconds | CPU seconds | Peak MB |")
        print("|---|---|---|---|---|---|---|", flush=True)
        passed = [
            check_memory(work) if part == "memory" else check_accuracy(part, models, work)
            for part in arguments.parts
        ]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
