"""Exports Paddle's public API case by case, and runs each case in paddle-ops.

It fails if a function that docs/coverage.md does not name has a case that does not match.
"""

import argparse
import collections
import importlib
import multiprocessing
import operator
import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any

import numpy as np
import paddle
from calls import Call, documented_calls, public_names, variants
from export import export
from expressions import GROUPS

ROOT = Path(__file__).resolve().parents[2]
RUNNER = ROOT / "build" / "bin" / "paddle-ops"
Group = Callable[[], Iterator[tuple[str, Call]]]
# Their answers may repeat by chance, or because Paddle seeds them itself.
RANDOM_FUNCTIONS = re.compile(
    r"rand|empty|bernoulli|nomial|poisson|gumbel|sample_|_sample$|[Ff]ractional"
)
# For one case, after which Paddle is taken to hang.
MOST_SECONDS = 10
TOLERANCES = {"float16": 1e-2, "bfloat16": 2e-2, "float32": 1e-4, "float64": 1e-6}


def calls_of(path: str, name: str) -> Iterator[tuple[str, Call]]:
    module = importlib.import_module(path)
    calls = documented_calls(module, name)
    yield from ((f"example_{i}", call) for i, call in enumerate(calls))
    if calls:
        yield from variants(calls[0], module, name)


def export_group(name: str, group: Group, folder: Path) -> None:
    """It runs in a process of its own, since Paddle may crash or hang."""
    signal.alarm(MOST_SECONDS)
    os.chdir(folder)
    with Path("export.log").open("a") as log:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(log.fileno(), stream.fileno())
    # No example may reach the network.
    del socket.socket, socket.getaddrinfo
    paddle.seed(0)
    np.random.seed(0)  # noqa: NPY002. The examples draw from it.
    is_random = bool(RANDOM_FUNCTIONS.search(name)) and "grid_sample" not in name
    for label, call in group():
        if label not in (tried := Path("tried").read_text()).splitlines():
            Path("tried").write_text(f"{tried}{label}\n")
            signal.alarm(MOST_SECONDS)
            export(call, folder / label, is_random)


def export_all(groups: dict[str, Group], cases: Path) -> None:
    for name, group in groups.items():
        folder = cases / name
        folder.mkdir(parents=True, exist_ok=True)
        (tried := folder / "tried").touch()
        # After a crash, the next child goes on with the next case.
        while not (folder / "done").exists():
            before = tried.read_text()
            fork = multiprocessing.get_context("fork")
            child = fork.Process(target=export_group, args=(name, group, folder))
            child.start()
            child.join()
            if child.exitcode == 0 or tried.read_text() == before:
                (folder / "done").touch()


def difference(got: Any, want: Any, tolerance: float | None) -> str:
    """With no tolerance, any values match."""
    if (got.dtype, got.shape) != (want.dtype, want.shape):
        return f"{got.dtype}{list(got.shape)} for {want.dtype}{list(want.shape)}"
    if tolerance is None:
        return ""
    differs = got != want
    if want.dtype.kind in "fc":
        scale = np.clip(np.abs(want[np.isfinite(want)]).max(initial=0), 1e-2, 1)
        differs = ~np.isclose(got, want, tolerance, tolerance * scale, equal_nan=True)
    return f"{got[differs][:3]} for {want[differs][:3]}" if differs.any() else ""


def check(answers: Path) -> tuple[str, str]:
    """The outcome, and what went wrong."""
    case = answers.parent
    with tempfile.TemporaryDirectory() as out:
        command = [str(RUNNER), "run", str(case), f"--output_dir={out}", "--threads=1"]
        inputs = {file.stem: f"{file.stem}={file}" for file in case.glob("x*.npy")}
        while True:
            done = subprocess.run(
                [*command, *inputs.values()], capture_output=True, text=True, check=False
            )
            # Paddle drops the inputs that a model does not use.
            unused = re.search(r"has no input '(x\d+)'", done.stderr)
            if not unused:
                break
            del inputs[unused[1]]
        if done.returncode != 0:
            return "refused" if done.returncode == 1 else "crashed", done.stderr.strip()[:200]
        wanted = list(np.load(answers).values())
        if len(list(Path(out).iterdir())) != len(wanted):
            return "wrong", f"it does not have {len(wanted)} outputs"
        for i, want in enumerate(wanted):
            dtype = "bfloat16" if case.name == "bfloat16" else want.real.dtype.name
            tolerance = TOLERANCES.get(dtype, 0) if answers.stem == "answers" else None
            if text := difference(np.load(f"{out}/{i}.npy"), want, tolerance):
                return "wrong", f"output {i}: {text}"
    return "matched", ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="only functions whose names match")
    pattern = parser.parse_args().pattern
    groups: dict[str, Group] = {f"{p}.{n}": partial(calls_of, p, n) for p, n in public_names()}
    groups = {name: group for name, group in (groups | GROUPS).items() if re.search(pattern, name)}
    has_pir_off = os.environ.get("FLAGS_enable_pir_api") == "0"  # noqa: SIM112
    cases = ROOT / "build" / "sweep" / (paddle.__version__ + "-protobuf" * has_pir_off)
    # The first export imports much, which each child would otherwise do again.
    with tempfile.TemporaryDirectory() as folder:
        export(Call(operator.neg, ([np.ones(1, np.float32)], {})), Path(folder), False)
    export_all(groups, cases)

    files = sorted(file for name in groups for file in (cases / name).glob("*/*.npz"))
    page = (ROOT / "docs" / "coverage.md").read_text("utf-8")
    documented = re.findall(r"`([\w.]+)`", " ".join(re.findall(r"^\| (`.*?) \|", page, re.M)))
    counts: collections.Counter[str] = collections.Counter()
    with ThreadPool() as pool:
        for file, (outcome, detail) in zip(files, pool.imap(check, files), strict=True):
            counts[outcome] += 1
            if outcome != "matched":
                function = file.parent.parent.name
                is_known = {function, function.rpartition(".")[2]} & set(documented)
                counts["not documented"] += outcome == "crashed" or not is_known
                print(function, file.parent.name, outcome, detail, sep="\t", flush=True)
    print(
        f"{len(files)} cases of {len({file.parent.parent for file in files})} functions:",
        dict(counts),
    )
    return int(not files or counts["not documented"] > 0)


if __name__ == "__main__":
    sys.exit(main())
