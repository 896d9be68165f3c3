"""The exceptions. Each is an `Error`, and also the built-in exception that fits."""

from collections.abc import Iterator
from contextlib import contextmanager


class Error(Exception):
    """The base of every failure. Its message names the file, operator or variable."""


class InvalidArgumentError(Error, ValueError):
    """A bad input, shape, attribute, option or program."""


class ArgumentTypeError(Error, TypeError):
    """An argument of the wrong type, or an array that cannot become the dtype that is needed."""


class NotFoundError(Error, LookupError, ValueError):
    """An input or a variable that is missing, or that the model does not have."""


class MissingFileError(Error, FileNotFoundError):
    """A file or a folder that is not there."""


class BadFileError(Error, ValueError):
    """A file that is cut, damaged or of another format."""


class UnsupportedError(Error, NotImplementedError):
    """An operator, dtype, attribute or device that the library lacks."""


class ResourceExhaustedError(Error, MemoryError):
    """Out of memory, or past a stated limit."""


class UnavailableError(Error, OSError):
    """A device, file or service that cannot be used now."""


class CancelledError(Error, RuntimeError):
    """A run that `Predictor.cancel` has ended."""


class TimedOutError(Error, TimeoutError):
    """A run or a wait that has passed its timeout."""


class DeadlockError(Error, RuntimeError):
    """A run whose tasks all wait on channels that nothing else holds."""


class ChannelClosedError(Error, BrokenPipeError):
    """A send on a closed channel."""


class EndOfDataError(Error, EOFError):
    """A reader or a closed channel that has no more items."""


class InternalError(Error, RuntimeError):
    """A fault in the library."""


# The keys are the values of paddle_ops::ErrorCode, which never change.
CLASS_BY_CODE: dict[int, type[Error]] = {
    1: InvalidArgumentError,
    2: NotFoundError,
    3: BadFileError,
    4: UnsupportedError,
    5: ResourceExhaustedError,
    6: UnavailableError,
    7: CancelledError,
    8: TimedOutError,
    9: DeadlockError,
    10: ChannelClosedError,
    11: EndOfDataError,
    12: InternalError,
}


@contextmanager
def reading_files() -> Iterator[None]:
    """The library has one code for all that is missing. In this block, that is a file."""
    try:
        yield
    except NotFoundError as error:
        raise MissingFileError(*error.args) from None
