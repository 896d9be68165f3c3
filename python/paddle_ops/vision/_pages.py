"""Streams the pages of a caller's inputs through a model."""

import io
import json
import os
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Generic, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from paddle_ops import _arguments, _vision
from paddle_ops._arguments import PathLike
from paddle_ops._errors import (
    ArgumentTypeError,
    Error,
    InvalidArgumentError,
    ResourceExhaustedError,
    UnavailableError,
    reading_files,
)
from paddle_ops.vision._answers import Answer

Contents: TypeAlias = bytes | bytearray | memoryview | io.IOBase
Input: TypeAlias = PathLike | Contents | NDArray[np.uint8]
A = TypeVar("A", bound=Answer)


@dataclass(frozen=True)
class PageSource:
    """A page that is yet to be read, or the reason that its file has none."""

    file: str | None
    content: _vision.Document | NDArray[np.uint8] | Error
    index: int = 0

    @property
    def pages(self) -> int:
        return self.content.pages() if isinstance(self.content, _vision.Document) else 1


class PageReader(Generic[A]):
    """What `Ocr` and `PictureModel` share."""

    _answer_type: type[A]
    _engine: _vision.Engine

    def __init__(self, max_pixels: int, dpi: float) -> None:
        self._max_pixels = _arguments.integer("max_pixels", max_pixels, least=1)
        self._dpi = _arguments.real("dpi", dpi)
        if not self._dpi >= 0:
            raise InvalidArgumentError(f"dpi must not be negative, but is {dpi}")

    def __call__(self, inputs: Input | Iterable[Input]) -> Iterator[A]:
        """Yields an answer for each page, in order, and reads a few pages ahead.

        Args:
            inputs: One or many of: a path, an open file or its bytes, or an array of uint8 that
                is grey [H, W] or RGB [H, W, 3]. A bad file gets an answer with an `error`.
        """
        is_one = isinstance(inputs, str | os.PathLike | np.ndarray | Contents)
        items = [inputs] if is_one or not isinstance(inputs, Iterable) else inputs
        return self._read(page for item in items for page in self._sources(item))

    def _open(self, file: str | bytes) -> _vision.Document | Error:
        try:
            with reading_files():
                if isinstance(file, bytes):
                    return _vision.parse_document(file, self._max_pixels, self._dpi)
                return _vision.open_document(file, self._max_pixels, self._dpi)
        except Error as error:
            return error

    def _sources(self, item: object) -> Iterator[PageSource]:
        if isinstance(item, np.ndarray):
            yield PageSource(None, self._pixels(item))
            return
        if isinstance(item, io.TextIOBase):
            raise ArgumentTypeError("a picture's file must be opened in binary mode")
        if isinstance(item, io.IOBase):
            item = item.read()
        if isinstance(item, bytearray | memoryview):
            item = bytes(item)
        files: list[tuple[Any, str]] = [(item, "")]
        if not isinstance(item, bytes) and os.path.isdir(_arguments.path("an input", item)):
            files = _vision.list_folder(os.fspath(files[0][0]))
        for file, trouble in files:
            name = None if isinstance(file, bytes) else os.fspath(file)
            first = PageSource(
                name, UnavailableError(trouble) if trouble else self._open(name or file)
            )
            for index in range(first.pages):
                yield PageSource(name, first.content, index)

    def _pixels(self, array: NDArray[Any]) -> NDArray[np.uint8] | Error:
        if array.dtype != np.uint8 or array.ndim < 2 or array.shape[2:] not in ((), (3,)):
            raise ArgumentTypeError(
                f"a picture is uint8 [H, W] or [H, W, 3], not {array.dtype} {list(array.shape)}"
            )
        height, width = array.shape[:2]
        if height * width > self._max_pixels:
            return ResourceExhaustedError(
                f"its {width}x{height} pixels are past the limit of {self._max_pixels}"
            )
        return np.broadcast_to(np.atleast_3d(array), (height, width, 3))

    def _read(self, sources: Iterable[PageSource]) -> Iterator[A]:
        queue = _vision.Queue(self._engine)
        waiting: deque[PageSource] = deque()
        try:
            for source in sources:
                while queue.full():
                    yield self._finish(waiting.popleft(), queue)
                content = source.content
                if isinstance(content, _vision.Document):
                    queue.push_page(content, source.index)
                elif isinstance(content, np.ndarray):
                    queue.push_pixels(content.tobytes(), content.shape[1], content.shape[0])
                waiting.append(source)
            while waiting:
                yield self._finish(waiting.popleft(), queue)
        finally:
            queue.close()

    def _finish(self, source: PageSource, queue: _vision.Queue) -> A:
        number = source.index + 1
        record: dict[str, Any] = {"file": source.file, "page": number, "pages": source.pages}
        try:
            if isinstance(source.content, Error):
                raise source.content
            return self._answer_type(source.file, number, None, record | json.loads(queue.pop()))
        except Error as error:
            place = "the picture" if source.file is None else f"'{source.file}'"
            if source.pages > 1:
                place += f", page {number}"
            else:
                record = {"file": source.file}
            named = type(error)(f"no answer for {place}: {error}")
            return self._answer_type(source.file, number, named, record | {"error": str(error)})
