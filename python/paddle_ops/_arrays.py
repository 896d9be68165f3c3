"""Arrays with sequences, and the conversion of inputs that cannot be read where they lie."""

import operator
from collections.abc import Sequence
from typing import Any, SupportsIndex, TypeAlias

import numpy as np

from paddle_ops._errors import ArgumentTypeError, InvalidArgumentError

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]


class LodArray(np.ndarray[Any, np.dtype[Any]]):
    """An array whose rows are cut into sequences.

    `lod` has a list of offsets for each level, coarsest first: `[[0, 3, 7]]` is two sequences, of
    three and four rows. The array is not copied. What NumPy derives from it has no LoD.
    """

    lod: list[list[int]]

    def __new__(cls, array: object, lod: Sequence[Sequence[SupportsIndex]]) -> "LodArray":
        result = as_array(array, "array").view(cls)
        result.lod = to_lod(lod)
        return result

    def __array_finalize__(self, source: object) -> None:
        self.lod = []

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: Any = False) -> Any:
        # An operation in place keeps the sequences. Any other gives what a plain array would.
        return self if array is self else np.asarray(array)[()]

    def __deepcopy__(self, memo: object) -> "LodArray":
        return LodArray(np.array(self), self.lod)

    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[Any, ...]:
        return LodArray, (np.asarray(self), self.lod)


def to_lod(lod: Sequence[Sequence[SupportsIndex]]) -> list[list[int]]:
    try:
        return [[operator.index(offset) for offset in level] for level in lod]
    except TypeError:
        raise ArgumentTypeError(
            "a LoD is a list of lists of offsets, such as [[0, 3, 7]]"
        ) from None


def as_array(value: Any, name: str) -> Array:
    """Views `value` as an array of numbers where it can, and otherwise copies it."""
    try:
        only_dlpack = hasattr(value, "__dlpack__") and not hasattr(value, "__array__")
        array: Array = np.from_dlpack(value) if only_dlpack else np.asarray(value)
    except ValueError as error:
        raise InvalidArgumentError(f"'{name}' is not an array: {error}") from error
    except (TypeError, RuntimeError, BufferError) as error:
        raise ArgumentTypeError(f"'{name}' is not an array on the CPU: {error}") from error
    if array.dtype.kind not in "biufc":
        got = array.dtype if isinstance(value, np.ndarray) else type(value).__name__
        raise ArgumentTypeError(f"'{name}' must be an array of numbers, not {got}")
    return array


def convert(value: object, dtype: str | None, name: str) -> Array:
    """Returns `value` as a dense, aligned array of `dtype`, or of its own for None.

    Floats may be rounded. A cast that would drop a fraction or wrap an integer is an error.
    """
    array = as_array(value, name)
    if dtype is None:
        wanted = array.dtype.newbyteorder("=")
    else:
        # NumPy has no bfloat16, so the caller rounds to that.
        wanted = np.dtype("float32" if dtype == "bfloat16" else dtype)
    if array.dtype.kind == "c" and wanted.kind != "c":
        raise ArgumentTypeError(f"'{name}' takes {wanted}, which cannot hold {array.dtype}")
    if array.size > 0 and not np.can_cast(array.dtype, wanted) and wanted.kind not in "fc":
        if array.dtype.kind == "f" or wanted.kind == "b":
            raise ArgumentTypeError(f"'{name}' takes {wanted}, which cannot hold {array.dtype}")
        limits = np.iinfo(wanted)
        if int(array.min()) < limits.min or int(array.max()) > limits.max:
            raise InvalidArgumentError(f"'{name}' has values outside the range of {wanted}")
    return np.array(array, dtype=wanted, order="C")
