"""Usage: ocr_host.py HOST ENGINE SITE MODELS RESULT ROUNDS PICTURE...

Reads the pictures with one unedited host on one thread, and writes the text and the CPU time as
JSON. SITE is the folder that has the package `paddle`. ocr_hosts.py starts this.
"""

import json
import site
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

Reader = Callable[[str], list[str]]


def load_paddleocr_3(models: Path, **settings: Any) -> Any:
    from paddleocr import PaddleOCR

    return PaddleOCR(
        text_detection_model_name="PP-OCRv4_mobile_det",
        text_detection_model_dir=str(models / "det"),
        text_recognition_model_name="PP-OCRv4_mobile_rec",
        text_recognition_model_dir=str(models / "rec"),
        use_doc_orientation_classify=False,
        use_doc_unwarping=False,
        # It stretches lines for a classifier of its own, and with ours turns many wrongly.
        use_textline_orientation=False,
        **settings,
    )


def paddleocr_3(models: Path, engine: str) -> Reader:
    settings: dict[str, Any] = {"cpu_threads": 1}
    if engine == "onnxruntime":
        settings = {"engine": engine, "engine_config": {"intra_op_num_threads": 1}}
    elif engine == "paddle":
        # Paddle 3.3.1 fails on these models with oneDNN, which is the host's default.
        settings["enable_mkldnn"] = False
    ocr = load_paddleocr_3(models, **settings)
    return lambda picture: list(ocr.predict(picture)[0]["rec_texts"])


def paddleocr_2(models: Path, engine: str) -> Reader:
    from paddleocr import PaddleOCR

    settings: dict[str, Any] = {}
    suffix = ""
    if engine == "onnxruntime":
        import onnxruntime

        session = onnxruntime.SessionOptions()
        session.intra_op_num_threads = 1
        settings = {"use_onnx": True, "use_gpu": False, "onnx_sess_options": session}
        suffix = "/inference.onnx"
    for part in ("det", "cls", "rec"):
        settings[f"{part}_model_dir"] = f"{models / part}{suffix}"
    ocr = PaddleOCR(use_angle_cls=True, show_log=False, **settings)
    return lambda picture: [text for _, (text, _) in ocr.ocr(picture)[0] or []]


def rapidocr(models: Path, engine: str) -> Reader:
    from rapidocr import EngineType, ModelType, OCRVersion, RapidOCR

    settings: dict[str, Any] = {
        "EngineConfig.onnxruntime.intra_op_num_threads": 1,
        "Rec.rec_keys_path": str(models / "dictionary.txt"),
    }
    for part in ("Det", "Cls", "Rec"):
        folder = models / part.lower()
        settings[f"{part}.ocr_version"] = OCRVersion.PPOCRV4
        settings[f"{part}.model_type"] = ModelType.MOBILE
        if engine == "onnxruntime":
            settings[f"{part}.model_path"] = str(folder / "inference.onnx")
        else:
            settings[f"{part}.engine_type"] = EngineType.PADDLE
            settings[f"{part}.model_dir"] = str(folder)
    ocr = RapidOCR(params=settings)
    return lambda picture: list(ocr(picture).txts or [])


def rapidocr_paddle(models: Path, engine: str) -> Reader:
    # Each of these two packages carries its models.
    if engine == "onnxruntime":
        import rapidocr_onnxruntime

        ocr = rapidocr_onnxruntime.RapidOCR(intra_op_num_threads=1, inter_op_num_threads=1)
    else:
        import rapidocr_paddle

        ocr = rapidocr_paddle.RapidOCR()
    return lambda picture: [text for _, text, _ in ocr(picture)[0] or []]


def main() -> None:
    host, engine, packages, models, result, rounds, *pictures = sys.argv[1:]
    site.addsitedir(packages)
    import cv2

    cv2.setNumThreads(1)
    read = globals()[host](Path(models), engine)
    seconds = []
    for _ in range(int(rounds)):
        start = time.process_time()
        lines = [read(picture) for picture in pictures]
        seconds.append(time.process_time() - start)
    if ("paddle_ops" in sys.modules) != (engine == "dropin"):
        sys.exit(f"{host} did not run on {engine}")
    Path(result).write_text(json.dumps({"lines": lines, "seconds": statistics.median(seconds)}))


if __name__ == "__main__":
    main()
