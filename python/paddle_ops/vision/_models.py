"""The models that read pictures."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Literal, TypeVar

from paddle_ops import _arguments, _hub, _options, _vision
from paddle_ops._arguments import PathLike
from paddle_ops._errors import InvalidArgumentError, reading_files
from paddle_ops._options import Options
from paddle_ops.vision._answers import Page, Prediction
from paddle_ops.vision._pages import PageReader

if TYPE_CHECKING:
    from typing_extensions import Unpack

T = TypeVar("T")
MAX_PIXELS = 200_000_000


def _locate(name: str, path: object) -> str:
    return "" if path is None or path is False else _hub.locate(name, path)


def _several(
    name: str, value: object, count: int, check: Callable[[str, object], T]
) -> list[T] | None:
    """One number stands for all."""
    if value is None:
        return None
    items = list(value) if isinstance(value, Iterable) else [value] * count
    if len(items) != count:
        raise InvalidArgumentError(f"{name} has {count} numbers, not {len(items)}")
    return [check(name, item) for item in items]


def _count(name: str, value: object) -> int:
    return _arguments.integer(name, value, least=1, most=2**31 - 1)


class Ocr(PageReader[Page]):
    """Finds and reads text with PP-OCR models. Any number of threads may call one.

    Args:
        det: The detector, as a folder or `hf://OWNER/NAME`, or False if each picture is one line.
        rec: The recogniser.
        cls: The classifier of upside-down lines. Without it, doubtful lines are read both ways.
        dictionary: The recogniser's symbols, if its folder lacks them.
        min_score: Lines that score less are left out.
        max_pixels: A page with more is refused before it is decoded.
        dpi: For PDF pages. With 0, a scan keeps its resolution, and any other page gets 200.
        **options: See `paddle_ops.Options`.
    """

    _answer_type = Page

    def __init__(
        self,
        det: PathLike | Literal[False] | None = None,
        rec: PathLike | None = None,
        cls: PathLike | None = None,
        dictionary: PathLike | None = None,
        *,
        min_score: float = 0.5,
        max_pixels: int = MAX_PIXELS,
        dpi: float = 0,
        **options: Unpack[Options],
    ) -> None:
        super().__init__(max_pixels, dpi)
        if det is None or rec is None:
            raise InvalidArgumentError(
                "Ocr needs a detector and a recogniser. After `pip install huggingface_hub`, this "
                'fetches some: Ocr(det="hf://PaddlePaddle/PP-OCRv5_mobile_det", '
                'rec="hf://PaddlePaddle/PP-OCRv5_mobile_rec")'
            )
        with reading_files():
            self._engine = _vision.load_ocr(
                _locate("det", det),
                _locate("rec", rec),
                _locate("cls", cls),
                _locate("dictionary", dictionary),
                _arguments.real("min_score", min_score),
                _options.to_core(_options.check(options)),
            )


class PictureModel(PageReader[Prediction]):
    """A classifier, an object detector or a segmenter. Any number of threads may call one.

    Each argument that is given takes the place of what the model's description says.

    Args:
        model: A folder, a prefix, a program file or `hf://OWNER/NAME`.
        description: The YAML file, if it is not beside the model. With none, give `mean` and `std`.
        labels: A file with the name of a class on each line, alone or after its id.
        size: The width and the height to which pictures are stretched.
        mean: It is subtracted from channels that run from 0 to 1.
        std: The channels are then divided by it.
        bgr: Whether the model takes blue first.
        top: The most labels that a classifier gives.
        min_score: The least score of a box or of a label.
        max_pixels: As for `Ocr`.
        dpi: As for `Ocr`.
        **options: See `paddle_ops.Options`.
    """

    _answer_type = Prediction

    def __init__(
        self,
        model: PathLike,
        *,
        description: PathLike | None = None,
        labels: PathLike | None = None,
        size: int | Sequence[int] | None = None,
        mean: float | Sequence[float] | None = None,
        std: float | Sequence[float] | None = None,
        bgr: bool | None = None,
        top: int | None = None,
        min_score: float | None = None,
        max_pixels: int = MAX_PIXELS,
        dpi: float = 0,
        **options: Unpack[Options],
    ) -> None:
        super().__init__(max_pixels, dpi)
        with reading_files():
            self._engine = _vision.load_picture_model(
                _hub.locate("model", model),
                _locate("description", description),
                _locate("labels", labels),
                _several("size", size, 2, _count),
                _several("mean", mean, 3, _arguments.real),
                _several("std", std, 3, _arguments.real),
                None if bgr is None else _arguments.flag("bgr", bgr),
                None if top is None else _count("top", top),
                None if min_score is None else _arguments.real("min_score", min_score),
                _options.to_core(_options.check(options)),
            )
