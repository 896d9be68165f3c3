"""Times inputs of changing size: an OCR stream, sizes never seen before, and ten times the work."""

import argparse
import itertools
import random
import tempfile
from pathlib import Path
from statistics import median, quantiles

import numpy as np
from measure import MODELS, check_agreement
from workers import OURS, PEERS, Worker

Shape = tuple[int, int, int, int]
DETECTOR, RECOGNISER = "ppocr_v3_det", "ppocr_v4_rec"
STREAM_LENGTH = 200
# On a shared machine, the median of five turns moves by a third from run to run.
GROWTH_TURNS = 31


def stream_sizes() -> dict[str, list[Shape]]:
    chooser = random.Random(0)
    pages = chooser.sample(list(itertools.product(range(192, 737, 32), repeat=2)), STREAM_LENGTH)
    widths = chooser.sample(range(64, 641), STREAM_LENGTH)
    return {
        DETECTOR: [(1, 3, height, width) for height, width in pages],
        RECOGNISER: [(1, 3, 48, width) for width in widths],
    }


def save_input(shape: Shape, work: Path) -> dict[str, str]:
    np.save(work / "x.npy", np.random.default_rng(0).random(shape, np.float32) * 2 - 1)
    return {"x": str(work / "x.npy")}


def stream(threads: int, work: Path) -> None:
    seconds = dict.fromkeys([OURS, *PEERS], 0.0)
    for name, shapes in stream_sizes().items():
        workers = {runtime: Worker(runtime, MODELS / name, threads, True) for runtime in seconds}
        try:
            for shape in shapes:
                inputs = save_input(shape, work)
                for runtime, worker in workers.items():
                    reply = worker.ask(1, inputs=inputs, output=str(work / f"{runtime}.out.npy"))
                    check_agreement(work, runtime)
                    seconds[runtime] += reply["times_ms"][0] / 1e3
        finally:
            for worker in workers.values():
                worker.close()
    cells = " | ".join(f"{total:.2f}" for total in seconds.values())
    print(f"| {threads} | {cells} | {seconds[OURS] / min(seconds[p] for p in PEERS):.2f} |")


def new_size_cost(name: str, shapes: list[Shape], threads: int, work: Path) -> float:
    """The median, over sizes, of the first run's time over the warm time."""
    worker = Worker(OURS, MODELS / name, threads)
    worker.ask(2, inputs=save_input(tuple(np.max(shapes, axis=0)), work))
    runs = [worker.ask(4, inputs=save_input(shape, work))["times_ms"] for shape in shapes[:30]]
    worker.close()
    return float(median(times[0] / median(times[1:]) for times in runs))


def growth(name: str, shapes: tuple[Shape, Shape], threads: int, work: Path) -> str:
    workers = [Worker(OURS, MODELS / name, threads) for _ in shapes]
    # Inputs are read once, since the worker's own reading would count as memory.
    for worker, shape in zip(workers, shapes, strict=True):
        worker.ask(1, inputs=save_input(shape, work))
    turns = [[worker.ask(3, inputs={}) for worker in workers] for _ in range(GROWTH_TURNS)]
    for worker in workers:
        worker.close()
    low, time, high = quantiles(min(big["times_ms"]) / min(one["times_ms"]) for one, big in turns)
    memory = turns[-1][1]["memory_mb"] / turns[-1][0]["memory_mb"]
    return f"{time:.1f} ({low:.1f} to {high:.1f}) | {memory:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--no-stream", action="store_true", help="skip the stream, which is slow")
    options = parser.parse_args()
    tenfold: list[tuple[str, tuple[Shape, Shape]]] = [
        (DETECTOR, ((1, 3, 320, 320), (1, 3, 640, 1600))),
        (DETECTOR, ((1, 3, 320, 320), (10, 3, 320, 320))),
        (RECOGNISER, ((1, 3, 48, 320), (10, 3, 48, 320))),
        ("ppocr_v2.0_cls", ((6, 3, 48, 192), (60, 3, 48, 192))),
    ]
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        if not options.no_stream:
            print(f"| Threads | {OURS}, s | {' | '.join(PEERS)} | Ratio to the best peer |")
            print("|---|---|---|---|---|---|")
            for threads in options.threads:
                stream(threads, work)
        print("\n| Model | Threads | A new size over its warm time |\n|---|---|---|")
        for (name, shapes), threads in itertools.product(stream_sizes().items(), options.threads):
            print(f"| `{name}` | {threads} | {new_size_cost(name, shapes, threads, work):.2f} |")
        print("\n| Model | From | To | Threads | Time | Memory |\n|---|---|---|---|---|---|")
        for (name, pair), threads in itertools.product(tenfold, options.threads):
            sizes = " | ".join("x".join(map(str, shape)) for shape in pair)
            print(f"| `{name}` | {sizes} | {threads} | {growth(name, pair, threads, work)} |")


if __name__ == "__main__":
    main()
