"""Compares `paddle-ops ocr` with PaddleOCR and RapidOCR: errors, time, memory and start.

All read the same files with the PP-OCRv4 mobile models of RapidOCR's wheels. Our time is that of
the whole process, and theirs starts once their models are loaded.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import environments
import rendered_pages
from environments import NEW_HOSTS, OLD_HOSTS, OLD_PADDLE, PADDLE, ROOT, SHARED
from ocr_hosts import gather_models
from rendered_pages import KnownLine
from shared_pictures import KNOWN

OURS = "paddle-ops"
OPENVINO = ("openvino", "openvino")
# Each has the environments of its host and of its engine. oneDNN fails in Paddle 3.3.1.
PEERS = {
    "paddleocr_3/plain": (NEW_HOSTS, PADDLE),
    "paddleocr_2/onednn": (OLD_HOSTS, OLD_PADDLE),
    "rapidocr/onnxruntime": (NEW_HOSTS, NEW_HOSTS),
    "rapidocr/openvino": (NEW_HOSTS, OPENVINO),
}


@dataclass
class Picture:
    kind: str
    path: Path
    lines: list[KnownLine]


@dataclass
class Outcome:
    pages: list[Any]
    seconds: float
    process_seconds: float
    peak_mb: float


def write_pictures(folder: Path, seed: int) -> list[Picture]:
    pictures = [Picture("shared", SHARED / "images" / name, KNOWN[name]) for name in KNOWN]
    for kind in rendered_pages.KINDS:
        for script in ("latin", "chinese"):
            sheet = rendered_pages.render(kind, script, seed)
            # Scans are JPEG, and what was drawn on a screen is PNG.
            path = folder / f"{kind} {script}.{'jpg' if sheet.picture.width > 2000 else 'png'}"
            sheet.picture.save(path, quality=90)
            pictures.append(Picture(kind, path, sheet.lines))
    return pictures


def run(reader: str, work: Path, threads: int, paths: list[Path]) -> Outcome:
    command: list[Any]
    if reader == OURS:
        models = (f"--{part}={work / 'models' / part}" for part in ("det", "cls", "rec"))
        command = [ROOT / "build/bin/paddle-ops", "ocr", "--json", f"--threads={threads}", *models]
    else:
        host, engine = PEERS[reader]
        command = [environments.python_of(host), Path(__file__).resolve().with_name("ocr_peer.py")]
        command += [reader, environments.packages_of(engine), work / "models", str(threads)]
    variables = environments.offline(work) | {"OMP_NUM_THREADS": str(threads)}
    with open(work / "out", "wb") as out, open(work / "log", "wb") as log:
        start = time.perf_counter()
        child = subprocess.Popen(command + paths, env=variables, cwd=work, stdout=out, stderr=log)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
    if status != 0:
        sys.exit(f"{reader} failed:\n{(work / 'log').read_text(errors='replace')[-3000:]}")
    lines = (work / "out").read_text(encoding="utf-8").splitlines()
    result: dict[str, Any]
    if reader == OURS:
        result = {"pages": [json.loads(line)["lines"] for line in lines], "seconds": seconds}
    else:
        result = json.loads(lines[-1])
    return Outcome(result["pages"], result["seconds"], seconds, usage.ru_maxrss / 1024)


def print_errors(pictures: list[Picture], outcomes: dict[str, Outcome]) -> None:
    counts: dict[str, dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for reader, outcome in outcomes.items():
        for picture, lines in zip(pictures, outcome.pages, strict=True):
            counts[picture.kind][reader].append(rendered_pages.count_errors(picture.lines, lines))
    counts["all"] = {r: [n for row in counts.values() for n in row[r]] for r in outcomes}
    print("| Pages | Characters |", " | ".join(outcomes), "|")
    print("|---|---|" + "---|" * len(outcomes))
    for kind, row in counts.items():
        characters = sum(count for _, count in row[OURS])
        rates = (f"{100 * sum(e for e, _ in each) / characters:.2f}%" for each in row.values())
        print(f"| {kind} | {characters:,} |", " | ".join(rates), "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    parser.add_argument("--seed", type=int, default=0, help="for the text of the pages")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        gather_models(work / "models")
        # A child's peak memory starts from its parent's, which must therefore stay small.
        with ProcessPoolExecutor(1) as other:
            pictures = other.submit(write_pictures, work, arguments.seed).result()
        one = [SHARED / "images" / "page_11.jpg"]
        outcomes, starts = {}, {}
        for reader in (OURS, *arguments.peers):
            outcomes[reader] = run(reader, work, arguments.threads, [p.path for p in pictures])
            turns = (run(reader, work, arguments.threads, one) for _ in range(5))
            starts[reader] = statistics.median(turn.process_seconds for turn in turns)
    print_errors(pictures, outcomes)
    print("\n| Reader | Seconds | Ratio | Peak MB | Ratio | One picture, s | Ratio |")
    print("|---|---|---|---|---|---|---|")
    for reader, outcome in outcomes.items():
        print(
            f"| {reader} | {outcome.seconds:.1f} | {outcomes[OURS].seconds / outcome.seconds:.2f}",
            f"| {outcome.peak_mb:.0f} | {outcomes[OURS].peak_mb / outcome.peak_mb:.2f}",
            f"| {starts[reader]:.2f} | {starts[OURS] / starts[reader]:.2f} |",
        )


if __name__ == "__main__":
    main()
