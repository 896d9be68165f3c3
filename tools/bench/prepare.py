"""Gives each benchmark model a folder with its program, weights and inputs. Needs Paddle 2.6."""

import json
import shutil
import sys
from functools import partial
from pathlib import Path

import numpy as np
from case import Data, f, of
from exports import Encoder, Export, tokens
from runtimes import SHARED, Inputs, Model
from weights import seeded

ROWS: dict[str, Inputs] = {
    "ppocr_v3_det": {"x": f(1, 3, 640, 640)},
    "ppocr_v2.0_cls": {"x": f(6, 3, 48, 192)},
    "ppocr_v2.0_rec_en": {"x": f(1, 3, 32, 320)},
    "humanseg_v2_lite": {"x": f(1, 3, 192, 192)},
    "ppocr_v5_mobile_det": {"x": f(1, 3, 640, 640)},
    "ppocr_v4_rec": {"x": f(1, 3, 48, 320)},
    "ppocr_v5_mobile_rec": {"x": f(1, 3, 48, 320)},
    "resnet50": {"inputs": f(1, 3, 224, 224)},
    "picodet_s": {"image": f(1, 3, 320, 320), "scale_factor": of([[1, 1]])},
    "slanet": {"x": f(1, 3, 488, 488)},
    "bert_base": {"x": tokens(1, 128)},
}


def make(name: str, inputs: Inputs, folder: Path) -> Model:
    if name == "bert_base":
        encoder = partial(Encoder, width=768, heads=12, layers=12)
        return Export(encoder, [None, None], [inputs["x"]]).save(folder / "model")
    if (trained := SHARED / "models" / name).exists():
        return Model(next(trained.glob("*.pdmodel")), next(trained.glob("*.pdiparams")))
    program = next((SHARED / "programs").glob(f"{name}.*"))
    small: Inputs = {k: Data(v.array[..., :160, :160]) for k, v in inputs.items() if k == "x"}
    model = seeded(program, inputs | small, folder)
    # OpenVINO finds the parameters by the program's name.
    return Model(
        Path(shutil.copyfile(program, folder / f"seeded{program.suffix}")), model.parameters
    )


def main() -> None:
    for name, inputs in ROWS.items():
        folder = Path(sys.argv[1], name)
        if (folder / "row.json").exists():
            continue
        folder.mkdir(parents=True, exist_ok=True)
        model = make(name, inputs, folder)
        for key, data in inputs.items():
            np.save(folder / f"{key}.npy", data.array)
        row = {
            "program": str(model.program),
            "parameters": str(model.parameters),
            "inputs": {key: str(folder / f"{key}.npy") for key in inputs},
        }
        (folder / "row.json").write_text(json.dumps(row))
    Path(sys.argv[1], "rows.json").write_text(json.dumps(list(ROWS)))


if __name__ == "__main__":
    main()
