"""A picture, saved in any of the ways that people's files are, reads as the clean one does."""

import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image
from rendered_pages import Sheet

import paddle_ops

CLEAN = Sheet(300, 160).write("Parcel", 20, 40, 28).write("4071", 150, 110, 28).picture
GREY = np.asarray(CLEAN.convert("L"))
# How a picture is stored, for each value of the EXIF tag.
STORED = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


def saved(picture, kind, **settings):
    file = io.BytesIO()
    picture.save(file, kind, **settings)
    return file.getvalue()


def in_mode(mode):
    if mode == "I;16":
        return Image.fromarray(GREY.astype(np.uint16) * 257)
    if mode in ("dark ink", "light ink"):
        ink = Image.new("RGBA", CLEAN.size, "black" if mode == "dark ink" else "white")
        ink.putalpha(Image.fromarray(np.where(GREY > 240, 0, 255 - GREY).astype(np.uint8)))
        return ink
    return CLEAN.convert(mode, dither=Image.Dither.NONE)


def assert_is_clean(pages):
    (page,) = pages
    assert page.text == "Parcel\n4071"
    assert (page.record["width"], page.record["height"]) == CLEAN.size
    centres = [np.mean(line.box, axis=0) for line in page.lines]
    np.testing.assert_allclose(centres, [(62, 40), (186, 110)], atol=5)


@pytest.mark.parametrize(
    ("kind", "mode", "settings"),
    [
        *(("JPEG", mode, {}) for mode in ("RGB", "L", "CMYK")),
        ("JPEG", "RGB", {"progressive": True}),
        *(("PNG", mode, {}) for mode in ("1", "L", "LA", "P", "I;16", "dark ink", "light ink")),
        *(("BMP", mode, {}) for mode in ("1", "L", "P", "RGB", "RGBA")),
        *(("WEBP", mode, {}) for mode in ("RGB", "dark ink")),
        ("WEBP", "RGB", {"lossless": True}),
        *(("TIFF", mode, {}) for mode in ("L", "P", "CMYK", "I;16", "dark ink")),
        ("TIFF", "1", {"compression": "group4"}),
        *(("TIFF", "RGB", {"compression": how}) for how in ("tiff_lzw", "jpeg", "tiff_deflate")),
        ("TIFF", "RGB", {"big_tiff": True}),
        *(("PDF", mode, {"resolution": 300}) for mode in ("1", "RGB", "CMYK")),
    ],
    ids=str,
)
def test_every_format_and_mode(ocr, kind, mode, settings):
    assert_is_clean(ocr(saved(in_mode(mode), kind, **settings)))


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF"])
@pytest.mark.parametrize("orientation", STORED)
def test_exif_orientation(ocr, kind, orientation):
    exif = Image.Exif()
    exif[0x112] = orientation
    assert_is_clean(ocr(saved(CLEAN.transpose(STORED[orientation]), kind, exif=exif)))


@pytest.mark.parametrize("name", ["SCAN.JPG", "really a png.jpg", "发票 1.png", "x", "\udcff.png"])
def test_any_name(ocr, tmp_path, name):
    folder = tmp_path / "扫描 件"
    folder.mkdir()
    (folder / name).write_bytes(saved(CLEAN, "PNG"))
    assert_is_clean(ocr(folder / name))
    assert_is_clean(ocr(folder))


@pytest.mark.parametrize("kind", ["TIFF", "PDF"])
def test_pages_come_in_order(ocr, kind):
    first, *rest = (Sheet(200, 140).write(f"{n}00", 30, 70, 28).picture for n in range(1, 6))
    pages = ocr(saved(first, kind, save_all=True, append_images=rest))
    assert [(page.page, page.text) for page in pages] == [(n, f"{n}00") for n in range(1, 6)]


def pdf_of(page, *objects, catalog=b""):
    """The page is 3 by 1.6 inches, and the objects count from 4. PDFium rebuilds the index."""
    parts = [
        b"<</Type/Catalog/Pages 2 0 R%s>>" % catalog,
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 216 115.2]%s>>" % page,
        *objects,
    ]
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % each for each in enumerate(parts, 1))
    return b"%PDF-1.4\n" + body + b"trailer<</Root 1 0 R>>\n%%EOF"


def stream(keys, data):
    return b"<<%s/Length %d>>stream\n%s\nendstream" % (keys, len(data), data)


def nested_scan(jpeg):
    image = b"/Subtype/Image/Width 300/Height 160/ColorSpace/DeviceRGB/BitsPerComponent 8"
    return pdf_of(
        b"/Contents 4 0 R/Resources<</XObject<</F 5 0 R>>>>",
        stream(b"", b"2 0 0 2 0 0 cm/F Do"),
        stream(
            b"/Subtype/Form/BBox[0 0 108 58]/Resources<</XObject<</I 6 0 R>>>>",
            b"108 0 0 57.6 0 0 cm/I Do",
        ),
        stream(image + b"/Filter/DCTDecode", jpeg),
    )


def test_a_scan_inside_a_form_object_keeps_its_resolution(ocr):
    assert_is_clean(ocr(nested_scan(saved(CLEAN, "JPEG"))))


def test_a_damaged_scan_is_an_error_and_not_a_blank_page(ocr):
    (page,) = ocr(nested_scan(b"not a picture"))
    assert "damaged" in str(page.error)


def test_a_filled_form_shows_its_values(ocr):
    field = b"<</Subtype/Widget/FT/Tx/T(a)/V(Parcel 4071)/F 4/Rect[20 40 200 70]/DA(/H 16 Tf)>>"
    font = b"/DR<</Font<</H<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    form = b"/AcroForm<</Fields[4 0 R]/NeedAppearances true%s>>" % font
    (page,) = ocr(pdf_of(b"/Annots[4 0 R]", field, catalog=form))
    assert page.text == "Parcel 4071"


def test_a_page_of_a_fax_gets_square_pixels(ocr):
    squashed = CLEAN.resize((CLEAN.width, CLEAN.height // 2))
    assert_is_clean(ocr(saved(squashed, "TIFF", dpi=(200, 100))))


def test_a_huge_picture_is_refused_by_its_header(ocr):
    file = saved(CLEAN, "PNG")
    header = b"IHDR" + struct.pack(">II", 100_000, 100_000) + file[24:29]
    (page,) = ocr(file[:12] + header + struct.pack(">I", zlib.crc32(header)) + file[33:])
    assert isinstance(page.error, paddle_ops.ResourceExhaustedError)
    assert "100000x100000 pixels are past the limit of 200000000" in str(page.error)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "BMP", "TIFF", "PDF", "GIF"])
def test_half_a_file_is_an_error(ocr, kind):
    file = saved(CLEAN, kind)
    (page,) = ocr(file[: len(file) // 2])
    assert isinstance(page.error, paddle_ops.BadFileError)
