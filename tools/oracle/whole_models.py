"""Compares every shared model and every export with the installed Paddle, as a Markdown table."""

import argparse
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from pathlib import Path

import numpy as np
import paddle
from case import RANDOM, Data, f, i64, of
from compare import Mismatch, compare, compare_by_operator, run_every_way
from exports import OTHERS, VISION, Export
from runtimes import SHARED, Inputs, Model, run_paddle
from weights import seeded

Trial = tuple[Model, list[Inputs]]


def images(name: str, *sizes: tuple[int, int, int], **for_each: Data) -> list[Inputs]:
    """Each size is (batch, height, width). Other inputs are repeated for each image."""
    return [
        {name: f(batch, 3, height, width)}
        | {key: Data(np.stack([data.array] * batch)) for key, data in for_each.items()}
        for batch, height, width in sizes
    ]


def words(*offsets: int) -> Inputs:
    return {"words": of(RANDOM.integers(0, 4000, (offsets[-1], 1)), "int64", [list(offsets)])}


def tokens(*lengths: int) -> Inputs:
    ids = RANDOM.integers(0, 4000, (len(lengths), max(lengths)))
    return {"token_ids": of(ids, "int64"), "length": i64(*lengths)}


def picture(case: str, name: str = "x") -> list[Inputs]:
    return [{name: Data(np.load(SHARED / "cases" / case / "x.npy"))}]


def shared_inputs() -> dict[str, list[Inputs]]:
    detector = images("x", (1, 160, 224), (2, 96, 64))
    recogniser = images("x", (1, 48, 320), (2, 48, 104))
    table = images("x", (1, 128, 128), (2, 96, 160))
    imagenet = ((1, 224, 224), (2, 224, 224))
    scene = picture("humanseg_v2_lite/scene", "image")
    return {
        "blazeface_fluid": scene + images("image", (2, 128, 160)),
        "efficientgcn_while": [{"x": f(16, 3, 6, 288, 25, 2)}],
        "fit_a_line": [{"x": f(1, 13)}, {"x": f(5, 13)}],
        "gesture_mobilenetv2": images("img", *imagenet),
        "humanseg_v2_lite": picture("humanseg_v2_lite/scene") + images("x", (2, 144, 256)),
        "lac_seg": [words(0, 9), words(0, 3, 20, 21)],
        "mtcnn_pnet": images("x", (1, 12, 12), (2, 41, 66)),
        "pir_cat_dog": images("x", *imagenet),
        "ppocr_v2.0_cls": images("x", (1, 48, 192), (3, 48, 100)),
        "ppocr_v2.0_cls_quant": images("x", (1, 32, 100), (3, 32, 100)),
        "ppocr_v2.0_rec_en": picture("ppocr_v2.0_rec_en/joint") + images("x", (2, 32, 100)),
        "ppocr_v3_det": picture("ppocr_v3_det/page") + detector[1:],
        "resnet_cifar_2018": images("pixel", (1, 32, 32), (4, 32, 32)),
        "rumor_lstm": [words(0, 9), words(0, 3, 20, 21)],
        "attention_ocr.pdmodel": images("image", (1, 32, 320), (2, 32, 320)),
        "faster_rcnn_fpn.pdmodel": images(
            "image", (1, 128, 160), im_info=of([128, 160, 1]), im_shape=of([128, 160, 1])
        ),
        "if_else.json": [{"0": of(a, "int64"), "1": of(b, "int64")} for a, b in ((1, 2), (2, 1))],
        "lac_viterbi.pdmodel": [tokens(9), tokens(4, 12, 7)],
        "picodet_s.pdmodel": images("image", (1, 320, 320), scale_factor=of([0.5, 2])),
        "ppocr_v4_rec.pdmodel": recogniser,
        "ppocr_v5_mobile_det.json": detector,
        "ppocr_v5_mobile_rec.json": recogniser,
        "ppocr_v5_server_det.json": detector,
        "ppyoloe_l.pdmodel": images("image", (1, 640, 640), scale_factor=of([0.5, 2])),
        "resnet50.pdmodel": images("inputs", *imagenet),
        "resnet50_int8.pdmodel": images("image", imagenet[0]),
        "slanet.pdmodel": table,
        "slanet_pir.json": table,
        "uvdoc.json": images("image", (1, 96, 128)),
        "yolov3.pdmodel": images("image", (1, 608, 608), im_size=of([480, 640], "int32")),
    }


def in_folder(folder: Path) -> Model:
    files = sorted(folder.iterdir())
    programs = (p for suffix in (".json", ".pdmodel") for p in files if p.suffix == suffix)
    program = next((p for p in programs if p.with_suffix(".pdiparams").exists()), None)
    parameters = (p for p in files if p.suffix == ".pdiparams" or p.name == "params")
    return Model(program or folder / "__model__", next(parameters, folder))


def shared_trial(name: str, samples: list[Inputs], work: Path) -> Trial:
    if (SHARED / "models" / name).exists():
        return in_folder(SHARED / "models" / name), samples
    return seeded(SHARED / "programs" / name, samples[0], work), samples


def export_trial(name: str, export: Export, work: Path) -> Trial:
    model = export.save(work / name)
    samples = [{"x": data} for data in export.samples]
    # Paddle's own initial weights make a deep network's activations vanish.
    return seeded(model.program, samples[0], work) if name in VISION else model, samples


def downloaded_trial(folder: Path, _work: Path) -> Trial:
    if "det" in folder.name:
        return in_folder(folder), picture("ppocr_v3_det/page") + images("x", (2, 96, 64))
    return in_folder(folder), images("x", (1, 48, 320), (2, 48, 104))


def outcome(name: str, model: Model, samples: list[Inputs]) -> str:
    try:
        run_paddle(model, samples[0])
    except (RuntimeError, ValueError, OSError, BrokenProcessPool) as error:
        print(f"Paddle cannot run {name}: {str(error).strip()[-400:]}", file=sys.stderr)
        for inputs in samples:
            run_every_way(model, inputs)
        return "runs; this Paddle cannot"
    if name.endswith(("_quant", "_int8.pdmodel")):
        return f"{max(compare_by_operator(model, inputs) for inputs in samples):.0e} by operator"
    return f"{max(compare(model, inputs) for inputs in samples):.0e}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only these models")
    parser.add_argument("--ocr", type=Path, nargs="*", default=[], help="PP-OCR model folders")
    options = parser.parse_args()
    trials: dict[str, Callable[[Path], Trial]] = {
        name: partial(shared_trial, name, samples)
        for name, samples in shared_inputs().items()
        # Each format is checked by the generation that writes it.
        if ("pir" in name or name.endswith(".json")) == paddle.__version__.startswith("3")
    }
    trials |= {name: partial(export_trial, name, e) for name, e in (OTHERS | VISION).items()}
    trials |= {folder.name: partial(downloaded_trial, folder) for folder in options.ocr}
    failed = False
    for name in options.names or trials:
        with tempfile.TemporaryDirectory() as work:
            try:
                result = outcome(name, *trials[name](Path(work)))
            except (Mismatch, RuntimeError) as error:
                result, failed = f"FAILED: {error}", True
        print(f"| `{name}` | {paddle.__version__} | {result} |", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
