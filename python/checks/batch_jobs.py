"""Checks long jobs of `paddle-ops ocr`: their memory, and their work on Ray.

It starts a cluster of two nodes on this machine, and needs two idle cores. See docs/vision.md.
"""

import argparse
import json
import os
import signal
import socket
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import environments
from environments import ROOT, SHARED
from rendered_pages import Sheet

RAY = ("ray", "ray[data,serve]==2.61.0", "pillow", "pypdfium2")
MODELS = {"det": SHARED / "models/ppocr_v3_det", "rec": SHARED / "models/ppocr_v2.0_rec_en"}
OCR = [f"{ROOT}/build/bin/paddle-ops", "ocr", "--json", *(f"--{k}={v}" for k, v in MODELS.items())]
FIRST_NUMBER = 1000


def write_book(path: Path, pages: int) -> None:
    """Each page starts with its own number."""
    first, *rest = (
        Sheet(640, 480, seed=index)
        .write(str(FIRST_NUMBER + index), 40, 40, 28)
        .fill((40, 80, 600, 440), 22, 2, ragged=0.5)
        .picture.convert("L")
        for index in range(pages)
    )
    first.save(path, save_all=True, append_images=rest)


def book(work: Path, pages: int) -> str:
    path = work / f"{pages}.pdf"
    # A child's peak memory starts from its parent's, which must therefore stay small.
    if not path.exists():
        with ProcessPoolExecutor(1) as other:
            other.submit(write_book, path, pages).result()
    return str(path)


def has_every_page_once(lines: list[Any], pages: int) -> bool:
    found = [(each["page"], each["lines"][0]["text"]) for each in map(json.loads, lines)]
    return found == [(index + 1, str(FIRST_NUMBER + index)) for index in range(pages)]


def check_memory(work: Path) -> bool:
    peaks = []
    for pages in (10, 1000):
        command = [*OCR, book(work, pages), "--threads=2", f"--output_dir={work / str(pages)}"]
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        lines = (work / str(pages) / "results.jsonl").read_bytes().splitlines()
        if status != 0 or not has_every_page_once(lines, pages):
            return False
        peaks.append(usage.ru_maxrss / 1024)
        print(f"{pages} pages, with every output: {peaks[-1]:.0f} MB")
    return peaks[1] <= 1.1 * peaks[0]


@contextmanager
def cluster(nodes: int) -> Iterator[Any]:
    """Each node has one CPU."""
    from ray.cluster_utils import Cluster

    started = Cluster()
    try:
        for _ in range(nodes):
            started.add_node(num_cpus=1, include_dashboard=False, object_store_memory=1 << 28)
        yield started
    finally:
        started.shutdown()


def start_job(address: str, file: str) -> "subprocess.Popen[bytes]":
    return subprocess.Popen([*OCR, file, f"--ray={address}"], stdout=subprocess.PIPE)


def workers_of(nodes: Any) -> list[int]:
    import psutil

    raylets = (node.all_processes["raylet"][0].process.pid for node in nodes.list_all_nodes())
    children = (child for pid in raylets for child in psutil.Process(pid).children(True))
    return [each.pid for each in children if "MapWorker" in " ".join(each.cmdline())]


def check_kill(work: Path) -> bool:
    with cluster(2) as nodes, start_job(nodes.address, book(work, 300)) as job:
        assert job.stdout is not None
        lines = [job.stdout.readline() for _ in range(100)]
        workers = workers_of(nodes)
        os.kill(workers[0], signal.SIGKILL)
        lines += job.stdout.readlines()
    print(f"One of {len(workers)} workers was killed after 100 pages: {len(lines)} of 300 came")
    return job.returncode == 0 and len(workers) == 2 and has_every_page_once(lines, 300)


def check_scaling(work: Path) -> bool:
    """The rate is that of the middle of a job, when every worker has started and none is idle."""
    rates: dict[int, list[float]] = {1: [], 2: []}
    for count in 3 * (1, 2):
        with cluster(count) as nodes, start_job(nodes.address, book(work, 300)) as job:
            assert job.stdout is not None
            start = time.perf_counter()
            times = [time.perf_counter() - start for _ in job.stdout]
        if job.returncode != 0:
            return False
        rates[count].append(statistics.linear_regression(times[40:-20], range(240)).slope)
        print(f"{count} workers: {rates[count][-1]:.1f} pages a second, {times[-1]:.1f} s in all")
    gain = statistics.median(rates[2]) / statistics.median(rates[1])
    print(f"Two workers have {gain:.2f} times the throughput of one")
    return gain >= 1.7


def check_local(work: Path) -> bool:
    """It gives the very records of a job without Ray."""
    with start_job("local", book(work, 10)) as job:
        return job.communicate()[0] == subprocess.check_output([*OCR, book(work, 10)])


def check_serve(work: Path) -> bool:
    import ray
    import serve_ocr
    from ray import serve

    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]

    def post(body: bytes) -> tuple[int, Any]:
        client = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with client.open(f"http://127.0.0.1:{port}/", body) as response:
                return response.status, json.load(response)
        except urllib.error.HTTPError as error:
            return error.code, json.load(error)

    ray.init("local", num_cpus=2, include_dashboard=False, log_to_driver=False)
    try:
        serve.start(http_options={"port": port})
        serve.run(serve_ocr.build({part: str(path) for part, path in MODELS.items()}))
        status, records = post(Path(book(work, 10)).read_bytes())
        is_right = status == 200 and has_every_page_once(list(map(json.dumps, records)), 10)
        return is_right and post(b"not a picture")[0] == 422
    finally:
        ray.shutdown()


CHECKS = {
    "memory": check_memory,
    "kill": check_kill,
    "scaling": check_scaling,
    "local": check_local,
    "serve": check_serve,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--checks", nargs="+", choices=CHECKS, default=list(CHECKS))
    names = parser.parse_args().checks
    python = environments.python_of(RAY)
    if Path(sys.executable) != python:
        variables = {
            "PADDLE_OPS_PYTHON": str(python),
            "PYTHONDONTWRITEBYTECODE": "1",
            "PYTHONPATH": f"{ROOT / 'build/python'}:{ROOT / 'examples'}",
            "RAY_USAGE_STATS_ENABLED": "0",
        }
        os.execve(python, [str(python), *sys.argv], os.environ | variables)
    with tempfile.TemporaryDirectory() as work:
        failed = [name for name in names if not CHECKS[name](Path(work))]
    print(f"Failed: {', '.join(failed)}" if failed else "All passed")
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
