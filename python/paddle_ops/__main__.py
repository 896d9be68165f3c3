"""The `paddle-ops` command: the runner that the package carries, with models by name."""

import os
import re
import signal
import sys

from paddle_ops import _core, _hub, _pdfium
from paddle_ops._errors import Error


def _localize(argument: str) -> str:
    match = re.fullmatch(f"(--\\w+=)?({_hub.SCHEME}.*)", argument)
    return argument if match is None else (match[1] or "") + _hub.locate("model", match[2])


def main() -> None:
    runner = os.path.join(os.path.dirname(_core.__file__), "bin", "paddle-ops")
    try:
        arguments = [_localize(argument) for argument in sys.argv[1:]]
    except Error as error:
        sys.exit(f"paddle-ops: {error}")
    os.environ.setdefault("PADDLE_OPS_PYTHON", sys.executable)
    if pdfium := _pdfium.locate():
        os.environ["PADDLE_OPS_PDFIUM"] = pdfium
    # Python ignores these signals, and the runner would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(runner, [runner, *arguments])


if __name__ == "__main__":
    main()
