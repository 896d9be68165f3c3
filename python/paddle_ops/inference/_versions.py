"""What Paddle's hosts ask about the build."""

from paddle_ops import _core


def get_version() -> str:
    """Returns the name and the release of this library."""
    return f"paddle-ops {_core.version()}"


def get_trt_compile_version() -> tuple[int, int, int]:
    """Returns zeros, as a Paddle without TensorRT does."""
    return 0, 0, 0


def get_trt_runtime_version() -> tuple[int, int, int]:
    """Returns zeros, as a Paddle without TensorRT does."""
    return 0, 0, 0
