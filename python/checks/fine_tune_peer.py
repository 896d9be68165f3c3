"""Usage: fine_tune_peer.py HOST SITE MODEL PICTURES RESULT

Reads each picture of a folder as one line, with an unedited PaddleOCR on real Paddle, and writes
the texts as JSON. SITE is the folder that has the package `paddle`. fine_tune_ocr.py starts this.
"""

import json
import site
import sys
from pathlib import Path


def paddleocr_2(model: Path, pictures: list[str]) -> list[str]:
    import cv2
    from paddleocr import PaddleOCR

    description = (model / "inference.yml").read_text(encoding="utf-8")
    # It reads no description, and takes the height of the lines from the model's generation.
    version = "PP-OCRv2" if "[3, 32, 320]" in description else "PP-OCRv4"
    ocr = PaddleOCR(
        ocr_version=version,
        rec_model_dir=str(model),
        rec_char_dict_path=str(model / "dict.txt"),
        # It would download these two, which stay unused.
        det_model_dir=str(model.parent / "det"),
        cls_model_dir=str(model.parent / "cls"),
        show_log=False,
    )
    return [text for text, _ in ocr.text_recognizer([cv2.imread(each) for each in pictures])[0]]


def paddleocr_3(model: Path, pictures: list[str]) -> list[str]:
    from paddleocr import TextRecognition

    # Paddle 3.3.1 fails on the downloaded model with oneDNN, which is the host's default.
    reader = TextRecognition(
        model_name="PP-OCRv4_mobile_rec", model_dir=str(model), enable_mkldnn=False, cpu_threads=1
    )
    return [each["rec_text"] for each in reader.predict(pictures)]


def main() -> None:
    host, packages, model, folder, result = sys.argv[1:]
    site.addsitedir(packages)
    pictures = [str(each) for each in Path(folder).iterdir()]
    texts = globals()[host](Path(model), pictures)
    Path(result).write_text(json.dumps(dict(zip(pictures, texts, strict=True))))


if __name__ == "__main__":
    main()
