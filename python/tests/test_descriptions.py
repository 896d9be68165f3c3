"""Descriptions, dictionaries and lists of labels, as toolkits write them and people save them."""

import re

import numpy as np
import pytest
from picture_programs import (
    classifying,
    detecting,
    fed,
    giving,
    measuring_segmenter,
    noise,
    predict,
    save,
    segmenting,
    spelling,
)

import paddle_ops

pytest.importorskip("paddle_ops._vision")

SAVINGS = {
    "plain": lambda text: text.encode(),
    "no last line end": lambda text: text.rstrip("\n").encode(),
    "notepad": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "old mac": lambda text: text.replace("\n", "\r").encode(),
    "spaces at the ends": lambda text: text.replace("\n", " \n").encode(),
    "empty lines at the end": lambda text: (text + "\n\n").encode(),
}
every_saving = pytest.mark.parametrize("encode", SAVINGS.values(), ids=SAVINGS)

CLASSIFIER = """\
# A comment.
PreProcess:
  transform_ops:
  - ToCHWImage: null
PostProcess:
  Topk:
    topk: 4
    label_list:
    - 猫
    - no
    - '007'
    - ~
"""
SCORES = [[0.4, 0.3, 0.2, 0.1]]


def names(folder, **settings):
    return [each.label for each in predict(folder, noise(2, 2), **settings).labels]


def read(folder, dictionary=None):
    (page,) = paddle_ops.vision.Ocr(False, folder, dictionary=dictionary, threads=1)(
        [noise(64, 16)]
    )
    return page.text


@every_saving
def test_a_saved_description(tmp_path, encode):
    save(tmp_path, giving(SCORES))
    (tmp_path / "inference.yml").write_bytes(encode(CLASSIFIER))
    assert names(tmp_path) == ["猫", "no", "007", "~"]


@every_saving
@pytest.mark.parametrize(
    "text, wanted",
    [
        ("猫\nsea lion\na, b\n7\n", ["猫", "sea lion", "a, b", "7"]),
        ("1 sea lion\n0 猫\n2\ta, b\n3\u00a07\n", ["猫", "sea lion", "a, b", "7"]),
        ("1 yuan\n5 yuan\n2 yuan\n3 yuan\n", ["1 yuan", "5 yuan", "2 yuan", "3 yuan"]),
    ],
    ids=["names", "ids", "numbers in names"],
)
def test_saved_labels(tmp_path, encode, text, wanted):
    save(tmp_path, giving(SCORES), classifying())
    (tmp_path / "labels.txt").write_bytes(encode(text))
    assert names(tmp_path, labels=tmp_path / "labels.txt") == wanted


def test_labels_that_a_description_points_to(tmp_path):
    save(tmp_path, giving(SCORES), classifying(Topk={"topk": 2, "class_id_map_file": "ids.txt"}))
    assert names(tmp_path) == ["0", "1"]
    (tmp_path / "ids.txt").write_text("0 a\n1 b\n2 c\n3 d\n")
    assert names(tmp_path) == ["a", "b"]


@pytest.mark.parametrize(
    "contents, message",
    [
        (b"a\nb\nc\n", "has 4 classes, but there are 3 labels"),
        (b"\r\n", "has no labels"),
        ("a\nb\n".encode("utf-16-le"), "line 1 has a NUL byte"),
        ("a\n中文\n".encode("gbk"), "line 2 is not UTF-8"),
    ],
)
def test_bad_labels(tmp_path, contents, message):
    save(tmp_path, giving(SCORES), classifying())
    (tmp_path / "labels.txt").write_bytes(contents)
    with pytest.raises(paddle_ops.Error, match=message):
        names(tmp_path, labels=tmp_path / "labels.txt")


@every_saving
@pytest.mark.parametrize(
    "name, text",
    [
        ("DICT.TXT", 'a\n#\n中\n　\n"\n'),
        ("DICT.TXT", 'a\n#\n中\n　\n"\n \n'),
        (
            "inference.yml",
            "PostProcess:\n  character_dict:\n  - a\n  - '#'\n  - 中\n  - 　\n  - '\"'\n",
        ),
    ],
    ids=["symbols", "with a space", "YAML"],
)
def test_a_saved_dictionary(tmp_path, encode, name, text):
    save(tmp_path, spelling([1, 2, 6, 3, 4, 5], 7))
    (tmp_path / name).write_bytes(encode(text))
    assert read(tmp_path) == read(tmp_path, tmp_path / name) == 'a# 中　"'


def test_a_space_that_an_editor_has_trimmed(tmp_path):
    save(tmp_path, spelling([1, 2, 3], 5))
    (tmp_path / "dict.txt").write_text("a\n\nb\n")
    assert read(tmp_path) == "a b"


@pytest.mark.parametrize(
    "contents, message",
    [
        (b"a\nb\n", "has 5 classes and so needs 3 or 4 symbols"),
        (b"a\nb\nc\nd\ne\n", "has 5 classes and so needs 3 or 4 symbols"),
        (b"a\n\nb\nc\n", "line 2 of .* is empty"),
        (b"0\ta\n1\tb\n2\tc\n", "entry 1 of .* is more than one symbol"),
        ("a\nb\n中\n".encode("gbk"), "line 3 is not UTF-8"),
    ],
)
def test_a_dictionary_that_would_be_misread(tmp_path, contents, message):
    save(tmp_path, spelling([1], 5))
    (tmp_path / "dict.txt").write_bytes(contents)
    with pytest.raises(paddle_ops.Error, match=message):
        read(tmp_path)


def resizing(**settings):
    return detecting({"type": "Resize", "target_size": 8} | settings)


NORMALIZE = {"type": "Normalize"}


@pytest.mark.parametrize(
    "description, message",
    [
        ("", "it is empty"),
        ("Deploy: [\n", "line 2, is not YAML"),
        ("Deploy:\n\ttransforms: []\n", "indent with spaces"),
        ("```yaml\nDeploy:\n", "remove the Markdown fence"),
        ("arch:\u00a0YOLO\nPreprocess: []\n", "line 1 has a no-break space"),
        ("{Preprocess: [], draw_threshold:\u00a00.9}", "has a no-break space"),
        ("Preprocess:\n- target_size: [8, 8]\n", "line 2: type is missing"),
        ("[" * 100, "nests deeper"),
        ("Model: YOLOv3\n", "none of PreProcess, Preprocess and Deploy"),
        ("Deploy:\n  model: a\n", "transforms is missing"),
        ("Preprocess: []\nPreprocess: []\n", "line 2: Preprocess is given twice"),
        ("Preprocess: []\n<<: {draw_threshold: 0.9}\n", "merge key"),
        ("Preprocess:\n- type: Permute\n- type: Sharpen\n", "line 3: the step 'Sharpen' is not"),
        (classifying({"RandCropImage": {"size": 8}}), "the step 'RandCropImage'"),
        (classifying(NormalizeFeatures=None), "the step 'NormalizeFeatures'"),
        (classifying(Topk={"topk": 0}), "a count is a whole number from 1, not 0"),
        (classifying({"DecodeImage": {"img_mode": "GRAY"}}), "the img_mode 'GRAY'"),
        (classifying({"ResizeImage": {"size": 8, "backend": "tf"}}), "the backend 'tf'"),
        (classifying({"NormalizeImage": {"scale": "1/0"}}), "scale must be a number, not '1/0'"),
        (segmenting({"type": "RandomBlur"}), "the step 'RandomBlur'"),
        (segmenting(NORMALIZE | {"std": [1, 0, 1]}), "std must not be 0"),
        (segmenting(NORMALIZE | {"mean": [1, 2]}), "3 channels, not 2"),
        (segmenting(NORMALIZE | {"mean": "0,5"}), "mean must be a number, not '0,5'"),
        (detecting(NORMALIZE, {"type": "Pad", "size": 8}), "'Pad' is not supported after"),
        (detecting({"type": "WarpAffine"}), "WarpAffine needs keep_res: true"),
        (detecting(layout_nms=True), "the setting 'layout_nms'"),
        (resizing(target_size="6 4"), "target_size must be a number, not '6 4'"),
        (resizing(target_size=[0, 8]), "a side has 1 to 16384"),
        (resizing(target_size=None), "target_size must be a number"),
        (resizing(interp=9), "the interpolation '9'"),
        (resizing(keep_ratio="maybe"), "keep_ratio must be true or false"),
        (resizing(antialias=True), "the setting 'antialias'"),
    ],
)
def test_a_bad_description(tmp_path, description, message):
    save(tmp_path, giving(SCORES), description)
    with pytest.raises(paddle_ops.Error, match=r"inference\.yml.*" + re.escape(message)):
        paddle_ops.vision.PictureModel(tmp_path)


COLOR = np.uint8([200, 100, 50])
STANDARD = (COLOR / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]


@pytest.mark.parametrize(
    "name, size, pixel",
    [
        ("layout_plus_l", (800, 800), COLOR / 255),
        ("picodet_416", (416, 416), STANDARD),
        ("ppyoloe_768", (768, 768), COLOR / 255),
        ("textline_ori", (160, 80), STANDARD),
        ("yolo_608_legacy", (608, 608), STANDARD),
        ("yolo_keep_ratio", (768, 352), STANDARD),
    ],
)
def test_real_descriptions(shared, tmp_path, name, size, pixel):
    text = (shared / "descriptions" / f"{name}.yml").read_text(encoding="utf-8")
    got = fed(tmp_path, text, np.tile(COLOR, (30, 70, 1)), corner=True)
    assert got[0] == size
    np.testing.assert_allclose(got[1][0, 0], pixel, atol=1e-5)


def test_a_real_segmenters_description(shared, tmp_path):
    save(tmp_path, measuring_segmenter())
    description = shared / "descriptions" / "seg_ppliteseg.yml"
    assert predict(tmp_path, noise(7, 3), description=description).mask[0, 0] == 7 * 256 + 3


@pytest.mark.parametrize("name", ["ocr_det_v5_server", "ocr_rec_v5_vietnamese"])
def test_descriptions_for_ocr_point_to_that_command(shared, tmp_path, name):
    save(tmp_path, giving(SCORES))
    with pytest.raises(paddle_ops.Error, match="which `paddle-ops ocr` runs"):
        paddle_ops.vision.PictureModel(
            tmp_path, description=shared / "descriptions" / f"{name}.yml"
        )


def test_a_real_dictionary_in_yaml(shared, tmp_path):
    text = (shared / "descriptions" / "ocr_rec_v5_vietnamese.yml").read_text(encoding="utf-8")
    entries = [line[4:] for line in text.split("character_dict:\n")[1].splitlines()]
    symbols = [each[1] if each.startswith("'") else each for each in entries]
    ids = [i for i, symbol in enumerate(symbols, 1) if symbol != " "]
    save(tmp_path, spelling(ids, len(symbols) + 2), text)
    assert read(tmp_path) == "".join(symbols).replace(" ", "")
