"""From pictures and PDFs to text, labels, boxes and masks.

ocr = paddle_ops.vision.Ocr(det="det", rec="rec")
for page in ocr(["scan.pdf", "photo.jpg"]):
    print(page.text)
"""

from paddle_ops import _pdfium
from paddle_ops._errors import UnavailableError

try:
    from paddle_ops import _vision
except ImportError as error:
    raise UnavailableError(
        "this paddle_ops lacks its vision library; "
        f"run `tools/setup.sh vision`, and install it again: {error}"
    ) from error

from paddle_ops.vision._answers import Box, Label, Line, Page, Prediction
from paddle_ops.vision._models import Ocr, PictureModel

__all__ = ["Box", "Label", "Line", "Ocr", "Page", "PictureModel", "Prediction"]

if (_library := _pdfium.locate()) is not None:
    _vision.use_pdfium(_library)
