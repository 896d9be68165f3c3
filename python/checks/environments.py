"""The virtual environments and the wheels that the checks use."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
PADDLE = ("paddle-3.3.1", "paddlepaddle==3.3.1", "setuptools", "numpy")
OLD_PADDLE = ("paddle-2.6.2", "paddlepaddle==2.6.2", "setuptools", "numpy<2")
NEW_HOSTS = ("ocr-3", "paddleocr==3.7.0", "rapidocr==3.10.0", "onnxruntime")
OLD_HOSTS = (
    "ocr-2",
    "paddleocr==2.10.0",
    "rapidocr-paddle==1.4.5",
    "rapidocr-onnxruntime==1.4.4",
    "setuptools",
)


def python_of(environment: tuple[str, ...]) -> Path:
    """Takes a name and its packages, and installs them if they are not in the cache."""
    folder = subprocess.check_output([ROOT / "tools" / "venv.sh", *environment], text=True)
    return Path(folder.strip(), "python")


def packages_of(environment: tuple[str, ...]) -> Path:
    return next(python_of(environment).parents[1].glob("lib/python*/site-packages"))


def install_wheels(folder: Path, *names: str) -> Path:
    """Installs from dist/, into a plain folder, so that no cached environment changes."""
    options = ["--quiet", "--disable-pip-version-check", "--root-user-action=ignore", "--no-deps"]
    source = ["--no-index", "--find-links", str(ROOT / "dist"), "--target", str(folder)]
    if subprocess.call([sys.executable, "-m", "pip", "install", *options, *source, *names]):
        sys.exit("Run tools/wheel.sh first.")
    return folder


def offline(home: Path) -> dict[str, str]:
    """Variables that keep other projects' code on one thread, off the network and out of $HOME."""
    return {
        **{name: value for name, value in os.environ.items() if name != "PYTHONPATH"},
        "HOME": str(home),
        "HF_HUB_OFFLINE": "1",
        "NO_ALBUMENTATIONS_UPDATE": "1",
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
        "ORT_DISABLE_TELEMETRY": "1",
        "PADDLE_PDX_DISABLE_MODEL_SOURCE_CHECK": "True",
        "PYTHONDONTWRITEBYTECODE": "1",
    }
