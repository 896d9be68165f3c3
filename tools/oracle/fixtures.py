"""Writes tensors as the tests read them: one JSON object on each line."""

import json
import math
import os
import signal
import sys
from collections.abc import Callable
from typing import Any

from case import Data


def plain(value: Any) -> Any:
    """JSON has no infinities; they are written as text."""
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def to_json(data: Data) -> dict[str, Any]:
    array = data.array
    is_float = array.dtype.kind == "f"
    values = [plain(float(str(x))) if is_float else int(x) for x in array.flat]
    lod = {"lod": data.lod} if data.lod else {}
    return {"dtype": array.dtype.name, "shape": array.shape, "data": values, **lod}


def line(entry: dict[str, Any]) -> str:
    return json.dumps(entry, separators=(",", ":")) + "\n"


def in_child(name: str, work: Callable[[], str]) -> str:
    """What `work` returns, or nothing if Paddle raises, crashes or hangs in it."""
    reader, writer = os.pipe()
    if os.fork() == 0:
        signal.alarm(10)
        try:
            os.write(writer, work().encode())
        except Exception as error:
            print(str(error).strip()[-200:], file=sys.stderr, flush=True)
        os._exit(0)
    os.close(writer)
    with open(reader, encoding="utf-8") as pipe:
        text = pipe.read()
    os.wait()
    if not text:
        print(f"Paddle does not run {name}", file=sys.stderr)
    return text
