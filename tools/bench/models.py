"""Times the benchmark's models in paddle-ops and its peers, and prints a report."""

import argparse
import json
from pathlib import Path
from statistics import median

from chart import write_chart
from measure import MODELS, measure
from precisions import Precisions
from report import print_report
from workers import MODULE, OURS, PEERS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    others = [MODULE, *PEERS]
    parser.add_argument("names", nargs="*", help="only these models")
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--against", nargs="+", choices=others, default=others)
    parser.add_argument("--turns", type=int, default=7)
    parser.add_argument("--chart", type=Path, help="draw the warm ratios in this SVG file")
    options = parser.parse_args()
    runtimes = [OURS, *options.against]
    precisions = Precisions.of([runtime for runtime in runtimes if runtime in PEERS])
    rows = [
        measure(name, threads, runtimes, precisions, options.turns)
        for name in options.names or json.loads((MODELS / "rows.json").read_bytes())
        for threads in options.threads
    ]
    print_report(rows, runtimes, precisions)
    if options.chart:
        bars = [(r.name, r.threads, median(r.warm_ratios())) for r in rows if r.warm_ratios()]
        write_chart(bars, options.chart)


if __name__ == "__main__":
    main()
