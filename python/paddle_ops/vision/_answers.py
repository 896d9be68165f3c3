"""What the models say of a page."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from paddle_ops._errors import Error, NotFoundError

Corners = list[list[float]]


@dataclass(frozen=True)
class Line:
    """A line of text. Its corners are [x, y], clockwise from its top left as it is read."""

    text: str
    score: float
    box: Corners


@dataclass(frozen=True)
class Label:
    id: int
    label: str
    score: float


@dataclass(frozen=True)
class Box(Label):
    """An object. Its corners are [x, y], clockwise from the top left."""

    box: Corners
    rotated: bool = False


@dataclass(frozen=True)
class Answer:
    """The answer for one page. If that could not be read, asking for its contents raises `error`.

    Attributes:
        file: The path, or None for bytes and arrays.
        page: It counts from 1.
        error: Why the page could not be read, or None.
        record: What `--json` prints for the page.
    """

    file: str | None
    page: int
    error: Error | None
    record: dict[str, Any] = field(repr=False)

    def _part(self, key: str) -> Any:
        if self.error is not None:
            raise self.error
        if key not in self.record:
            raise NotFoundError(f"this model gives no {key}")
        return self.record[key]


class Page(Answer):
    """The text of one page."""

    @property
    def lines(self) -> list[Line]:
        """They are in reading order."""
        return [Line(each["text"], each["score"], each["box"]) for each in self._part("lines")]

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)


class Prediction(Answer):
    """It has `labels` from a classifier, `boxes` from a detector, or `mask` from a segmenter."""

    @property
    def labels(self) -> list[Label]:
        return [Label(**each) for each in self._part("labels")]

    @property
    def boxes(self) -> list[Box]:
        return [Box(**each) for each in self._part("boxes")]

    @property
    def mask(self) -> NDArray[np.uint16]:
        """The class of each pixel."""
        runs = self._part("mask")["runs"]
        ids = np.repeat(np.array(runs[::2], np.uint16), runs[1::2])
        return ids.reshape(self.record["height"], self.record["width"])
