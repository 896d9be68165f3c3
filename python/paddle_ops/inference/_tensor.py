"""Handles to a predictor's inputs and outputs."""

from collections.abc import Sequence

import numpy as np

from paddle_ops._arrays import Array, LodArray, as_array, convert, to_lod
from paddle_ops._errors import InvalidArgumentError, UnsupportedError
from paddle_ops._ports import Port
from paddle_ops.inference._enums import DataType


class Tensor:
    """One input or output. An input serves every run until it is set again."""

    def __init__(self, port: Port, is_input: bool) -> None:
        self._port = port
        self._is_input = is_input
        self._array: Array | None = None
        self._shape = list(port.shape or ())
        self._lod: list[list[int]] = []

    def reshape(self, shape: Sequence[int], /) -> None:
        """Is not needed: an input takes the shape of the array that it is given."""
        self._require_input()
        self._shape = [int(size) for size in shape]
        if self._array is not None and self._array.shape != tuple(self._shape):
            fits = self._array.size == np.prod(self._shape)
            self._array = self._array.reshape(self._shape) if fits else None

    def copy_from_cpu(self, data: object, /) -> None:
        """Copies an array, as the dtype that the model declares."""
        self._require_input()
        self._set(convert(data, self._port.dtype, self._port.name))

    def share_external_data(self, data: object, /) -> None:
        """Makes each run read the array as it then is."""
        self._require_input()
        self._set(as_array(data, self._port.name))

    def copy_to_cpu(self) -> Array:
        """Returns a copy of the elements."""
        if self._array is None:
            until = "it is given an array" if self._is_input else "a run succeeds"
            raise InvalidArgumentError(f"'{self._port.name}' has no value until {until}")
        return np.array(self._array)

    def shape(self) -> list[int]:
        """Returns the declared shape until there is a value."""
        return list(self._shape)

    def type(self) -> DataType:
        """Returns the declared dtype until there is a value."""
        dtype = self._port.dtype if self._array is None else self._array.dtype.name
        name = (dtype or "float32").upper()
        if name not in DataType.__members__:
            raise UnsupportedError(f"'{self._port.name}' is {dtype}, which has no DataType")
        return DataType[name]

    def lod(self) -> list[list[int]]:
        """Returns the offsets of the sequences, with a list for each level."""
        return to_lod(self._lod)

    def set_lod(self, lod: Sequence[Sequence[int]], /) -> None:
        """Takes offsets, such as `[[0, 3, 7]]`."""
        self._require_input()
        self._lod = to_lod(lod)

    def _require_input(self) -> None:
        if not self._is_input:
            raise InvalidArgumentError(f"'{self._port.name}' is an output, and cannot be set")

    def _set(self, array: Array) -> None:
        self._array, self._shape = array, list(array.shape)

    def _value(self) -> Array | None:
        if self._array is not None and self._lod:
            return LodArray(self._array, self._lod)
        return self._array

    def _deliver(self, value: object) -> None:
        if not isinstance(value, np.ndarray):
            raise UnsupportedError(
                f"output '{self._port.name}' is not a tensor; use paddle_ops.Predictor"
            )
        self._set(value)
        self._lod = value.lod if isinstance(value, LodArray) else []
