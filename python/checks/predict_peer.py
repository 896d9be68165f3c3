"""Usage: predict_peer.py PEER SITE MODEL PICTURE...

Runs a model as one of Paddle's toolkits does, and prints as JSON its answer for each picture: rows
of a class, a score and any edges, or rows of a mask. SITE is a folder of packages to add.
predict_toolkits.py starts this.
"""

import importlib
import json
import site
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

Model = Callable[[str], Any]


def load(module: str) -> Any:
    """The older toolkits import only with the stand-ins that the zoo has for what they lack."""
    sys.path.append(str(Path(__file__).resolve().parents[2] / "tools" / "zoo"))
    return importlib.import_module("toolkits").load(module)


def description_of(folder: Path) -> Any:
    return importlib.import_module("yaml").safe_load(next(folder.glob("*.y*ml")).read_text())


def network(folder: Path) -> Callable[[dict[str, Any]], Any]:
    """Gives the first output of Paddle Inference."""
    inference = importlib.import_module("paddle.inference")
    program = next(folder.glob("*.pdmodel"))
    config = inference.Config(str(program), str(program.with_suffix(".pdiparams")))
    config.switch_ir_optim(False)
    predictor = inference.create_predictor(config)

    def run(inputs: dict[str, Any]) -> Any:
        for name in predictor.get_input_names():
            predictor.get_input_handle(name).copy_from_cpu(inputs[name][None].astype("float32"))
        predictor.run()
        return predictor.get_output_handle(predictor.get_output_names()[0]).copy_to_cpu()

    return run


def paddlex(folder: Path) -> Model:
    from paddlex import create_model

    name = description_of(folder)["Global"]["model_name"]
    # oneDNN fails in Paddle 3.3.1, which turns it on as it translates some older programs.
    is_new = (folder / "inference.json").exists()
    engine = {"run_mode": "paddle", "cpu_threads": 1, "enable_new_ir": is_new}
    model = create_model(
        name, model_dir=str(folder), device="cpu", engine="paddle_static", engine_config=engine
    )

    def answer(picture: str) -> Any:
        (result,) = model.predict(picture)
        if "pred" in result:
            return result["pred"][0]
        if "boxes" in result:
            return [[box["cls_id"], box["score"], *box["coordinate"]] for box in result["boxes"]]
        return list(zip(result["class_ids"].ravel(), result["scores"], strict=True))

    return answer


def paddledetection(folder: Path) -> Model:
    """Its wheel lacks the deployment script, so this takes the steps of its test reader."""
    operators = load("ppdet.data.transform")
    description, run = description_of(folder), network(folder)

    def answer(picture: str) -> Any:
        sample = operators.Decode()({"im_file": picture})
        height, width = sample["im_shape"]
        for step in description["Preprocess"]:
            settings = {key: value for key, value in step.items() if key != "type"}
            if step["type"] == "PadStride":
                (sample,) = operators.PadBatch(step["stride"])([sample])
            else:
                sample = getattr(operators, step["type"])(**settings)(sample)
        rows = run(sample)
        rows[:, 2:] = rows[:, 2:].clip(0, [width, height] * 2)
        has_area = (rows[:, 4:] > rows[:, 2:4]).all(1)
        return rows[(rows[:, 0] >= 0) & (rows[:, 1] > description["draw_threshold"]) & has_area]

    return answer


def paddleseg(folder: Path) -> Model:
    paddle = importlib.import_module("paddle")
    load("paddleseg.transforms")
    config = load("paddleseg.deploy.infer").DeployConfig(str(folder / "deploy.yaml"))
    restore, run = load("paddleseg.core.infer").reverse_transform, network(folder)

    def answer(picture: str) -> Any:
        data = config.transforms({"img": picture})
        scores = paddle.to_tensor(run({"x": data["img"]}))
        return restore(scores, data["trans_info"], mode="bilinear").numpy()[0].argmax(0)

    return answer


def append_argmax(folder: Path) -> Model:
    """PaddleX takes only segmenters that give classes. This one becomes such a model."""
    paddle = importlib.import_module("paddle")
    paddle.enable_static()
    executor, prefix = paddle.static.Executor(), str(folder / "inference")
    program, feeds, fetches = paddle.static.load_inference_model(prefix, executor)
    with paddle.static.program_guard(program):
        classes = paddle.argmax(fetches[0], axis=1, dtype="int32")
    inputs = [program.global_block().var(name) for name in feeds]
    paddle.static.save_inference_model(prefix, inputs, [classes], executor, program=program)
    return lambda picture: []


def main() -> None:
    peer, packages, folder, *pictures = sys.argv[1:]
    site.addsitedir(packages)
    import numpy as np

    model = globals()[peer](Path(folder))
    print(json.dumps([np.array(model(picture), float).tolist() for picture in pictures]))


if __name__ == "__main__":
    main()
