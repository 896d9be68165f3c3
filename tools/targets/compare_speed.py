"""Usage: compare_speed.py SHARED LIMIT BASELINE RUNNER...

Times the text detector with two runners in turn, and fails if RUNNER, which may start with an
emulator, takes more than LIMIT times as long as BASELINE.
"""

import json
import statistics
import subprocess
import sys
from pathlib import Path

ROUNDS = 7


def median_ms(runner: list[str], model: Path, threads: int) -> float:
    flags = ["x=1x3x640x640", "--runs=30", f"--threads={threads}", "--json"]
    report = subprocess.check_output([*runner, "bench", str(model), *flags])
    return float(json.loads(report)["median_ms"])


def main() -> None:
    model = Path(sys.argv[1]) / "models" / "ppocr_v3_det"
    limit, runners = float(sys.argv[2]), (sys.argv[3:4], sys.argv[4:])
    worst = 0.0
    for threads in (1, 2):
        rounds = [[median_ms(runner, model, threads) for runner in runners] for _ in range(ROUNDS)]
        baseline, other = (statistics.median(times) for times in zip(*rounds, strict=True))
        print(f"--threads={threads}: {other:.2f} ms to {baseline:.2f}, or {other / baseline:.3f}")
        worst = max(worst, other / baseline)
    if worst > limit:
        sys.exit(f"That is past {limit}.")


if __name__ == "__main__":
    main()
