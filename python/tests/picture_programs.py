"""Tiny models whose answers show what `predict` feeds them, or what it makes of an output."""

import json
import subprocess
import sys

import numpy as np
import programs
from programs import op, tensor

import paddle_ops

IMAGE = tensor("image", shape=(-1, 3, -1, -1))
FLOAT32, INT32 = 5, 2
PADDLEX = {"Global": {"model_name": "a model"}}


def noise(width, height):
    return np.random.default_rng(width).integers(0, 256, (height, width, 3), np.uint8)


def joined(names, out, axis):
    arguments = " ".join(f'arguments: "{name}"' for name in names)
    return op("concat", "X=all", f"Out={out}", axis=axis).replace('arguments: "all"', arguments)


def constant(name, values):
    values = np.asarray(values)
    kind, dtype = ("fp32_values", FLOAT32) if values.dtype.kind == "f" else ("int32_values", INT32)
    field = "FLOATS floats" if dtype == FLOAT32 else "INTS ints"
    text = op("assign_value", "", f"Out={name}", shape=list(values.shape), dtype=dtype)
    return text[:-1] + f'attrs {{ name: "{kind}" type: {field}: {values.ravel().tolist()} }} }}'


def save(folder, model, description=None):
    """A description is text, or else is written as JSON, which is YAML too."""
    model.save(folder / "inference.pdmodel")
    if description is not None:
        text = description if isinstance(description, str) else json.dumps(description)
        (folder / "inference.yml").write_text(text, encoding="utf-8")
    return folder


def classifying(*steps, **results):
    return {"PreProcess": {"transform_ops": steps}, "PostProcess": results}


def detecting(*steps, **others):
    return {"Preprocess": steps, **others}


def segmenting(*steps, **others):
    return {"Deploy": {"transforms": steps}, **others}


def size_inputs(told):
    return [tensor(name, shape=(-1, length)) for name, length in told.items()]


def giving(*outputs, told=None):
    """It gives these arrays, whatever the picture. `told` has the lengths of its other inputs."""
    told = told or {}
    names = [f"out{i}" for i in range(len(outputs))]
    lines = [IMAGE, *size_inputs(told), *map(constant, names, outputs)]
    return programs.model(" ".join(["image", *told]), " ".join(names), *lines)


def echo(*, as_boxes=False, told=None, corner=False, image=IMAGE):
    """Its scores are the input's shape, then the other inputs, and then the input's elements.

    With `corner`, only the top left pixel is given.
    """
    told = told or {}
    ends = [1, 1] if corner else [1 << 20] * 2
    lines = [
        image,
        *size_inputs(told),
        op("shape", "Input=image", "Out=dims"),
        op("cast", "X=dims", "Out=shape", in_dtype=INT32, out_dtype=FLOAT32),
        op("slice", "Input=image", "Out=pixels", axes=[2, 3], starts=[0, 0], ends=ends),
    ]
    parts = ["shape", *told, "pixels"]
    lines += [op("reshape2", f"X={part}", f"Out=all_{part}", shape=[-1, 1]) for part in parts]
    lines.append(joined([f"all_{part}" for part in parts], "scores", 0))
    if as_boxes:
        lines += [
            op("scale", "X=scores", "Out=zeros", scale=0.0),
            op("scale", "X=zeros", "Out=ones", scale=1.0, bias=1.0),
            op("cumsum", "X=ones", "Out=ids", axis=0, exclusive=True),
            joined(["ids", "scores", "zeros", "zeros", "ones", "ones"], "out", 1),
        ]
    else:
        lines.append(op("reshape2", "X=scores", "Out=out", shape=[1, -1]))
    return programs.model(" ".join(["image", *told]), "out", *lines)


def predict(folder, picture, **settings):
    (answer,) = paddle_ops.vision.PictureModel(folder, threads=1, **settings)([picture])
    return answer


def fed(folder, description, picture, *, told=None, corner=False, image=IMAGE, **settings):
    """What a classifier or a detector gets: its size, its planes as HWC, and its other inputs."""
    as_boxes = "Preprocess" in (description or {})
    save(folder, echo(as_boxes=as_boxes, told=told, corner=corner, image=image), description)
    if not as_boxes:
        settings["top"] = 1 << 30
    answer = predict(folder, picture, min_score=-1e9, **settings)
    items = answer.record["boxes"] if as_boxes else answer.record["labels"]
    values = [item["score"] for item in sorted(items, key=lambda item: item["id"])]
    height, width = map(int, values[2:4])
    end = 4 + sum((told or {}).values())
    planes = np.reshape(values[end:], (3, 1, 1) if corner else (3, height, width))
    return (width, height), planes.transpose(1, 2, 0), values[4:end]


def measuring_segmenter():
    """Every pixel's class is 256 times the input's width, plus its height."""
    return programs.model(
        "image",
        "out",
        IMAGE,
        op("shape", "Input=image", "Out=dims"),
        constant("weights", [0, 0, 1, 256]),
        op("elementwise_mul", "X=dims Y=weights", "Out=terms"),
        op("reduce_sum", "X=terms", "Out=sum", dim=[0], keep_dim=True),
        op("reshape2", "X=sum", "Out=out", shape=[1, 1, 1]),
    )


def brightest_channel():
    """A segmenter whose scores are its input."""
    out = tensor("out", shape=(-1, 3, -1, -1))
    return programs.model("image", "out", IMAGE, out, op("assign", "X=image", "Out=out"))


def spelling(ids, classes):
    """A text recogniser that always reads these classes."""
    return giving(np.eye(classes)[None, [each for i in ids for each in (i, 0)]])


def command(*arguments):
    """Runs `paddle-ops`, and returns its status, its output and its errors."""
    words = [sys.executable, "-B", "-m", "paddle_ops", *arguments]
    done = subprocess.run(words, capture_output=True, encoding="utf-8", timeout=120)
    return done.returncode, done.stdout, done.stderr
