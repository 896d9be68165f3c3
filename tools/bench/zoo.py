"""Times each network that tools/zoo.sh has exported, beside Paddle Inference, as a table."""

import argparse
import json
import sys
from statistics import geometric_mean, median

from measure import take_turns
from workers import BUILD, OURS, PLAIN_PADDLE

RIVALS = ["Paddle", PLAIN_PADDLE]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only these networks")
    parser.add_argument("--threads", type=int, nargs="+", default=[2])
    parser.add_argument("--turns", type=int, default=3)
    options = parser.parse_args()
    checks = {f.parent: json.loads(f.read_bytes()) for f in (BUILD / "zoo").glob("*/check.json")}
    ratios: dict[int, list[float]] = {threads: [] for threads in options.threads}
    print("| Toolkit | Network | Exported by | Inputs | Error | Ours, ms | Ratio to Paddle |")
    print("|---" * 7 + "|")
    for folder, check in sorted(checks.items(), key=lambda item: (item[1]["toolkit"], item[0])):
        is_wanted = not options.names or folder.name in options.names
        if not is_wanted or check["error"].startswith("FAILED"):
            continue
        times, cells = [], []
        for threads in options.threads:
            # Detections whose scores tie may swap, so Paddle's output need only be near.
            row = take_turns(folder, threads, [OURS, *RIVALS], RIVALS, options.turns)
            times.append(f"{row.figures[OURS].warm_ms:.3g}")
            turns = row.warm_ratios(rivals=RIVALS)
            star = "" if "Paddle" in row.figures else "*"
            cells.append(f"{median(turns):.2f}{star}" if turns else "-")
            ratios[threads] += [median(turns)] if turns else []
        inputs = ", ".join("x".join(map(str, shape)) for shape in check["shapes"])
        facts = [check["toolkit"], folder.name, check["release"], inputs, check["error"]]
        print("|", " | ".join([*facts, " / ".join(times), " / ".join(cells)]), "|", flush=True)
    for threads, own in ratios.items():
        print(f"{threads} threads: geometric mean {geometric_mean(own):.2f}, worst {max(own):.2f}")
    return int(any(ratio > 1 for own in ratios.values() for ratio in own))


if __name__ == "__main__":
    sys.exit(main())
