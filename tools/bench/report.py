"""Prints the rows of models.py as Markdown, with a line for each model."""

import itertools
import json
import subprocess
from collections.abc import Callable
from functools import partial
from statistics import geometric_mean, median

from measure import MODELS, Row
from precisions import OUR_BFLOAT16, PEER_BFLOAT16, Precisions
from workers import BUILD, FLOAT32, ORIGINAL, OURS, PEERS

Cell = Callable[[Row], str]
# None if a side has no figure.
Ratio = Callable[[Row], float | None]


def print_table(title: str, rows: list[Row], columns: dict[str, Cell]) -> None:
    """A cell has a figure for each count of threads."""
    print(f"\n### {title}\n\n| Model | {' | '.join(columns)} |\n{'|---' * (len(columns) + 1)}|")
    for name, group in itertools.groupby(rows, key=lambda row: row.name):
        own = list(group)
        cells = ([cell(row) for row in own] for cell in columns.values())
        texts = ("-" if set(figures) == {"-"} else " / ".join(figures) for figures in cells)
        print(f"| `{name}` | {' | '.join(texts)} |")


def print_summary(rows: list[Row], ratios: dict[str, Ratio]) -> None:
    kinds = sorted({row.kind for row in rows})
    print("\n### Ratios: geometric mean (worst)\n")
    print(f"| Ratio | {' | '.join(kind.capitalize() for kind in kinds)} |")
    print(f"{'|---' * (len(kinds) + 1)}|")

    def cell(kind: str, ratio: Ratio) -> str:
        texts = []
        for threads in dict.fromkeys(row.threads for row in rows):
            found = (ratio(row) for row in rows if (row.kind, row.threads) == (kind, threads))
            own = [value for value in found if value is not None]
            texts.append(f"{geometric_mean(own):.2f} ({max(own):.2f})" if own else "-")
        return "-" if set(texts) == {"-"} else " / ".join(texts)

    for title, ratio in ratios.items():
        print(f"| {title} | {' | '.join(cell(kind, ratio) for kind in kinds)} |")


def warm_ms(runtime: str, row: Row) -> str:
    if runtime not in row.figures:
        return "-"
    time = row.figures[runtime].warm_ms
    return f"{time:.{2 if time < 10 else 1 if time < 100 else 0}f}"


def warm_ratio(ours: str, rivals: list[str], row: Row) -> float | None:
    ratios = row.warm_ratios(ours, rivals)
    return median(ratios) if ratios else None


def warm_range(row: Row) -> str:
    ratios = row.warm_ratios()
    return f"{min(ratios):.2f}-{max(ratios):.2f}" if ratios else "-"


def cost(figure: str, runtimes: list[str], row: Row) -> float | None:
    best = row.best(figure, runtimes)
    return None if best is None else float(getattr(row.figures[best], figure))


def cost_ratio(figure: str, row: Row) -> float | None:
    ours, theirs = cost(figure, [OURS], row), cost(figure, PEERS, row)
    return ours / theirs if ours and theirs else None


def shown(figure: Ratio, form: str = ".2f") -> Cell:
    return lambda row: "-" if (value := figure(row)) is None else format(value, form)


def gigaflop(name: str) -> float:
    """The arithmetic of one run's convolutions and products, as if all were direct."""
    row = json.loads((MODELS / name / "row.json").read_bytes())
    trace = MODELS / name / "trace.json"
    inputs = [f"{key}={path}" for key, path in row["inputs"].items()]
    flags = [f"--params={row['parameters']}", f"--trace={trace}"]
    subprocess.check_output([BUILD / "bin" / "paddle-ops", "run", row["program"], *inputs, *flags])
    events = json.loads(trace.read_bytes())["traceEvents"]
    return float(sum(event.get("args", {}).get("flops", 0) for event in events) / 1e9)


def print_warm(rows: list[Row], runtimes: list[str]) -> dict[str, Ratio]:
    peak = float(subprocess.check_output([BUILD / "bin" / "fma_peak"]))
    work = {name: gigaflop(name) for name in {row.name for row in rows if row.kind != "quantised"}}

    def share(row: Row) -> float | None:
        seconds = row.figures[OURS].warm_ms / 1e3
        return work[row.name] / seconds / (peak * row.threads) if row.name in work else None

    ratio = partial(warm_ratio, OURS, PEERS)
    columns: dict[str, Cell] = {runtime: partial(warm_ms, runtime) for runtime in runtimes}
    columns |= {"Ratio to the best peer": shown(ratio), "Its range": warm_range}
    columns[f"Share of {peak:.0f} GFLOP/s a core"] = shown(share, ".0%")
    print_table("Warm median, ms", rows, columns)
    return {"Warm": ratio}


def print_costs(rows: list[Row]) -> dict[str, Ratio]:
    columns: dict[str, Cell] = {}
    ratios: dict[str, Ratio] = {}
    for figure, title, unit in (("start_ms", "Start", "ms"), ("memory_mb", "Memory", "MB")):
        ratios[title] = partial(cost_ratio, figure)
        columns[f"{title}, {unit}"] = shown(partial(cost, figure, [OURS]), ".0f")
        columns[f"Best peer, {unit}"] = shown(partial(cost, figure, PEERS), ".0f")
        columns[f"{title} ratio"] = shown(ratios[title])
    print_table("Load and first run, and memory added", rows, columns)
    return ratios


def print_beside_originals(rows: list[Row]) -> dict[str, Ratio]:
    quantised = [row for row in rows if ORIGINAL in row.figures]
    if not quantised:
        return {}
    ratio = partial(warm_ratio, OURS, [ORIGINAL])
    columns: dict[str, Cell] = {"Float32, ms": partial(warm_ms, ORIGINAL), "Ratio": shown(ratio)}
    print_table("Quantised, over our own float32", quantised, columns)
    return {"Quantised, over our own float32": ratio}


def print_defaults(rows: list[Row], precisions: Precisions) -> dict[str, Ratio]:
    narrow = precisions.narrow_defaults()
    ratio = partial(warm_ratio, OURS, precisions.at_defaults())
    title = "Our float32, beside the peers' defaults"
    if narrow:
        columns: dict[str, Cell] = {f"{name}, ms": partial(warm_ms, name) for name in narrow}
        print_table(title, rows, columns | {"Ratio to the best peer": shown(ratio)})
    else:
        print(f"\n### {title}")
    if plain := [peer for peer, own in precisions.defaults.items() if own == FLOAT32]:
        print(f"\nThe default on this CPU is float32, as timed above, for {', '.join(plain)}.")
    return {title: ratio} if narrow else {}


def print_bfloat16(rows: list[Row], precisions: Precisions) -> dict[str, Ratio]:
    if not precisions.has_bfloat16:
        print("\n### Bfloat16\n\nThis CPU has no bfloat16 products, so those rows were not timed.")
        return {}
    ratios: dict[str, Ratio] = {
        "Bfloat16, over OpenVINO's": partial(warm_ratio, OUR_BFLOAT16, [PEER_BFLOAT16]),
        "Bfloat16, over our own float32": partial(warm_ratio, OUR_BFLOAT16, [OURS]),
    }
    sides = {OURS: OUR_BFLOAT16, "OpenVINO": PEER_BFLOAT16}
    columns: dict[str, Cell] = {f"{n}, ms": partial(warm_ms, own) for n, own in sides.items()}
    columns |= {title: shown(ratio) for title, ratio in ratios.items()}
    for name, own in sides.items():
        columns[f"Error of {name}"] = shown(partial(cost, "distance", [own]), ".1%")
    print_table("Bfloat16", [row for row in rows if row.kind != "quantised"], columns)
    return ratios


def print_report(rows: list[Row], runtimes: list[str], precisions: Precisions) -> None:
    counts = dict.fromkeys(str(row.threads) for row in rows)
    print(f"The figures of a cell are for these counts of threads: {' / '.join(counts)}.")
    ratios = print_warm(rows, runtimes) | print_costs(rows) | print_beside_originals(rows)
    ratios |= print_defaults(rows, precisions) | print_bfloat16(rows, precisions)
    print_summary(rows, ratios)
