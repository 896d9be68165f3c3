"""Gives each benchmark model a folder with its program, weights and inputs. Needs Paddle 2.6."""

import json
import shutil
import sys
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from case import Data, f, of
from detection_transformer import DetectionTransformer
from exports import Encoder, Export, VisionTransformer, tokens
from programs import read_proto, results, slots
from runtimes import ROOT, SHARED, Inputs, Model, runner
from text_pages import calibration_samples
from weights import map_floats, seeded

PAGES, LINES = calibration_samples()
ROWS: dict[str, Inputs] = {
    "ppocr_v3_det": {"x": f(1, 3, 640, 640)},
    "ppocr_v2.0_cls": {"x": f(6, 3, 48, 192)},
    "ppocr_v2.0_rec_en": {"x": f(1, 3, 32, 320)},
    "humanseg_v2_lite": {"x": f(1, 3, 192, 192)},
    "ppocr_v5_mobile_det": {"x": f(1, 3, 640, 640)},
    "ppocr_v4_rec": {"x": f(1, 3, 48, 320)},
    "ppocr_v5_mobile_rec": {"x": f(1, 3, 48, 320)},
    "ppocr_v6_small_det": {"x": f(1, 3, 640, 640)},
    "ppocr_v6_small_rec": {"x": f(1, 3, 48, 320)},
    "resnet50": {"inputs": f(1, 3, 224, 224)},
    "picodet_s": {"image": f(1, 3, 320, 320), "scale_factor": of([[1, 1]])},
    "slanet": {"x": f(1, 3, 488, 488)},
    "bert_base": {"x": tokens(1, 128)},
    "bert_base_512": {"x": tokens(1, 512)},
    "vit_base": {"x": f(1, 3, 224, 224)},
    "rt_detr_r18_architecture": {"x": f(1, 3, 640, 640)},
    "ppocr_v2.0_cls_quant": {"x": f(6, 3, 32, 100)},
    "resnet50_int8": {"image": f(1, 3, 224, 224)},
    "resnet50_quantized": {"inputs": f(1, 3, 224, 224)},
    "bert_base_quantized": {"x": tokens(1, 128)},
    "ppocr_v3_det_quantized": {"x": Data(PAGES[:1])},
    "ppocr_v2.0_rec_en_quantized": {"x": Data(LINES[:1])},
}
TRANSFORMERS = {"bert_base": Encoder, "bert_base_512": Encoder, "vit_base": VisionTransformer}
# The float model of each quantised one. `paddle-ops quantize` writes those of the second kind.
ORIGINALS = {"ppocr_v2.0_cls_quant": "ppocr_v2.0_cls", "resnet50_int8": "resnet50"}
ORIGINALS |= {name: name.removesuffix("_quantized") for name in ROWS if name.endswith("_quantized")}


def read_row(folder: Path) -> Any:
    return json.loads((folder / "row.json").read_bytes())


def quantize(name: str, inputs: Inputs, folder: Path) -> Model:
    """Seeded weights say nothing of accuracy, so there every layer is quantised."""
    source = read_row(folder.with_name(ORIGINALS[name]))
    [(key, data)] = inputs.items()
    trained = {"ppocr_v3_det": PAGES, "ppocr_v2.0_rec_en": LINES}.get(ORIGINALS[name])
    np.save(folder / "samples.npy", data.array if trained is None else trained)
    flags = [f"--params={source['parameters']}", f"{key}={folder / 'samples.npy'}", "--force"]
    flags += ["--max_error=1"] if trained is None else []
    runner("quantize", source["program"], folder / "model", *flags)
    return Model(folder / "model.pdmodel", folder / "model.pdiparams")


def freeze_levels(model: Model) -> None:
    """Rounds seeded weights to levels, as a frozen model has, and scales each layer back."""
    program = read_proto(model.program)
    tensors, ops = map_floats(model, program), program.blocks[0].ops
    writers = {results(op)[0]: slots(op.inputs) for op in ops if op.type in ("conv2d", "mul")}
    for op in (op for op in ops if op.type == "fake_dequantize_max_abs"):
        product = writers[slots(op.inputs)["X"][0]]
        weight = tensors[product.get("Filter", product.get("Y", []))[0]]
        factor = 127 / np.abs(weight).max()
        weight[:] = np.round(weight * factor)
        next(attr for attr in op.attrs if attr.name == "max_range").f *= factor
    model.program.write_bytes(program.SerializeToString())


def make(name: str, inputs: Inputs, folder: Path) -> Model:
    if name in TRANSFORMERS:
        network = partial(TRANSFORMERS[name], width=768, heads=12, layers=12)
        dims = [None, 3, 224, 224] if name == "vit_base" else [None, None]
        return Export(network, [*dims], [inputs["x"]]).save(folder / "model")
    if name == "rt_detr_r18_architecture":
        return Export(DetectionTransformer, [1, 3, 640, 640], [inputs["x"]]).save(folder / "model")
    if name.startswith("ppocr_v6"):
        exported = ROOT / "build" / "zoo" / name.replace("ppocr_", "PP-OCR")
        files = (shutil.copy(exported / f"model.{end}", folder) for end in ("json", "pdiparams"))
        return Model(*map(Path, files))
    if name.endswith("_quantized"):
        return quantize(name, inputs, folder)
    if (trained := SHARED / "models" / name).exists():
        return Model(next(trained.glob("*.pdmodel")), next(trained.glob("*.pdiparams")))
    program = next((SHARED / "programs").glob(f"{name}.*"))
    small: Inputs = {k: Data(v.array[..., :160, :160]) for k, v in inputs.items() if k == "x"}
    model = seeded(program, inputs | small, folder)
    # OpenVINO finds the parameters by the program's name.
    model.program = Path(shutil.copyfile(program, folder / f"seeded{program.suffix}"))
    if name in ORIGINALS:
        freeze_levels(model)
    return model


def main() -> None:
    for name, inputs in ROWS.items():
        folder = Path(sys.argv[1], name)
        if (folder / "row.json").exists() and "kind" in read_row(folder):
            continue
        folder.mkdir(parents=True, exist_ok=True)
        model = make(name, inputs, folder)
        for key, data in inputs.items():
            np.save(folder / f"{key}.npy", data.array)
        row: dict[str, Any] = {
            "program": str(model.program),
            "parameters": str(model.parameters),
            "inputs": {key: str(folder / f"{key}.npy") for key in inputs},
        }
        row["kind"] = "float32" if name not in TRANSFORMERS else "transformer"
        if name in ORIGINALS:
            original = read_row(folder.with_name(ORIGINALS[name]))
            original["inputs"] = dict(zip(original["inputs"], row["inputs"].values(), strict=True))
            row |= {"kind": "quantised", "original": original}
        (folder / "row.json").write_text(json.dumps(row))
    Path(sys.argv[1], "rows.json").write_text(json.dumps(list(ROWS)))


if __name__ == "__main__":
    main()
