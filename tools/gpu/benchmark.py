"""Times fill_any beside cudaMemsetAsync, and ResNet-50 beside PyTorch."""

import ctypes
import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from torch import nn

BUNDLE = Path(__file__).resolve().parent
FILL_BYTES = 1 << 28
RUNS = 30


def bench(*arguments: str | Path) -> Any:
    command = [BUNDLE / "bin" / "paddle-ops", "bench", "--place=cuda:0", f"--runs={RUNS}", "--json"]
    return json.loads(subprocess.check_output([*map(str, command), *map(str, arguments)]))


def median_ms(work: Callable[[], Any]) -> float:
    times = []
    for _ in range(2 * RUNS):
        start = time.perf_counter()
        work()
        torch.cuda.synchronize()
        times.append(1e3 * (time.perf_counter() - start))
    return statistics.median(times[RUNS:])


def fill() -> tuple[float, float]:
    with tempfile.NamedTemporaryFile() as trace:
        bench(BUNDLE / "fill.pbtxt", "--optimize=false", f"--trace={trace.name}")
        events = json.loads(Path(trace.name).read_bytes())["traceEvents"]
    fills = [e["dur"] / 1e3 for e in events if e["name"] == "fill_any" and "cuda" in str(e["args"])]
    major = str(torch.version.cuda).split(".")[0]
    memset = ctypes.CDLL(f"libcudart.so.{major}").cudaMemsetAsync
    memset.argtypes = [ctypes.c_void_p, ctypes.c_int, ctypes.c_size_t, ctypes.c_void_p]
    target = torch.empty(FILL_BYTES, dtype=torch.uint8, device="cuda")
    peer = median_ms(lambda: memset(target.data_ptr(), 1, FILL_BYTES, None))
    if not target.eq(1).all():
        raise RuntimeError("cudaMemsetAsync did not fill its target")
    return statistics.median(fills), peer


class Bottleneck(nn.Module):  # type: ignore[misc]
    """With batch norm folded into the biases, as it is on our side."""

    def __init__(self, inputs: int, width: int, stride: int) -> None:
        super().__init__()
        self.body = nn.Sequential(
            nn.Conv2d(inputs, width, 1),
            nn.ReLU(inplace=True),
            nn.Conv2d(width, width, 3, stride, 1),
            nn.ReLU(inplace=True),
            nn.Conv2d(width, 4 * width, 1),
        )
        same = inputs == 4 * width
        self.shortcut = nn.Identity() if same else nn.Conv2d(inputs, 4 * width, 1, stride)

    def forward(self, x: Any) -> Any:
        return self.body(x).add_(self.shortcut(x)).relu_()


def resnet50(batch: int, precision: str) -> tuple[float, float]:
    layers = [nn.Conv2d(3, 64, 7, 2, 3), nn.ReLU(inplace=True), nn.MaxPool2d(3, 2, 1)]
    inputs = 64
    for width, count in ((64, 3), (128, 4), (256, 6), (512, 3)):
        for index in range(count):
            layers.append(Bottleneck(inputs, width, 2 if index == 0 and width > 64 else 1))
            inputs = 4 * width
    layers += [nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(inputs, 1000), nn.Softmax(1)]
    dtype = getattr(torch, precision)
    network = nn.Sequential(*layers).to("cuda", dtype).eval()
    x = torch.rand(batch, 3, 224, 224)
    program = BUNDLE / "shared" / "programs" / "resnet50.pdmodel"
    flags = ("--random_weights", f"--precision={precision}")
    ours = bench(program, f"inputs={batch}x3x224x224", *flags)["median_ms"]
    with torch.inference_mode():
        return ours, median_ms(lambda: network(x.cuda().to(dtype)).float().cpu())


def main() -> None:
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = False
    print("| Work | Peer | Ours, ms | Peer, ms | Ratio |\n|---|---|---|---|---|")
    rows = {"`fill_any` on 256 MB | `cudaMemsetAsync`": fill()}
    for batch in (1, 32):
        for precision in ("float32", "float16"):
            rows[f"ResNet-50, batch {batch}, {precision} | PyTorch"] = resnet50(batch, precision)
    for name, (ours, peer) in rows.items():
        print(f"| {name} | {ours:.3f} | {peer:.3f} | {ours / peer:.2f} |")


if __name__ == "__main__":
    main()
