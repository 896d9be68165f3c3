"""Compares `paddle-ops predict` with PaddleX, PaddleDetection and PaddleSeg, on real Paddle.

Both sides read the same pictures, model and description. It fails if they disagree by more than
the rounding of resized pixels explains. The detectors are the zoo's, with seeded weights.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import environments
import numpy as np
from environments import NEW_HOSTS, PADDLE, ROOT, SHARED

MODELS, ZOO = SHARED / "models", ROOT / "build" / "zoo"
PICTURES = [*sorted((SHARED / "images").iterdir()), *sorted(MODELS.glob("pir_cat_dog/*.jpg"))]
MOST_SCORE_ERROR = 0.02
MOST_EDGE_ERROR = 1.0
# Seeded weights saturate some scores, and magnify a level of one pixel into a moved edge.
LEAST_SHARE_OF_BOXES = 0.9
LEAST_SHARE_OF_PIXELS = 0.995
IMAGENET = {"mean": [0.485, 0.456, 0.406], "std": [0.229, 0.224, 0.225]}


@dataclass
class Case:
    peer: str
    model: Path
    # It is a file, or what to write to one.
    description: Path | dict[str, Any]
    needs_argmax: bool = False
    # It takes the place of a file's, where seeded weights give low scores.
    threshold: float = 0.5


def classifier(name: str, side: int, **resizing: str) -> dict[str, Any]:
    steps = [
        {"ResizeImage": {"resize_short": side * 8 // 7, **resizing}},
        {"CropImage": {"size": side}},
        {"NormalizeImage": IMAGENET},
        {"ToCHWImage": None},
    ]
    return {
        "Global": {"model_name": name},
        "PreProcess": {"transform_ops": steps},
        "PostProcess": {"Topk": {"topk": 2}},
    }


def detector(size: list[int], keeps_ratio: bool, **others: Any) -> dict[str, Any]:
    steps = [
        {"type": "Resize", "target_size": size, "keep_ratio": keeps_ratio, "interp": 2},
        {"type": "NormalizeImage", "is_scale": True, **IMAGENET},
        {"type": "Permute"},
        {"type": "PadStride", "stride": 32},
    ]
    return {
        "Preprocess": steps,
        "label_list": [*"abcde", "image", *"fghi"],
        "draw_threshold": 0.5,
        **others,
    }


def named(name: str) -> dict[str, Any]:
    return {"Global": {"model_name": name}}


HUMANSEG = MODELS / "humanseg_v2_lite"
SEGMENTING = [{"type": "Resize", "target_size": [256, 144]}, {"type": "Normalize"}]
CASES = {
    "direction classifier": Case(
        "paddlex", MODELS / "ppocr_v2.0_cls", SHARED / "descriptions" / "textline_ori.yml"
    ),
    "cat or dog classifier": Case(
        "paddlex",
        MODELS / "pir_cat_dog",
        classifier("ResNet18", 224, backend="pil", interpolation="bicubic"),
    ),
    "PP-YOLOE+ detector": Case(
        "paddlex",
        ZOO / "PP-YOLOE+",
        detector([384, 384], False, draw_threshold=0.3, **named("PP-YOLOE_plus-S")),
    ),
    "Faster R-CNN detector": Case(
        "paddledetection", ZOO / "FasterRCNN", detector([320, 500], True)
    ),
    "PicoDet layout detector": Case(
        "paddlex", ZOO / "PicoDet", detector([800, 608], False, **named("PicoDet_layout_1x"))
    ),
    "DETR layout detector": Case(
        "paddlex", ZOO / "DETR", SHARED / "descriptions" / "layout_plus_l.yml", threshold=0.1
    ),
    "portrait segmenter": Case("paddleseg", HUMANSEG, HUMANSEG / "deploy.yaml"),
    "portrait segmenter with argmax": Case(
        "paddlex", HUMANSEG, {"Deploy": {"transforms": SEGMENTING}, **named("PP-LiteSeg-T")}, True
    ),
}


def last_lines(command: list[Any], work: Path, count: int) -> list[Any]:
    """Runs a command, and reads that many lines of JSON from the end of what it prints."""
    variables = environments.offline(work)
    done = subprocess.run(command, env=variables, cwd=work, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{' '.join(map(str, command[:3]))} failed:\n{done.stderr[-3000:]}")
    return [json.loads(line) for line in done.stdout.splitlines()[-count:]]


def run_peer(peer: str, folder: Path, pictures: list[Path]) -> Any:
    python, packages = environments.python_of(NEW_HOSTS), environments.packages_of(PADDLE)
    if peer != "paddlex":
        # tools/zoo.sh has installed these two.
        python = python.parents[2] / "venv-zoo-2.6.2" / "bin" / "python"
        packages = next(python.parents[2].glob("venv-toolkits/lib/python*/site-packages"))
    script = Path(__file__).resolve().with_name("predict_peer.py")
    return last_lines([python, script, peer, packages, folder, *pictures], folder.parent, 1)[0]


def lay_out(case: Case, folder: Path) -> None:
    """Each toolkit wants its own names for the files."""
    folder.mkdir()
    stem, name = (
        ("model", "deploy.yaml") if case.peer == "paddleseg" else ("inference", "inference.yml")
    )
    parameters = next(case.model.glob("*.pdiparams"))
    for file in case.model.glob(f"{parameters.stem}.*"):
        shutil.copyfile(file, folder / f"{stem}{file.suffix}")
    if isinstance(case.description, Path):
        text = case.description.read_text(encoding="utf-8")
        text = text.replace("draw_threshold: 0.5", f"draw_threshold: {case.threshold}")
        (folder / name).write_text(text, encoding="utf-8")
    else:
        # JSON is YAML too.
        (folder / name).write_text(json.dumps(case.description))
    if case.needs_argmax:
        run_peer("append_argmax", folder, [])


def compare_labels(records: list[Any], answers: list[Any]) -> tuple[str, bool]:
    got = np.array([[(each["id"], each["score"]) for each in r["labels"]] for r in records])
    wanted = np.array(answers)
    same = (got[..., 0] == wanted[..., 0]).all(1).sum()
    error = np.abs(got[..., 1] - wanted[..., 1]).max()
    text = f"{same} of {len(got)} pictures have the same labels; scores within {error:.1e}"
    return text, same == len(got) and error <= MOST_SCORE_ERROR


def compare_boxes(records: list[Any], answers: list[Any]) -> tuple[str, bool]:
    """A box near a threshold, or near a tie with one that it overlaps, may be on one side only."""
    limits = np.array([0.5, MOST_SCORE_ERROR, *[MOST_EDGE_ERROR] * 4])
    total, errors = 0, []
    for record, answer in zip(records, answers, strict=True):
        rows = [[b["id"], b["score"], *b["box"][0], *b["box"][2]] for b in record["boxes"]]
        left = np.reshape(rows, (-1, 6))
        total += max(len(rows), len(answer))
        for row in answer:
            distances = (np.abs(left - row) / limits).max(1)
            if distances.min(initial=np.inf) <= 1:
                errors.append(np.abs(left[distances.argmin()] - row))
                left = np.delete(left, distances.argmin(), 0)
    if not errors:
        return f"none of {total} boxes match", False
    worst = np.max(errors, 0)
    text = f"{len(errors)} of {total} boxes match; scores within {worst[1]:.1e}"
    text += f", edges within {worst[2:].max():.2f} pixels"
    return text, len(errors) >= LEAST_SHARE_OF_BOXES * total


def compare_masks(records: list[Any], answers: list[Any]) -> tuple[str, bool]:
    runs = [record["mask"]["runs"] for record in records]
    got = np.concatenate([np.repeat(each[::2], each[1::2]) for each in runs])
    wanted = np.concatenate([np.ravel(answer) for answer in answers])
    # The worst class counts, so that a large background hides nothing.
    classes = np.union1d(got, wanted)
    overlap = min(
        np.sum((got == c) & (wanted == c)) / np.sum((got == c) | (wanted == c)) for c in classes
    )
    text = f"{np.sum(got != wanted):,} of {got.size:,} pixels differ"
    text += f"; the worst class overlaps by {100 * overlap:.2f}%"
    return text, len(classes) > 1 and overlap >= LEAST_SHARE_OF_PIXELS


COMPARISONS = {"labels": compare_labels, "boxes": compare_boxes, "mask": compare_masks}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    arguments = parser.parse_args()
    networks = [case.model for case in CASES.values() if case.model.parent == ZOO]
    if not all((folder / "row.json").exists() for folder in networks):
        names = [folder.name for folder in networks]
        subprocess.run([ROOT / "tools" / "zoo.sh", *names], stdout=sys.stderr, check=True)
    print("| Model | Toolkit | Agreement |\n|---|---|---|")
    all_agree = True
    for name in arguments.cases:
        case = CASES[name]
        with tempfile.TemporaryDirectory() as work:
            folder = Path(work, "model")
            lay_out(case, folder)
            answers = run_peer(case.peer, folder, PICTURES)
            command = [ROOT / "build/bin/paddle-ops", "predict", "--json", folder, *PICTURES]
            records = last_lines(command, Path(work), len(PICTURES))
        (kind,) = COMPARISONS.keys() & records[0].keys()
        text, agrees = COMPARISONS[kind](records, answers)
        print(f"| {name} | {case.peer} | {text}{'' if agrees else '. FAILED'} |", flush=True)
        all_agree &= agrees
    return 0 if all_agree else 1


if __name__ == "__main__":
    sys.exit(main())
