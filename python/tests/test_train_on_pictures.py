"""`paddle-ops train --data`, on tiny models that read bars of colour."""

import json
import random
import shutil
import signal
import subprocess
import time
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import numpy as np
import picture_programs
import programs
import pytest
from picture_programs import classifying, command
from PIL import Image
from programs import op, tensor

import paddle_ops

pytest.importorskip("paddle_ops._vision")

COLOURS = {"r": (255, 0, 0), "g": (0, 255, 0), "b": (0, 0, 255), " ": (255, 255, 255)}
# With blue first, these weights give the blank, r, g, b and the space for those colours.
READING = np.array([[-1, -1, -1, 1, 1], [-1, -1, 1, -1, 1], [-1, 1, -1, -1, 1]], np.float32) * 2
BIAS = np.array([1, 0, 0, 0, 0], np.float32)
RUNNER = Path(paddle_ops._core.__file__).parent / "bin" / "paddle-ops"


def ending_in_a_layer(lines, shape, weight, bias):
    classes = weight.shape[1]
    lines += [
        tensor("b", shape=(classes,), persistable=True),
        tensor("w", shape=weight.shape, persistable=True),
        tensor("y", shape=(*shape, classes)),
        op("matmul_v2", "X=features Y=w", "Out=product"),
        op("elementwise_add", "X=product Y=b", "Out=logits"),
        op("softmax", "X=logits", "Out=y"),
    ]
    parameters = programs.record(bias) + programs.record(weight)
    return paddle_ops.Model.from_bytes(programs.program("x", "y", *lines), parameters)


def recogniser(folder, symbols="rgb", weight=READING):
    """A frame is the mean of four columns."""
    lines = [
        tensor("x", shape=(-1, 3, 8, -1)),
        op("pool2d", "X=x", "Out=pooled", pooling_type="avg", ksize=[8, 4], strides=[8, 4]),
        op("squeeze2", "X=pooled", "Out=frames", axes=[2]),
        op("transpose2", "X=frames", "Out=features", axis=[0, 2, 1]),
    ]
    picture_programs.save(folder, ending_in_a_layer(lines, (-1, -1), weight, BIAS))
    if symbols:
        (folder / "my_dict.txt").write_text("\n".join(symbols), encoding="utf-8")
    return folder


def classifier(folder, description):
    """It gives the brightest channel."""
    lines = [
        tensor("x", shape=(-1, 3, -1, -1)),
        op("reduce_mean", "X=x", "Out=features", dim=[2, 3]),
    ]
    model = ending_in_a_layer(lines, (-1,), np.eye(3, dtype=np.float32), BIAS[2:])
    return picture_programs.save(folder, model, description)


def paint(file, bars):
    columns = [colour for bar in bars for colour in [COLOURS[bar]] * 8 + [(0, 0, 0)] * 8]
    file.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.array([columns] * 8, np.uint8)).save(file, "PNG")
    return file


def label_file(file, count, spelling="rgb", seed=0):
    """The labels spell the red, green and blue bars with these symbols."""
    draw, lines = random.Random(seed), []
    for i in range(count):
        bars = "".join(draw.choices("rgb", k=draw.randint(2, 9)))
        paint(file.parent / file.stem / f"{i}.png", bars)
        lines.append(f"{file.stem}/{i}.png\t{bars.translate(str.maketrans('rgb', spelling))}\n")
    file.write_text("".join(lines), encoding="utf-8")
    return file


def arguments(model, data, output, *flags):
    return ["train", model, f"--data={data}", f"--output_dir={output}", "--threads=1", *flags]


def train(*words):
    status, out, errors = command(*arguments(*words))
    assert (status, errors) == (0, "")
    return out


def refusal(*words):
    status, _, errors = command(*arguments(*words))
    assert status == 1
    return errors


def read(model, bars):
    (page,) = paddle_ops.vision.Ocr(det=False, rec=model)([paint(model.parent / "line.png", bars)])
    return page.text.strip()


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def weights(folder):
    """The last layer's, with the bias as its last row."""
    data = (folder / "inference.pdiparams").read_bytes()
    classes = data[23]
    bias = np.frombuffer(data, np.float32, classes, 24)
    return np.vstack([np.frombuffer(data[-12 * classes :], np.float32).reshape(3, -1), bias])


@pytest.fixture
def model(tmp_path):
    return recogniser(tmp_path / "model")


def test_a_recogniser_learns_and_ocr_loads_it(tmp_path, model):
    data = label_file(tmp_path / "train.txt", 37, "gbr")
    validation = label_file(tmp_path / "val.txt", 10, "gbr", seed=1)
    flags = [f"--validation={validation}", "--learning_rate=0.1"]
    out = train(model, data, tmp_path / "out", *flags)
    assert "before training, accuracy 0.00%, edit distance 0." in out
    assert "kept the weights of epoch 50: accuracy 100.00%, edit distance 0.0000" in out
    assert (read(model, "rrgb"), read(tmp_path / "out", "rrgb")) == ("rrgb", "ggbr")
    assert (tmp_path / "out/dict.txt").read_text() == "r\ng\nb\n"
    history = json.loads((tmp_path / "out/history.json").read_text())
    assert (len(history["losses"]), len(history["validation"])) == (150, 51)
    curves = ElementTree.parse(tmp_path / "out/curves.svg").findall("{*}polyline")
    assert [len(curve.get("points").split()) for curve in curves] == [150, 51, 51]


def test_ocr_does_not_turn_a_line_whose_symbols_are_certain(tmp_path):
    model = recogniser(tmp_path / "model", weight=READING * 2)
    pixels = np.array(Image.open(paint(tmp_path / "line.png", "rgb")))
    # Each bar starts with a doubtful frame, so the line scores more upside down.
    pixels[:, np.arange(48) % 16 < 4] //= 255
    pixels[:, np.arange(48) % 16 < 4] *= 150
    (page,) = paddle_ops.vision.Ocr(det=False, rec=model)([pixels])
    assert (page.lines[0].text, page.lines[0].score < 0.9) == ("rgb", True)


def test_the_edit_distance_counts_characters(tmp_path):
    model = recogniser(tmp_path / "model", "é中b")
    for name, bars in {"a": "rgb", "b": "rgb", "c": "rb", "d": "rrgg"}.items():
        paint(tmp_path / f"{name}.png", bars)
    data = tmp_path / "labels.txt"
    data.write_text("a.png\té中b\nb.png\tééb\nc.png\té中b\nd.png\t中\n", encoding="utf-8")
    out = train(model, data, tmp_path / "out", f"--validation={data}", "--epochs=1")
    assert "before training, accuracy 25.00%, edit distance 0.5000" in out


def test_a_script_that_runs_leftwards_is_learnt_as_it_is_read(tmp_path):
    model = recogniser(tmp_path / "model", "אבג")
    data = tmp_path / "labels.txt"
    data.write_text(f"{paint(tmp_path / 'a.png', 'rrgb')}\t{read(model, 'rrgb')}", encoding="utf-8")
    train(model, data, tmp_path / "out", "--learning_rate=0.2")
    assert read(tmp_path / "out", "rrgb") == "גבאא"


def test_the_best_weights_outlast_worse_epochs_and_later_runs(tmp_path, model):
    data = label_file(tmp_path / "train.txt", 16, "gbr")
    flags = [f"--validation={label_file(tmp_path / 'val.txt', 5)}", "--learning_rate=5"]
    for epochs in (2, 2, 4):
        out = train(model, data, tmp_path / "out", *flags, f"--epochs={epochs}")
        assert "accuracy 100.00%" in out.splitlines()[-2]
        assert np.array_equal(weights(tmp_path / "out"), np.vstack([READING, BIAS]))
        (tmp_path / "out/history.json").write_text("{")
    assert "other training" in refusal(model, data, tmp_path / "out")


def test_a_killed_run_ends_as_an_unbroken_one(tmp_path, model):
    data = label_file(tmp_path / "train.txt", 23, "gbr")
    # Training makes some of these right and others wrong, so the scores rise and fall.
    validation = label_file(tmp_path / "val.txt", 9, "gbb", seed=1)
    flags = [f"--validation={validation}", "--learning_rate=0.05", "--batch_size=5", "--epochs=30"]
    train(model, data, tmp_path / "whole", *flags)
    checkpoint, draw, kills = tmp_path / "killed/checkpoint", random.Random(1), 0
    words = arguments(model, data, checkpoint.parent, *flags, "--checkpoint_seconds=0")
    for number in [signal.SIGKILL, signal.SIGKILL, signal.SIGTERM] * 4:
        before = checkpoint.exists() and checkpoint.read_bytes()
        with subprocess.Popen([RUNNER, *words], stdout=subprocess.DEVNULL) as run:
            while run.poll() is None and before == (
                checkpoint.exists() and checkpoint.read_bytes()
            ):
                time.sleep(0.001)
            time.sleep(draw.uniform(0, 0.01))
            run.send_signal(number)
        kills += run.returncode != 0
    assert kills > 0
    train(model, data, checkpoint.parent, *flags)
    assert contents(checkpoint.parent) == contents(tmp_path / "whole")


def test_two_ranks_end_with_the_weights_of_one(tmp_path, model):
    if not shutil.which("mpirun") or not list(RUNNER.resolve().parents[1].rglob("*_mpi.so")):
        pytest.skip("the MPI module is absent")
    data = label_file(tmp_path / "train.txt", 7, "gbr")
    # One batch of each epoch has a single picture, which leaves a rank idle.
    flags = [f"--validation={data}", "--batch_size=2", "--epochs=5", "--learning_rate=0.1"]
    train(model, data, tmp_path / "one", *flags)
    launcher = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--mca", "btl", "self,vader"]
    words = [*launcher, "-n", "2", RUNNER, *arguments(model, data, tmp_path / "two", *flags)]
    assert subprocess.check_output(words, text=True, timeout=120).count("epoch 5/5") == 1
    np.testing.assert_allclose(weights(tmp_path / "two"), weights(tmp_path / "one"), atol=1e-4)
    assert np.abs(weights(tmp_path / "one")[:3] - READING).max() > 0.1


def test_label_files_from_windows_train_the_same(tmp_path):
    model = recogniser(tmp_path / "model", ['"', ",", "上"])
    rows = {"my scans/a b.png": ('",上', "rgb"), "my scans/é.png": ("上 上", "b b")}
    for name, (_, bars) in rows.items():
        paint(tmp_path / name, bars)
    clean = "".join(f"{name}\t{text}\n" for name, (text, _) in rows.items())
    windows = clean.replace("/", "\\").replace("\n", "\r\n") + "\r\n"
    forms = [
        clean.encode(),
        windows.encode("utf-8-sig"),
        windows.encode("utf-16"),
        ("\ufeff" + windows).encode("utf-16-be"),
        clean.replace("\n", " \t\r").encode(),
        clean.replace('",上', '""",上"').encode(),
        clean.replace("my scans/é.png", '["my scans/\\u00e9.png"]').strip().encode(),
    ]
    for i, form in enumerate(forms):
        (tmp_path / "labels.txt").write_bytes(form)
        train(model, tmp_path / "labels.txt", tmp_path / str(i), "--epochs=1")
        assert contents(tmp_path / str(i)) == contents(tmp_path / "0"), form


def test_quotes_that_no_spreadsheet_wrote_are_text(tmp_path):
    model = recogniser(tmp_path / "model", ['"', ",", "b"])
    paint(tmp_path / "a.png", "rbgbr")
    paint(tmp_path / "b.png", "bgb")
    data = tmp_path / "labels.txt"
    data.write_text('a.png\t"b,b"\nb.png\tb,b\n')
    out = train(model, data, tmp_path / "out", f"--validation={data}", "--epochs=1")
    assert "before training, accuracy 100.00%" in out
    data.write_text('a.png\t"b,b"\n')
    assert "taken for a spreadsheet's" in train(model, data, tmp_path / "quoted", "--epochs=1")


def test_paths_may_start_at_the_working_folder(tmp_path, model):
    (tmp_path / "lists").mkdir()
    label_file(tmp_path / "train.txt", 3).rename(tmp_path / "lists/train.txt")
    words = [RUNNER, *arguments(model, "lists/train.txt", "out", "--epochs=1")]
    assert "3 pictures" in subprocess.check_output(words, cwd=tmp_path, text=True)


def test_every_fault_is_reported_with_its_line_before_training(tmp_path, model):
    paint(tmp_path / "a.png", "rg")
    paint(tmp_path / "long.png", "r" * 201)
    (tmp_path / "cut.png").write_bytes((tmp_path / "a.png").read_bytes()[:50])
    faults = {
        b"none.png\trg": "none.png': there is no such file",
        b"cut.png\trg": "cut short",
        "a.png\trx\u00a0x".encode(): "the dictionary lacks 'x' (U+0078), '\u00a0' (U+00A0)",
        b"a.png\t" + b"r" * 9: "it needs 17 frames, and the model makes 16 of these 32x8 pixels",
        b"long.png\tr": "cut it into shorter lines",
        "a.png\tr\u0301\x1b".encode(): "joins it to its letter), the control code U+001B",
        b"a.png rg": "no tab",
        b"a.png\t ": "no label",
        b"\trg": "no path",
        b"a.png\trg\t0.98": "more columns",
        b"a.png\tr\xe9": "not UTF-8",
    }
    data, validation = tmp_path / "labels.txt", tmp_path / "val.txt"
    data.write_bytes(b"\r\n".join([b"a.png\trrrrrrrrg", b"", *faults]))
    validation.write_text("gone.png\ty")
    lines = refusal(model, data, tmp_path / "out", f"--validation={validation}").splitlines()
    assert "13 faults" in lines[0]
    for number, (line, fault) in enumerate(zip(lines[1:-2], faults.values(), strict=True), 3):
        assert line.startswith(f"'{data}', line {number}: ") and fault in line
    assert all(line.startswith(f"'{validation}', line 1: ") for line in lines[-2:])
    assert not (tmp_path / "out").exists()


def test_a_new_dictionary_keeps_the_known_rows(tmp_path, model):
    symbols = ["b", "no", '"', "\\", "~", "\u2028", "\U0001f600", "r"]
    (tmp_path / "new.txt").write_text("\r\n".join(symbols), encoding="utf-8-sig")
    data = label_file(tmp_path / "train.txt", 20, "r\U0001f600b")
    flags = [f"--dict={tmp_path / 'new.txt'}"]
    out = train(model, data, tmp_path / "same", *flags, "--learning_rate=0", "--epochs=1")
    assert "10 classes: 4 of the model's 5, and 6 new" in out
    old, new = np.vstack([READING, BIAS]), weights(tmp_path / "same")
    assert np.array_equal(new[:, [0, 1, 8, 9]], old[:, [0, 3, 1, 4]])
    np.testing.assert_allclose(new[:, 2], old.mean(axis=1), rtol=1e-6)
    train(model, data, tmp_path / "out", *flags, "--learning_rate=0.1")
    assert read(tmp_path / "out", "rgb") == "r\U0001f600b"
    # Training the result again finds the same symbols in its description.
    (tmp_path / "out/dict.txt").unlink()
    train(tmp_path / "out", data, tmp_path / "again", "--epochs=1")
    assert (tmp_path / "again/dict.txt").read_bytes() == "\n".join([*symbols, ""]).encode()


def test_a_symbol_that_a_dictionary_repeats_gets_one_class(tmp_path, model):
    # This one also lies beside the model's own.
    (model / "new_dict.txt").write_text("r\ng\n \nb\nr\n")
    data = label_file(tmp_path / "train.txt", 3)
    flags = [f"--dict={model / 'new_dict.txt'}", "--learning_rate=0", "--epochs=1"]
    train(model, data, tmp_path / "out", *flags)
    assert np.array_equal(weights(tmp_path / "out"), np.vstack([READING, BIAS]))


def test_a_run_that_fails_at_once_leaves_a_model_that_fits_its_dictionary(tmp_path, model):
    data = label_file(tmp_path / "train.txt", 3)
    train(model, data, tmp_path / "out", "--epochs=1")
    (tmp_path / "out/checkpoint").unlink()
    (tmp_path / "new.txt").write_text("b\ng\nr\n")
    # This rate makes the weights overflow before the first epoch ends.
    flags = [f"--dict={tmp_path / 'new.txt'}", "--force", "--learning_rate=3e38", "--batch_size=1"]
    assert "step 2: " in refusal(model, data, tmp_path / "out", *flags, "--schedule=constant")
    assert read(tmp_path / "out", "rrgb") == "rrgb"


def test_new_symbols_are_trained_whatever_wrt_says_and_never_kept_untrained(tmp_path, model):
    (tmp_path / "new.txt").write_text("r\ng\nb\nx\n")
    data = label_file(tmp_path / "train.txt", 16, "xxx")
    flags = [f"--dict={tmp_path / 'new.txt'}", "--wrt=b", "--learning_rate=0.5", "--epochs=2"]
    flags.append(f"--validation={label_file(tmp_path / 'val.txt', 5)}")
    out = train(model, data, tmp_path / "out", *flags)
    assert "before training, accuracy 100.00%" in out and "kept the weights of epoch" in out
    assert not np.allclose(weights(tmp_path / "out")[:3, 4], READING.mean(axis=1))


def test_new_symbols_learn_faster(tmp_path, model):
    (tmp_path / "new.txt").write_text("r\ng\nb\nx\n")
    data = label_file(tmp_path / "train.txt", 4, "rxb")
    flags = [f"--dict={tmp_path / 'new.txt'}", "--epochs=1"]
    train(model, data, tmp_path / "same", *flags, "--learning_rate=0")
    train(model, data, tmp_path / "out", *flags)
    # Adam's first step is as large as the rate.
    moves = np.abs(weights(tmp_path / "out") - weights(tmp_path / "same")).max(axis=0)
    np.testing.assert_allclose(moves, 0.0003 * np.array([1, 1, 1, 1, 32, 1]), rtol=0.01)


def test_a_dictionary_describes_a_model_that_has_none(tmp_path):
    model = recogniser(tmp_path / "model", None)
    data = label_file(tmp_path / "train.txt", 3, "xyz")
    assert "no dictionary" in refusal(model, data, tmp_path / "out")
    (tmp_path / "own.txt").write_text("x\ny\nz\n")
    train(model, data, tmp_path / "out", f"--dict={tmp_path / 'own.txt'}", "--epochs=1")
    assert read(tmp_path / "out", "rgb") == "xyz"


def test_the_rest_of_the_description_is_kept_and_followed(tmp_path):
    model = recogniser(tmp_path / "model", None, READING[::-1].copy())
    (model / "inference.yml").write_text(
        "Global: {model_name: mine, a b: ['no', 3, {}]}\n"
        "Hpi: {a: &shapes [[1, 2]], b: *shapes}\n"
        "PreProcess: {transform_ops: [{DecodeImage: {img_mode: RGB}}]}\n"
        "PostProcess: {name: CTCLabelDecode, character_dict: [r, g, b]}\n"
    )
    data = label_file(tmp_path / "train.txt", 5)
    train(model, data, tmp_path / "out", "--learning_rate=0.2")
    assert read(tmp_path / "out", "rrgb") == "rrgb"
    assert (
        (tmp_path / "out/inference.yml")
        .read_text()
        .startswith(
            'Global:\n  model_name: mine\n  "a b":\n    - "no"\n    - 3\n    - {}\n'
            "Hpi:\n  a:\n    - - 1\n      - 2\n  b:\n    - - 1\n      - 2\n"
        )
    )


def test_augmentation_follows_the_seed(tmp_path, model):
    data = label_file(tmp_path / "train.txt", 1, "gbr")

    def losses(name, *flags):
        train(model, data, tmp_path / name, "--learning_rate=0", "--epochs=9", *flags)
        return json.loads((tmp_path / name / "history.json").read_text())["losses"]

    assert len(set(losses("plain", "--augment=false"))) == 1
    assert losses("first") == losses("threads", "--threads=2") != losses("other", "--seed=1")


def test_nothing_of_the_user_is_overwritten(tmp_path, model):
    data = label_file(tmp_path / "train.txt", 3)
    assert "never overwritten" in refusal(model, data, model, "--force")
    for name in ("inference.yml", "dict.txt", "history.json", "curves.svg", "checkpoint"):
        (tmp_path / name).write_text("r\ng\nb\n" + "\n" * 20)
        assert name in refusal(model, data, tmp_path)
        flags = [f"--dict={tmp_path / 'dict.txt'}", "--force"]
        assert name != "dict.txt" or "is an input" in refusal(model, data, tmp_path, *flags)
        assert (tmp_path / name).read_text().startswith("r\ng\nb\n")
        (tmp_path / name).unlink()
    train(model, data, tmp_path / "out", "--epochs=1")
    (tmp_path / "out/inference.yml").write_text("edited: true")
    train(model, data, tmp_path / "out", "--epochs=2")
    assert (tmp_path / "out/inference.yml").read_text() == "edited: true"
    other = label_file(tmp_path / "other.txt", 3, seed=1)
    assert "other training" in refusal(model, other, tmp_path / "out")


def class_folders(folder, **bars):
    for name, bar in bars.items():
        for i in range(1, 5):
            paint(folder / name / "below" / f"{i}.png", bar * i)
        (folder / name / "Thumbs.db").write_text("no picture")
    return folder


def best(model, picture):
    return picture_programs.predict(model, picture).record["labels"][0]["label"]


def test_a_folder_for_each_class_gives_a_classifier_that_predict_loads(tmp_path):
    steps = [{"ResizeImage": {"resize_short": 8}}, {"CropImage": {"size": 8}}]
    steps.append({"NormalizeImage": {"mean": 0.5, "std": 0.25}})
    description = classifying(*steps, Topk={"topk": 5, "label_list": ["red", "green", "blue"]})
    model = classifier(tmp_path / "model", description)
    data = class_folders(tmp_path / "data", blue="b", red="r", c10="g", c9=" ")
    out = train(model, data, tmp_path / "same", "--learning_rate=0", "--epochs=1")
    assert "16 pictures, 4 classes: 2 of the model's 3, and 2 new" in out
    assert np.array_equal(weights(tmp_path / "same")[:3, :2], np.eye(3)[:, [0, 2]])
    assert '"red"\n      - "blue"\n      - "c9"\n' in (tmp_path / "same/inference.yml").read_text()
    out = train(model, data, data / "out", f"--validation={data}", "--learning_rate=0.3")
    assert "accuracy 100.00%\n" in out
    for name in ("blue", "red", "c10", "c9"):
        assert best(data / "out", data / name / "below/2.png") == name
    assert "nothing is left" in train(model, data, data / "out", f"--validation={data}")


def test_the_parts_of_a_data_set_are_not_taken_for_classes(tmp_path):
    model = classifier(tmp_path / "model", classifying({"ResizeImage": {"size": 8}}))
    for part in ("split/train", "split/Val", "data", "data/held"):
        class_folders(tmp_path / part, a="r", b="b")
    assert f"--data={tmp_path}/split/train" in refusal(model, tmp_path / "split", tmp_path / "out")
    inside = f"--validation={tmp_path / 'data/held'}"
    assert "inside --data" in refusal(model, tmp_path / "data", tmp_path / "out", inside)


def test_a_threshold_between_two_classes_is_kept(tmp_path):
    lines = [
        tensor("x", shape=(-1, 3, -1, -1)),
        op("reduce_mean", "X=x", "Out=features", dim=[2, 3]),
    ]
    two = ending_in_a_layer(lines, (-1,), np.eye(3, 2, dtype=np.float32), BIAS[3:])
    steps = [{"ResizeImage": {"size": 8}}, {"NormalizeImage": {"mean": 0.5, "std": 1}}]
    rule = {"threshold": 0.01, "label_0": "a", "label_1": "b"}
    model = picture_programs.save(tmp_path / "model", two, classifying(*steps, ThreshOutput=rule))
    data = class_folders(tmp_path / "data", a="r", b="g")
    flags = ["--learning_rate=0", "--epochs=1", f"--validation={data}"]
    assert "before training, accuracy 50.00%" in train(model, data, tmp_path / "out", *flags)
    assert best(tmp_path / "out", data / "a/below/1.png") == "b"


def test_flags_that_describe_a_classifier_go_into_its_description(tmp_path):
    model = classifier(tmp_path / "model", None)
    data = class_folders(tmp_path / "data", **{"0": "b", "1": "g", "2": "r"})
    flags = ["--mean=0.1,0.2,0.3", "--std=0.5", "--bgr", "--learning_rate=0", "--epochs=1"]
    assert "--mean" in refusal(model, data, tmp_path / "out")
    assert "--size" in refusal(model, data, tmp_path / "out", *flags)
    out = train(model, data, tmp_path / "out", *flags, "--size=6x4", f"--validation={data}")
    assert "before training, accuracy 100.00%" in out
    picture = picture_programs.noise(20, 9)
    settings = {"mean": (0.1, 0.2, 0.3), "std": (0.5,) * 3, "bgr": True, "size": (6, 4)}
    wanted = picture_programs.predict(model, picture, **settings).record
    assert picture_programs.predict(tmp_path / "out", picture).record == wanted

    (data / "empty").mkdir()
    paint(data / "stray.png", "r")
    errors = refusal(model, data, tmp_path / "other", *flags, "--size=6")
    assert "empty': the folder has no pictures" in errors and "in no class's folder" in errors


def test_a_paddle_3_classifier_gets_new_classes_in_its_own_form(tmp_path, shared):
    data = class_folders(tmp_path / "data", cat="r", fox="g", owl="b")
    (tmp_path / "names.txt").write_text("cat\ndog\n")
    flags = ["--mean=0.5", "--std=0.5", f"--labels={tmp_path / 'names.txt'}", "--wrt=linear_1.*"]
    for epochs in (1, 2):
        out = train(
            shared / "models/pir_cat_dog", data, tmp_path / "out", *flags, f"--epochs={epochs}"
        )
    assert "1 of the model's 2, and 2 new" in out and "resuming" in out
    ops = json.loads((tmp_path / "out/inference.json").read_text())["program"]["regions"][0]
    shapes = [each["O"][0]["TT"]["D"][1] for each in ops["blocks"][0]["ops"][-4:]]
    assert shapes == [[-1, 512], [-1, 3], [-1, 3], [-1, 3]]
    labels = picture_programs.predict(tmp_path / "out", data / "cat/below/1.png").record["labels"]
    assert sorted(each["label"] for each in labels) == ["cat", "fox", "owl"]


def test_a_downloaded_recogniser_learns_a_word(tmp_path, ocr_models, shared):
    picture, data = shared / "images/en_word_10.png", tmp_path / "labels.txt"
    data.write_text(f"{picture}\tP4IN\n")
    train(ocr_models["rec"], data, tmp_path / "out")
    (page,) = paddle_ops.vision.Ocr(det=False, rec=tmp_path / "out")([picture])
    assert page.text.strip() == "P4IN"
    assert "neither a text recogniser nor" in refusal(ocr_models["det"], data, tmp_path / "det")
