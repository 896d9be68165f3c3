"""Times one model in paddle-ops and its peers in turn, and checks that their outputs agree."""

import json
import sys
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from precisions import Precisions
from workers import BUILD, ORIGINAL, OURS, PEERS, CannotRun, Worker

MODELS = BUILD / "benchmark_models"
TURN_MS = 120
TOLERANCE = 2e-3
# Near 0, some peers' sigmoids are right only to a few roundings of 1.
SIGMOID_ROUNDING = 1e-6
# Runtimes round int8 and bfloat16 in their own ways, so only a wholly other answer is left out.
NARROW_DISTANCE = 0.5


@dataclass
class Figures:
    starts_ms: list[float]
    # From our float32 output, as a share of its norm.
    distance: float = 0
    memory_mb: float = 0
    # The median of each turn.
    turns_ms: list[float] = field(default_factory=list)

    @property
    def start_ms(self) -> float:
        return median(self.starts_ms)

    @property
    def warm_ms(self) -> float:
        return median(self.turns_ms)


@dataclass
class Row:
    name: str
    kind: str
    threads: int
    figures: dict[str, Figures]

    def best(self, figure: str, runtimes: list[str] = PEERS) -> str | None:
        ran = (runtime for runtime in runtimes if runtime in self.figures)
        return min(ran, key=lambda runtime: getattr(self.figures[runtime], figure), default=None)

    def warm_ratios(self, ours: str = OURS, rivals: list[str] = PEERS) -> list[float]:
        """One for each turn, over the fastest rival. There are none if either side did not run."""
        fastest = self.best("warm_ms", rivals)
        if fastest is None or ours not in self.figures:
            return []
        turns = (self.figures[runtime].turns_ms for runtime in (ours, fastest))
        return [a / b for a, b in zip(*turns, strict=True)]


def start_ms(reply: dict[str, Any]) -> float:
    return float(reply["load_ms"] + reply["times_ms"][0])


def check_agreement(folder: Path, runtime: str, is_narrow: bool = False) -> float:
    """Returns the distance of the runtime's output from ours."""
    ours, theirs = (np.load(folder / f"{name}.out.npy") for name in (OURS, runtime))
    if ours.shape == theirs.shape:
        norm = np.linalg.norm(ours)
        distance = float(np.linalg.norm(ours - theirs) / (norm if norm > 0 else 1))
        # A softmax over thousands of classes may lie wholly below the tolerance.
        slack = TOLERANCE * min(1, np.abs(ours).max(initial=0)) + SIGMOID_ROUNDING
        if (is_narrow and distance <= NARROW_DISTANCE) or np.allclose(
            ours, theirs, TOLERANCE, slack
        ):
            return distance
    raise CannotRun("its output differs from ours")


def take_turn(worker: Worker, run_ms: float, figures: Figures) -> None:
    # A stopped process wakes with cold caches, which a long run does not notice.
    warm_ups = 1 if run_ms < 2 * TURN_MS else 0
    reply = worker.ask(warm_ups + max(2, round(TURN_MS / run_ms)))
    figures.turns_ms.append(median(reply["times_ms"][warm_ups:]))
    figures.memory_mb = reply["memory_mb"]


def take_turns(
    folder: Path, threads: int, runtimes: list[str], narrow: list[str], turns: int
) -> Row:
    """The outputs of the runtimes in `narrow` need only be near ours."""
    row = Row(folder.name, json.loads((folder / "row.json").read_bytes())["kind"], threads, {})
    workers: dict[str, Worker] = {}
    runs_ms: dict[str, float] = {}
    try:
        for runtime in runtimes:
            worker = workers[runtime] = Worker(runtime, folder, threads)
            try:
                reply = worker.ask(2, output=str(folder / f"{runtime}.out.npy"))
                is_narrow = runtime in narrow
                distance = check_agreement(folder, runtime, is_narrow) if runtime != ORIGINAL else 0
                row.figures[runtime] = Figures([start_ms(reply)], distance)
                runs_ms[runtime] = reply["times_ms"][1]
            except CannotRun as cause:
                if runtime == OURS:
                    raise
                print(f"No figure for {runtime} on {row.name}: {cause}", file=sys.stderr)
        for _ in range(turns):
            for runtime, own in row.figures.items():
                take_turn(workers[runtime], runs_ms[runtime], own)
    finally:
        for worker in workers.values():
            worker.close()
    return row


def measure(
    name: str, threads: int, runtimes: list[str], precisions: Precisions, turns: int
) -> Row:
    folder = MODELS / name
    kind = json.loads((folder / "row.json").read_bytes())["kind"]
    variants = precisions.variants(kind)
    runtimes = [*runtimes, *variants, *([ORIGINAL] if kind == "quantised" else [])]
    row = take_turns(
        folder, threads, runtimes, runtimes if kind == "quantised" else variants, turns
    )
    # One start is a noisy figure, so the two that make the ratio start twice more.
    for runtime in 2 * [OURS, *filter(None, [row.best("start_ms")])]:
        worker = Worker(runtime, folder, threads)
        row.figures[runtime].starts_ms.append(start_ms(worker.ask(1)))
        worker.close()
    return row
