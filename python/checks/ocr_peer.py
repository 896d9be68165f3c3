"""Usage: ocr_peer.py PEER SITE MODELS THREADS PICTURE...

Reads the pictures with another OCR program at its default settings, and prints as JSON the lines of
each and the seconds that all took once the models were loaded. SITE is the folder that has its
engine. ocr_race.py starts this.
"""

import importlib
import json
import site
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from ocr_host import load_paddleocr_3

Reader = Callable[[str], Iterable[tuple[str, Any]]]


def paddleocr_3(models: Path, threads: int, engine: str) -> Reader:
    ocr = load_paddleocr_3(models, cpu_threads=threads, enable_mkldnn=engine == "onednn")

    def read(picture: str) -> Iterable[tuple[str, Any]]:
        (result,) = ocr.predict(picture)
        return zip(result["rec_texts"], result["rec_polys"], strict=True)

    return read


def paddleocr_2(models: Path, threads: int, engine: str) -> Reader:
    from paddleocr import PaddleOCR

    inference = importlib.import_module("paddle").inference
    create = inference.create_predictor

    # This pass of oneDNN's crashes on a CPU without AVX-512.
    def create_safely(config: Any) -> Any:
        config.delete_pass("self_attention_fuse_pass")
        return create(config)

    inference.create_predictor = create_safely
    folders = {f"{part}_model_dir": str(models / part) for part in ("det", "cls", "rec")}
    ocr = PaddleOCR(
        use_angle_cls=True,
        show_log=False,
        cpu_threads=threads,
        enable_mkldnn=engine == "onednn",
        **folders,
    )
    return lambda picture: [(text, box) for box, (text, _) in ocr.ocr(picture)[0] or []]


def rapidocr(models: Path, threads: int, engine: str) -> Reader:
    from rapidocr import EngineType, ModelType, OCRVersion, RapidOCR

    settings: dict[str, Any] = {
        "Global.log_level": "error",
        "EngineConfig.onnxruntime.intra_op_num_threads": threads,
        "EngineConfig.openvino.inference_num_threads": threads,
        "Rec.rec_keys_path": str(models / "dictionary.txt"),
    }
    for part in ("Det", "Cls", "Rec"):
        settings[f"{part}.engine_type"] = EngineType(engine)
        settings[f"{part}.ocr_version"] = OCRVersion.PPOCRV4
        settings[f"{part}.model_type"] = ModelType.MOBILE
        settings[f"{part}.model_path"] = str(models / part.lower() / "inference.onnx")
    ocr = RapidOCR(params=settings)

    def read(picture: str) -> Iterable[tuple[str, Any]]:
        result = ocr(picture)
        return zip(result.txts, result.boxes, strict=True) if result.txts else []

    return read


def main() -> None:
    peer, packages, models, threads, *pictures = sys.argv[1:]
    site.addsitedir(packages)
    # OpenVINO reports its use to its makers, unless this import fails.
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    import cv2

    cv2.setNumThreads(int(threads))
    host, engine = peer.split("/")
    read = globals()[host](Path(models), int(threads), engine)
    start = time.perf_counter()
    pages = [
        [{"text": text, "box": [[float(x), float(y)] for x, y in box]} for text, box in read(each)]
        for each in pictures
    ]
    print(json.dumps({"pages": pages, "seconds": time.perf_counter() - start}))


if __name__ == "__main__":
    main()
