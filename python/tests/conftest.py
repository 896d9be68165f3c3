import os
import subprocess
import sys
import textwrap
from pathlib import Path

import programs
import pytest

import paddle_ops

TESTS = Path(__file__).resolve().parent
ROOT = TESTS.parents[1]


@pytest.fixture(scope="session")
def shared():
    for folder in (ROOT.parent / "shared", ROOT / "build" / "shared"):
        if (folder / "models").is_dir():
            return folder
    assert "PADDLE_OPS_REQUIRE_SHARED" not in os.environ, "../shared is absent"
    pytest.skip("the shared models are absent")


@pytest.fixture(scope="session")
def ocr_models(shared):
    pytest.importorskip("paddle_ops._vision")
    names = {"det": "ppocr_v3_det", "rec": "ppocr_v2.0_rec_en", "cls": "ppocr_v2.0_cls"}
    return {part: shared / "models" / name for part, name in names.items()}


@pytest.fixture(scope="session")
def ocr(ocr_models):
    return paddle_ops.vision.Ocr(**ocr_models)


@pytest.fixture
def ocr_command(ocr_models):
    flags = (f"--{part}={folder}" for part, folder in ocr_models.items())
    return [sys.executable, "-B", "-m", "paddle_ops", "ocr", *flags]


@pytest.fixture
def linear_folder(tmp_path):
    programs.linear().save(tmp_path / "linear" / "inference.pdmodel")
    return tmp_path / "linear"


@pytest.fixture
def run_python(tmp_path):
    """Runs a script in a new interpreter, which must exit quietly. Returns what it printed."""

    def run(script, *paths):
        file = tmp_path / "script.py"
        start = "import numpy as np, paddle_ops, programs\n"
        file.write_text(start + textwrap.dedent(script))
        inherited = os.environ.get("PYTHONPATH", "").split(os.pathsep)
        path = os.pathsep.join(os.path.abspath(p) for p in (*paths, TESTS, *inherited) if p)
        done = subprocess.run(
            # Python 3.12 warns of every fork of a process that has threads.
            [sys.executable, "-B", "-W", "ignore::DeprecationWarning", file],
            env={**os.environ, "PYTHONPATH": path},
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout.strip()

    return run
