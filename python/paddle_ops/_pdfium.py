"""Where the wheel's dependency pypdfium2 keeps PDFium."""

import importlib.util
import os


def locate() -> str | None:
    """Finds the library without importing that package, which would load it."""
    if named := os.environ.get("PADDLE_OPS_PDFIUM"):
        return named
    package = importlib.util.find_spec("pypdfium2_raw")
    if package is None or package.origin is None:
        return None
    return os.path.join(os.path.dirname(package.origin), "libpdfium.so")
