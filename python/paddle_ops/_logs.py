"""Sends the library's messages to the logger `paddle_ops`."""

import logging

_LOGGER = logging.getLogger("paddle_ops")
# By verbosity, from 1: compilation, then missed fusions and memory plans, then markers.
_LEVELS = (logging.DEBUG, logging.DEBUG - 1, logging.DEBUG - 2)


def verbosity() -> int:
    """The library formats no message past this, so a quiet logger costs a run nothing."""
    return sum(_LOGGER.isEnabledFor(level) for level in _LEVELS)


def emit(verbosity: int, message: str) -> None:
    _LOGGER.log(_LEVELS[verbosity - 1], "%s", message)
