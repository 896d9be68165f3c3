"""Measures the wheel's import, one call beside ONNX Runtime's, and the gain from a second thread.

The last is by the wall clock, and so needs two idle cores.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import environments


def main() -> int:
    python = environments.python_of(environments.NEW_HOSTS)
    worker = Path(__file__).with_name("costs_worker.py")
    with tempfile.TemporaryDirectory() as work:
        packages = environments.install_wheels(Path(work), "paddle-ops")
        variables = {**environments.offline(packages), "PYTHONPATH": work}
        return subprocess.call([python, worker, environments.SHARED], env=variables)


if __name__ == "__main__":
    sys.exit(main())
