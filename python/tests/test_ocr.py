"""What OCR reads on pages of known text."""

import io
import threading

import numpy as np
import pytest
import rendered_pages
from rendered_pages import Sheet

import paddle_ops


def read(ocr, sheet):
    (page,) = ocr(np.asarray(sheet.picture))
    return page


def error_rate(sheet, page):
    errors, characters = rendered_pages.count_errors(sheet.lines, page.record["lines"])
    return errors / characters


def note():
    sheet = Sheet(420, 200)
    for row, text in enumerate(["Parcel number 4071", "Sender and address", "Total 96"]):
        sheet.write(text, 30, 45 + 55 * row, 26)
    return sheet


@pytest.mark.parametrize(
    "kind", ["screen", "skewed", "upside down", "sideways", "tiny", "dense", "columns"]
)
def test_a_page_is_read_in_order(ocr, kind):
    sheet = rendered_pages.render(kind, "latin")
    page = read(ocr, sheet)
    assert error_rate(sheet, page) < (0.04 if kind == "tiny" else 0.01)
    known, found = (rendered_pages.plain(each.text) for each in (sheet, page))
    assert rendered_pages.edit_distance(known[:600], found[:600]) < 30


@pytest.mark.parametrize("has_classifier", [True, False])
@pytest.mark.parametrize("degrees", [0, 90, 180, 270, -12])
def test_a_box_starts_where_its_line_does(ocr_models, has_classifier, degrees):
    models = ocr_models if has_classifier else {**ocr_models, "cls": None}
    sheet = note().turned(degrees)
    page = read(paddle_ops.vision.Ocr(**models), sheet)
    assert rendered_pages.plain(page.text) == rendered_pages.plain(sheet.text)
    for known, line in zip(sheet.lines, page.lines, strict=True):
        box = np.array(line.box)
        assert np.linalg.norm((box[0] + box[3]) / 2 - known.start) < 12
        assert np.linalg.norm((box[1] + box[2]) / 2 - known.end) < 12


def test_small_print_on_a_large_scan_is_not_lost(ocr):
    sheet = Sheet(5000, 7000).write("Annual report", 400, 600, 200)
    sheet.write("Subject to the terms of the license", 3900, 6700, 16)
    assert error_rate(sheet, read(ocr, sheet)) < 0.05


@pytest.mark.parametrize("degrees", [0, 2])
def test_a_table_of_lone_digits_is_read_by_rows(ocr, degrees):
    sheet = Sheet(700, 330)
    for row, name in enumerate(["Ann", "Bob", "Dee", "Fay", "Gus", "Hal"]):
        for column, cell in enumerate([name, *sheet.draw.choices("2346789", k=5)]):
            sheet.write(cell, 40 + 110 * column, 50 + 44 * row, 22)
    page = read(ocr, sheet.turned(degrees))
    assert len(page.lines) == 36
    assert rendered_pages.edit_distance(page.text, sheet.text) <= 2


@pytest.mark.parametrize("digit", "679")
def test_a_lone_digit_is_not_turned(ocr, digit):
    assert read(ocr, Sheet(200, 200).write(digit, 80, 100, 48)).text == digit


def test_huge_letters_and_small_ones(ocr):
    sheet = Sheet(1800, 1000).write("SALE", 100, 380, 600).write("ends on Sunday", 100, 900, 20)
    assert read(ocr, sheet).text == sheet.text


def test_faint_print_beside_black_print(ocr):
    sheet = Sheet(2480, 3508).write("Terms of the license", 200, 2000, 18)
    sheet.picture = sheet.picture.point(lambda level: 206 + level // 6)
    assert error_rate(sheet, read(ocr, sheet.write("Heading", 200, 200, 60))) == 0


def test_a_very_long_receipt_is_read_to_its_end(ocr):
    sheet = Sheet(400, 40_000)
    for row in range(20):
        sheet.write(f"Bread {100 + row}", 30, 60 + 2099 * row, 24)
    page = read(ocr, sheet)
    assert (len(page.lines), error_rate(sheet, page)) == (20, 0)


def test_a_very_long_line_is_read_to_its_end(ocr):
    sheet = Sheet(6000, 140)
    sheet.write(sheet.phrase(5900, 24), 30, 70, 24)
    assert error_rate(sheet, read(ocr, sheet)) < 0.01


@pytest.mark.parametrize(
    "shape", [(1, 1), (1, 3000), (3000, 2), (300, 400), (910, 1000), (1700, 1700)]
)
def test_a_blank_picture_has_no_lines(ocr, shape):
    assert [page.lines for page in ocr(np.full(shape, 255, np.uint8))] == [[]]


def test_the_shared_words_are_read_with_a_detector_or_without(ocr, ocr_models, shared):
    pictures = [shared / "images" / name for name in ("en_word_1.png", "en_word_10.png")]
    for reader in (ocr, paddle_ops.vision.Ocr(False, ocr_models["rec"])):
        assert [page.text for page in reader(pictures)] == ["JOINT", "PAIN"]


def test_threads_change_nothing(ocr, ocr_models):
    sheet = note()
    records = [read(paddle_ops.vision.Ocr(**ocr_models, threads=1), sheet).record]
    callers = [
        threading.Thread(target=lambda: records.append(read(ocr, sheet).record)) for _ in range(4)
    ]
    for caller in callers:
        caller.start()
    for caller in callers:
        caller.join()
    assert records == 5 * records[:1]


def test_a_bad_input_has_its_own_answer(ocr, tmp_path):
    pixels = np.asarray(note().picture)
    good, missing, damaged, last = ocr([pixels, tmp_path / "none.png", b"\x89PNG", pixels])
    assert good.error is None and good.text == last.text
    with pytest.raises(FileNotFoundError, match="none.png"):
        _ = missing.text
    assert "cut short" in damaged.record["error"]


def test_a_file_may_be_open_or_in_memory(ocr, shared):
    path = shared / "images" / "en_word_10.png"
    with path.open("rb") as file:
        for source in (file, io.BytesIO(path.read_bytes()), bytearray(path.read_bytes())):
            assert [page.text for page in ocr(source)] == ["PAIN"]


def test_an_endless_input_is_read_as_it_is_asked_for(ocr):
    taken = []

    def pictures():
        while True:
            taken.append(None)
            yield np.zeros((8, 8), np.uint8)

    pages = ocr(pictures())
    assert next(pages).lines == []
    pages.close()
    assert len(taken) < 1000


def test_wrong_arguments_are_refused(ocr, ocr_models):
    Ocr = paddle_ops.vision.Ocr
    with pytest.raises(ValueError, match="hf://PaddlePaddle"):
        Ocr()
    with pytest.raises(paddle_ops.Error, match="is not a text"):
        Ocr(ocr_models["rec"], ocr_models["det"])
    with pytest.raises(ValueError, match="min_score"):
        Ocr(**ocr_models, min_score=2)
    for wrong in (np.zeros((4, 4), np.float32), np.zeros((3, 4, 4), np.uint8), 5):
        with pytest.raises(TypeError):
            list(ocr(wrong))
