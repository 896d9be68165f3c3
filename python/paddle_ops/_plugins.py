"""Operators from shared objects."""

import os

from paddle_ops import _arguments, _core
from paddle_ops._arguments import PathLike
from paddle_ops._errors import MissingFileError

# A pickled predictor carries this list, so that another process can load them too.
loaded: list[str] = []


def load_plugin(path: PathLike) -> None:
    """Adds a plugin's operators for every model that is loaded later.

    This runs the plugin's code, which must have been built for this release. Loading one again
    does nothing.
    """
    file = os.path.realpath(_arguments.path("path", path))
    if file in loaded:
        return
    if not os.path.exists(file):
        raise MissingFileError(f"there is no plugin '{path}'")
    _core.load_plugin(file)
    loaded.append(file)
