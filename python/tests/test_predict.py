"""`paddle-ops predict` and PictureModel: what a model is fed, and what becomes of its outputs."""

import json
import re

import numpy as np
import pytest
from picture_programs import (
    PADDLEX,
    brightest_channel,
    classifying,
    command,
    detecting,
    fed,
    giving,
    measuring_segmenter,
    noise,
    predict,
    save,
    segmenting,
)
from PIL import Image
from programs import tensor

import paddle_ops

pytest.importorskip("paddle_ops._vision")

SIZES = {"im_shape": 2, "scale_factor": 2}
MEAN, STD = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
PILLOW = {"nearest": 0, "lanczos": 1, "bilinear": 2, "bicubic": 3}


def close(got, wanted, tolerance=1e-4):
    np.testing.assert_allclose(got, wanted, rtol=0, atol=tolerance)


def edges(answer):
    return [(box.label, *box.box[0], *box.box[2]) for box in answer.boxes]


def test_a_classifier_gets_the_normalised_centre(tmp_path):
    picture = noise(12, 8)
    steps = classifying(
        {"ResizeImage": {"resize_short": 8}},
        {"CropImage": {"size": [5, 4]}},
        {"NormalizeImage": {"scale": "1.0/255.0", "order": ""}},
        {"ToCHWImage": None},
    )
    close(fed(tmp_path, steps, picture)[1], (picture[2:6, 3:8] / 255 - MEAN) / STD)


@pytest.mark.parametrize("decoding", [{"to_rgb": False}, {"img_mode": "BGR"}])
def test_blue_may_come_first(tmp_path, decoding):
    picture = noise(3, 2)
    close(fed(tmp_path, classifying({"DecodeImage": decoding}), picture)[1], picture[..., ::-1])


@pytest.mark.parametrize("size", [(7, 5), (31, 40)])
@pytest.mark.parametrize("name", [*PILLOW, *PILLOW.values()])
def test_pillows_filters(tmp_path, name, size):
    # Pillow clips between its two passes, so these levels leave room to overshoot.
    picture = noise(20, 16) // 2 + 64
    steps = classifying({"ResizeImage": {"size": size, "backend": "PIL", "interpolation": name}})
    wanted = Image.fromarray(picture).resize(size, PILLOW.get(name, name))
    close(fed(tmp_path, steps, picture)[1], wanted, 1)


@pytest.mark.parametrize(
    "interp, wanted",
    [
        (0, [40, 100]),
        (1, [120, 130]),
        # Cubic's weights halfway between pixels are 19/32 and -3/32, and the edge repeats.
        (2, [(19 * 240 - 3 * (40 + 100)) / 32, (19 * 260 - 3 * (200 + 160)) / 32]),
        (3, [120, 130]),
    ],
)
def test_opencvs_filters(tmp_path, interp, wanted):
    picture = np.array([[[level] * 3 for level in (40, 200, 100, 160)]], np.uint8)
    resize = {"type": "Resize", "target_size": [1, 2], "keep_ratio": False, "interp": interp}
    close(fed(tmp_path, detecting(resize), picture)[1][0, :, 0], wanted, 0.5)


def test_area_blends_two_pixels_at_most_where_a_side_grows(tmp_path):
    picture = np.array([[[level] * 3 for level in (0, 90, 240)]], np.uint8)
    for height, wanted in (1, 110), (2, 60):
        resize = {"type": "Resize", "target_size": [height, 1], "keep_ratio": False, "interp": 3}
        close(fed(tmp_path, detecting(resize), picture)[1], np.full((height, 1, 3), wanted))


@pytest.mark.parametrize(
    "toolkit, settings, told",
    [
        ({}, {"keep_ratio": False}, [20, 30, 20 / 7, 30 / 11]),
        ({}, {}, [19, 30, 30 / 11, 30 / 11]),
        (PADDLEX, {}, [20, 30, 20 / 7, 30 / 11]),
        (PADDLEX, {"keep_ratio": True}, [19, 30, 19 / 7, 30 / 11]),
    ],
)
def test_a_detector_is_told_its_sizes(tmp_path, toolkit, settings, told):
    steps = detecting(
        {"type": "Resize", "target_size": [20, 30], **settings},
        {"type": "NormalizeImage", "mean": [1, 1, 1], "std": [1, 2, 4], "is_scale": False},
        {"type": "Permute"},
        {"type": "PadStride", "stride": 8},
        **toolkit,
    )
    got = fed(tmp_path, steps, np.full((7, 11, 3), 9, np.uint8), told=SIZES)
    wanted = np.zeros((24, 32, 3))
    wanted[: told[0], : told[1]] = [8, 4, 2]
    close(got[1], wanted)
    close(got[2], told)


def test_old_detectors(tmp_path):
    steps = [
        {"type": "Normalize", "mean": [1, 2, 3], "std": [1, 1, 1], "is_scale": False},
        {"type": "Resize", "target_size": 6, "max_size": 20, "interp": 1, "use_cv2": True},
        {"type": "Permute", "to_bgr": True, "channel_first": True},
    ]
    picture = np.tile(np.uint8([10, 20, 30]), (2, 4, 1))
    told = {"im_info": 3, "im_shape": 3, "im_size": 2, "scale_factor": 4}
    size, planes, sizes = fed(tmp_path, detecting(*steps, arch="RCNN"), picture, told=told)
    assert (size, planes[0, 0].tolist()) == ((12, 6), [27, 18, 9])
    assert sizes == [6, 12, 3, 2, 4, 1, 2, 4, 3, 3, 3, 3]
    assert fed(tmp_path, detecting(*steps, arch="YOLO"), picture)[0] == (6, 6)
    steps[1]["image_shape"] = [6, 20]
    assert fed(tmp_path, detecting(*steps, arch="RCNN"), picture)[0] == (20, 20)


@pytest.mark.parametrize(
    "step, size, place, fill, is_bgr",
    [
        ({"type": "Pad", "size": [6, 8]}, (8, 6), (0, 0), 114, False),
        ({"type": "Pad", "size": 8, "fill_value": [1, 2, 3]}, (8, 8), (0, 0), [1, 2, 3], False),
        ({"type": "LetterBoxResize", "target_size": [3, 10]}, (10, 3), (2, 0), 128, False),
        ({"type": "WarpAffine", "keep_res": True}, (32, 32), (14, 15), 0, True),
    ],
)
def test_frames(tmp_path, step, size, place, fill, is_bgr):
    picture = noise(5, 3)
    wanted = np.full((*size[::-1], 3), fill)
    wanted[place[1] :, place[0] :][:3, :5] = picture[..., ::-1] if is_bgr else picture
    _, planes, told = fed(tmp_path, detecting(step), picture, told=SIZES)
    close(planes, wanted)
    assert told == [3, 5, 1, 1]


@pytest.mark.parametrize(
    "toolkit, step, size",
    [
        ({}, {"type": "Resize", "target_size": [70, 50]}, (70, 50)),
        ({}, {"type": "Resize", "target_size": [70, 50], "keep_ratio": True}, (70, 35)),
        (PADDLEX, {"type": "Resize", "target_size": [70, 50]}, (96, 64)),
        (PADDLEX, {"type": "Resize", "target_size": [70, 50], "size_divisor": None}, (70, 35)),
        (PADDLEX, {"type": "Resize", "target_size": -1}, (40, 20)),
        ({}, {"type": "ResizeByLong", "long_size": 10}, (10, 5)),
        ({}, {"type": "ResizeByShort", "short_size": 10}, (20, 10)),
        ({}, {"type": "ResizeByShort", "short_size": 10, "max_size": 15}, (14, 7)),
        ({}, {"type": "LimitLong", "max_long": 30}, (30, 15)),
        ({}, {"type": "LimitLong", "min_long": 30}, (40, 20)),
        ({}, {"type": "Padding", "target_size": [50, 30]}, (50, 30)),
    ],
)
def test_a_segmenters_size(tmp_path, toolkit, step, size):
    save(tmp_path, measuring_segmenter(), segmenting(step, {"type": "Normalize"}, **toolkit))
    mask = predict(tmp_path, noise(40, 20)).mask
    assert (mask.shape, divmod(int(mask[0, 0]), 256)) == ((20, 40), size)


def test_a_mask_leaves_out_the_padding(tmp_path):
    padding = {"type": "Padding", "target_size": [16, 16]}
    normalize = {"type": "Normalize", "mean": [0, 0.25, 0.5], "std": [1, 0.75, 0.5]}
    save(tmp_path, brightest_channel(), segmenting(padding, normalize))
    picture = noise(9, 7) // 2 * 2
    scores = (picture / 255 - normalize["mean"]) / normalize["std"]
    assert predict(tmp_path, picture).mask.tolist() == scores.argmax(2).tolist()


@pytest.mark.parametrize(
    "output, wanted",
    [
        ([[[3, 300]]], [3, 3, 3, 300, 300]),
        ([[[[3, 300]]]], [3, 3, 3, 300, 300]),
        ([[[[0.0, 0.7]]]], [0, 0, 0, 1, 1]),
        ([[[[0.0, 0.0]], [[-2.0, 9.0]]]], [0, 0, 1, 1, 1]),
    ],
)
def test_a_mask_has_the_pictures_size(tmp_path, output, wanted):
    save(tmp_path, giving(output), segmenting({"type": "Normalize"}))
    assert predict(tmp_path, noise(5, 2)).mask.tolist() == [wanted] * 2


@pytest.mark.parametrize(
    "result, settings, wanted",
    [
        ({"Topk": {"topk": 2, "label_list": ["a", "b", "c"]}}, {}, [("c", 0.75), ("a", 0.5)]),
        ({"Topk": {"topk": 2, "label_list": ["a"]}}, {"top": 1}, [("2", 0.75)]),
        ({"name": "Topk", "topk": [1, 9]}, {}, [("2", 0.75), ("0", 0.5), ("1", -2)]),
        ({}, {"min_score": 0.5}, [("2", 0.75), ("0", 0.5)]),
        ({"MultiLabelThreshOutput": {"threshold": 0.5}}, {}, [("2", 0.75)]),
        ({"main_indicator": "Topk", "Topk": {}, "Other": {}}, {}, [("2", 0.75)]),
    ],
)
def test_labels(tmp_path, result, settings, wanted):
    save(tmp_path, giving([[0.5, -2, 0.75]]), classifying(**result))
    labels = predict(tmp_path, noise(2, 2), **settings).labels
    assert [(each.label, each.score) for each in labels] == wanted


@pytest.mark.parametrize("threshold, wanted", [(0.25, ("yes", 0.25)), (0.5, ("no", 0.75))])
def test_a_threshold_between_two_classes(tmp_path, threshold, wanted):
    result = {"threshold": threshold, "label_0": "no", "label_1": "yes"}
    save(tmp_path, giving([[0.75, 0.25]]), classifying(ThreshOutput=result))
    assert [(each.label, each.score) for each in predict(tmp_path, noise(2, 2)).labels] == [wanted]


ROWS = [
    [0, 0.6, -5, 2, 30, 8],
    [1, 0.9, 1, 2, 3, 4],
    [0, 0.5, 1, 2, 3, 4],
    [-1, 0.9, 1, 2, 3, 4],
    [0, 0.9, 25, 2, 30, 4],
]


@pytest.mark.parametrize(
    "outputs, told, wanted",
    [
        ([ROWS, [5]], SIZES, [("b", 1, 2, 3, 4), ("a", 0, 2, 20, 8)]),
        ([[[-1.0]]], SIZES, []),
        ([[[0, 0.9, 0.1, 0.2, 0.5, 1]]], {}, [("a", 2, 2, 10, 10)]),
        (
            [[[0, 0.9, 1, 2, 3, 4, 7], [1, 0.6, 1, 2, 3, 4, 2]]],
            SIZES,
            [("b", 1, 2, 3, 4), ("a", 1, 2, 3, 4)],
        ),
        (
            [[[[0.0, 0, 8, 8], [0, 0, 8, 7], [8, 8, 16, 16]]], [[[0.9, 0.8, 0.7], [0, 0.6, 0]]]],
            {},
            [("a", 0, 0, 10, 5), ("a", 10, 5, 20, 10), ("b", 0, 0, 10, 4.4)],
        ),
        (
            [[[[0, 0], [0, 0.9], [0, 0], [0, 0]]], [[[0.0, 0.0] * 4] * 4]],
            {},
            [("b", 10, 0, 20, 5)],
        ),
    ],
    ids=["rows", "nothing", "fractions", "reading order", "anchors", "levels"],
)
def test_boxes(tmp_path, outputs, told, wanted):
    resize = {"type": "Resize", "target_size": 16, "keep_ratio": False}
    description = detecting(resize, label_list=["a", "b"], fpn_stride=[8])
    save(tmp_path, giving(*outputs, told=told), description)
    assert edges(predict(tmp_path, noise(20, 10))) == wanted


def test_boxes_leave_out_a_frame(tmp_path):
    frame = {"type": "LetterBoxResize", "target_size": [40, 40]}
    save(tmp_path, giving([[[4.0, 12, 20, 30]]], [[[0.9]]]), detecting(frame))
    assert edges(predict(tmp_path, noise(20, 10))) == [("0", 2, 1, 10, 10)]


def test_a_rotated_box(tmp_path):
    save(tmp_path, giving([[0, 0.9, 2, -1, 4, 1, 2, 3, 0, 1]], told=SIZES), detecting())
    (box,) = predict(tmp_path, noise(9, 9)).boxes
    assert (box.rotated, box.box) == (True, [[2, -1], [4, 1], [2, 3], [0, 1]])


@pytest.mark.parametrize(
    "toolkit, count, wanted",
    [(PADDLEX, 2, ["text"]), (PADDLEX, 1, ["image"]), ({}, 2, ["image", "text"])],
)
def test_paddlex_drops_an_image_that_is_the_page(tmp_path, toolkit, count, wanted):
    rows = [[0, 0.9, 0, 0, 10, 10], [1, 0.8, 0, 0, 10, 10]][:count]
    save(tmp_path, giving(rows, told=SIZES), detecting(label_list=["image", "text"], **toolkit))
    assert [box.label for box in predict(tmp_path, noise(10, 10)).boxes] == wanted


@pytest.mark.parametrize(
    "outputs, description, message",
    [
        ([[2], [0, 1]], detecting(), "not rows of boxes"),
        ([np.ones((3, 5))], detecting(), "not rows of boxes"),
        ([np.ones((1, 3, 9))], detecting(), "export it with its post-processing"),
        ([np.ones((1, 2, 3, 3))], classifying(), "not a row of scores"),
        ([np.ones((1, 3))], classifying(ThreshOutput={}), "needs 2 classes"),
        ([np.ones((1, 3))], classifying({"CropImage": {"size": 9}}), "cannot be cropped"),
        ([np.ones((1, 3))], classifying({"ResizeImage": {"size": 9000}}), "64 million"),
        ([np.ones((1, 3))], segmenting(), "not a map of classes"),
        ([[[[-1]]]], segmenting(), "classes from -1"),
        ([[[[[2.5]]]]], segmenting(), "nor one of probabilities"),
        ([[[[[0.02]]]]], segmenting(**PADDLEX), "nor one of probabilities"),
    ],
)
def test_an_output_that_would_be_misread_is_refused(tmp_path, outputs, description, message):
    save(tmp_path, giving(*outputs), description)
    assert message in str(predict(tmp_path, noise(4, 4)).error)


def test_settings_stand_in_for_a_description(tmp_path):
    picture = noise(3, 2)
    planes = fed(tmp_path, None, picture, mean=[0.1, 0.2, 0.3], std=0.5, bgr=True)[1]
    close(planes, (picture[..., ::-1] / 255 - [0.1, 0.2, 0.3]) / 0.5)
    declared = tensor("image", shape=(-1, 3, 4, 6))
    assert fed(tmp_path, None, picture, image=declared, mean=0, std=1)[0] == (6, 4)
    assert fed(tmp_path, None, picture, image=declared, mean=0, std=1, size=(2, 5))[0] == (2, 5)


def test_a_size_keeps_the_filter_and_the_stride(tmp_path):
    steps = detecting(
        {"type": "Resize", "target_size": 99, "interp": 0}, {"type": "PadStride", "stride": 8}
    )
    picture = noise(3, 2)
    size, planes, _ = fed(tmp_path, steps, picture, size=(6, 4))
    assert size == (8, 8)
    close(planes[:4, :6], picture.repeat(2, 0).repeat(2, 1))


@pytest.mark.parametrize(
    "description, settings, message",
    [
        (None, {}, "give --description=FILE, or --mean"),
        (classifying(), {"mean": 0}, "both the mean and the std"),
        (classifying(), {"mean": 0, "std": [1, 0, 1]}, "std must not be 0"),
        (classifying(), {"mean": float("nan"), "std": 1}, "mean"),
        (classifying(), {"min_score": float("nan")}, "min_score"),
        (classifying(), {"size": [1, 2, 3]}, "size has 2 numbers"),
        (classifying(), {"description": "absent.yml"}, "absent.yml"),
        (classifying(), {"labels": "absent.txt"}, "absent.txt"),
        (detecting(), {"top": 3}, "only for classifiers"),
        (segmenting(), {"min_score": 0.1}, "not for segmenters"),
    ],
)
def test_bad_settings(tmp_path, description, settings, message):
    save(tmp_path, giving([[1.0]]), description)
    with pytest.raises(paddle_ops.Error, match=re.escape(message)):
        paddle_ops.vision.PictureModel(tmp_path, **settings)


def test_a_model_that_takes_no_picture(tmp_path, linear_folder):
    with pytest.raises(paddle_ops.Error, match="three planes of colour"):
        paddle_ops.vision.PictureModel(linear_folder, mean=0, std=1)
    save(tmp_path, giving([[1.0]], told={"points": 2}), classifying())
    with pytest.raises(paddle_ops.Error, match="'image' and 'points'"):
        paddle_ops.vision.PictureModel(tmp_path)


@pytest.fixture
def picture_file(tmp_path):
    Image.fromarray(noise(20, 10)).save(tmp_path / "a 图.png")
    return tmp_path / "a 图.png"


def test_the_command_prints_text_and_json(tmp_path, picture_file):
    model = save(tmp_path / "m", giving(ROWS, told=SIZES), detecting(label_list=["a", "猫"]))
    text = "猫\t0.9000\t1.0,2.0\t3.0,2.0\t3.0,4.0\t1.0,4.0\n"
    assert command("predict", model, picture_file, "--min_score=0.7") == (0, text, "")
    status, output, _ = command("predict", model, picture_file, "--min_score=0.7", "--json")
    box = {"id": 1, "label": "猫", "score": 0.9, "box": [[1, 2], [3, 2], [3, 4], [1, 4]]}
    wanted = {"file": str(picture_file), "page": 1, "width": 20, "height": 10, "boxes": [box]}
    record = json.loads(output)
    assert (status, {key: record[key] for key in wanted}) == (0, wanted)


def test_the_command_takes_flags_for_a_description(tmp_path, picture_file):
    model = save(tmp_path / "m", brightest_channel())
    (tmp_path / "names.txt").write_text("blue\ngreen\nred\n")
    flags = ["--mean=0", "--std=1, 1, 1", "--bgr", "--size=20x10", f"--labels={tmp_path}/names.txt"]
    out = tmp_path / "out"
    status, _, errors = command("predict", model, picture_file, *flags, f"--output_dir={out}")
    assert (status, errors) == (0, "")
    wanted = noise(20, 10)[..., ::-1].argmax(2)
    (mask,) = out.rglob("*mask*.png")
    assert np.array(Image.open(mask)).tolist() == wanted.tolist()
    lines = [
        f"{name}\t{np.mean(wanted == i):.4f}" for i, name in enumerate(["blue", "green", "red"])
    ]
    assert command("predict", model, picture_file, *flags)[1].splitlines() == lines


@pytest.mark.parametrize(
    "flag, message",
    [
        ("--size=640 480", "--size takes a value such as 640x480"),
        ("--size=", "--size takes"),
        ("--size=0x5", "must be positive"),
        ("--mean=1,2", "--mean takes"),
        ("--std=nan", "--std takes"),
        ("--top=0", "top must be positive"),
        ("--min_score=nan", "min_score must be finite"),
    ],
)
def test_bad_flags(tmp_path, picture_file, flag, message):
    model = save(tmp_path / "m", giving([[1.0]]), classifying())
    status, output, errors = command("predict", model, picture_file, flag)
    assert (status, output, errors.count("\n")) == (1, "", 1)
    assert message in errors


def test_a_trained_classifier(shared):
    """The classifier of directions is an older model of the described task."""
    word = np.array(Image.open(shared / "images" / "ch_word_1.jpg").convert("RGB"))
    description = shared / "descriptions" / "textline_ori.yml"
    model = paddle_ops.vision.PictureModel(
        shared / "models" / "ppocr_v2.0_cls",
        description=description,
        size=(192, 48),
        mean=0.5,
        std=0.5,
        bgr=True,
    )
    answers = model([word, word[::-1, ::-1]])
    assert [answer.labels[0].label for answer in answers] == ["0_degree", "180_degree"]


def test_a_trained_detector_without_a_description(shared):
    """BlazeFace is for people's faces, and finds the dog's too. Its boxes are fractions."""
    model = paddle_ops.vision.PictureModel(
        shared / "models" / "blazeface_fluid", mean=MEAN.tolist(), std=STD.tolist()
    )
    cat, dog = model([shared / "models" / "pir_cat_dog" / name for name in ("cat.jpg", "dog.jpg")])
    assert (len(cat.boxes), len(dog.boxes)) == (0, 1)
    close(edges(dog)[0][1:], [362, 69, 505, 259], 5)


def test_labels_that_do_not_fit_are_refused_at_load(shared, tmp_path):
    (tmp_path / "labels.txt").write_text("cat\n")
    with pytest.raises(paddle_ops.Error, match="2 classes, but there are 1 labels"):
        paddle_ops.vision.PictureModel(
            shared / "models" / "pir_cat_dog", mean=0, std=1, labels=tmp_path / "labels.txt"
        )
