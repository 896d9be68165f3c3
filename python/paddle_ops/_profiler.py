"""Where the time of runs goes."""

from typing import NamedTuple

from paddle_ops import _arguments, _core
from paddle_ops._arguments import PathLike


class ProfileRow(NamedTuple):
    """Totals for one name, whose category is "operator", "marker", "span" or "blocked"."""

    name: str
    category: str
    calls: int
    seconds: float
    flops: float


class Profiler:
    """Collects events from each run that is given it. `str()` of one is a table.

    Several threads may record at once. Reading it meanwhile raises `UnavailableError`.
    """

    def __init__(self) -> None:
        self._handle = _core.Profiler()

    def summary(self) -> list[ProfileRow]:
        """Returns the totals by category, and then by descending time."""
        return [ProfileRow(*row) for row in self._handle.rows()]

    def save_trace(self, path: PathLike) -> None:
        """Writes a Chrome trace, which Perfetto opens."""
        self._handle.save_trace(_arguments.path("path", path))

    def __str__(self) -> str:
        return self._handle.table()


def handle_of(profiler: object) -> _core.Profiler:
    return _arguments.instance("profiler", profiler, Profiler)._handle
