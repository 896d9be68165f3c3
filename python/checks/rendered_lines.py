"""Labelled lines in styles that the downloaded recognisers read badly."""

import random
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from rendered_pages import FONTS

# The ends of each segment, in a cell that is one wide and two high.
ENDS = {
    "a": (0, 0, 1, 0),
    "b": (1, 0, 1, 1),
    "c": (1, 1, 1, 2),
    "d": (0, 2, 1, 2),
    "e": (0, 1, 0, 2),
    "f": (0, 0, 0, 1),
    "g": (0, 1, 1, 1),
}
LIT = "abcdef bc abdeg abcdg bcfg acdfg acdefg abc abcdefg abcdfg g".split()
SEGMENTS = dict(zip("0123456789-", LIT, strict=True))
# A ground and its ink.
LCD, RECEIPT = ((165, 180, 155), (30, 35, 35)), ((235, 232, 225), (60, 55, 110))
LEDS = [((25, 15, 15), (255, 60, 40)), ((10, 20, 15), (70, 240, 110))]


def photograph(ink: Any, colours: Any, draw: random.Random) -> Any:
    """Slants a mask of ink, and gives it colours, a size, blur and noise."""
    slant = draw.uniform(0, 0.15)
    room = round(slant * ink.height)
    shear = (1, slant, -room, 0, 1, 0)
    size = (ink.width + room, ink.height)
    ink = ink.transform(size, Image.Transform.AFFINE, shear, Image.Resampling.BILINEAR)
    height = draw.randint(32, 56)
    ink = ink.resize((round(ink.width * height / ink.height), height), Image.Resampling.LANCZOS)
    ink = ink.filter(ImageFilter.GaussianBlur(draw.uniform(0, 0.8)))
    noise = np.random.default_rng(draw.getrandbits(32))
    ground, colour = np.array(colours) + noise.uniform(-20, 20, (2, 3))
    pixels = ground + np.asarray(ink)[..., None] / 255 * (colour - ground)
    pixels += noise.normal(0, draw.uniform(1, 6), pixels.shape)
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def seven_segments(draw: random.Random) -> tuple[str, Any]:
    """A meter's reading. As on a real display, the segments that are off show faintly."""
    cells = draw.choice(["", "", "", "-"]) + "".join(
        draw.choices("0123456789", k=draw.randint(3, 6))
    )
    point = draw.randint(2, len(cells) + 1)
    width, half, stroke = draw.uniform(32, 44), 38, draw.uniform(4, 6.5)
    gap, pitch, faint = draw.uniform(1.5, 4), width + draw.uniform(32, 40), draw.randint(15, 55)
    left, top = draw.uniform(12, 24), draw.uniform(12, 20)
    size = (round(2 * left + pitch * (len(cells) - 1) + width), round(2 * (half + top)))
    ink = Image.new("L", size)
    pen = ImageDraw.Draw(ink)
    for i, cell in enumerate(cells):
        x = left + i * pitch
        for name, ends in ENDS.items():
            start, end = np.reshape(ends, (2, 2)) * (width, half) + (x, top)
            along = (end - start) / np.linalg.norm(end - start)
            start, end = start + gap * along, end - gap * along
            bevel, side = stroke * along, stroke * along[::-1]
            corners = [start, start + bevel + side, end - bevel + side]
            corners += [end, end - bevel - side, start + bevel - side]
            pen.polygon([tuple(each) for each in corners], 255 if name in SEGMENTS[cell] else faint)
        if i == point:
            pen.circle((x - (pitch - width) / 2, top + 2 * half), stroke + 0.5, 255)
    text = cells if point >= len(cells) else f"{cells[:point]}.{cells[point:]}"
    return text, photograph(ink, draw.choice([LCD, LCD, *LEDS]), draw)


def dot_matrix(draw: random.Random) -> tuple[str, Any]:
    """A batch code from a printer with few pins, some of whose dots are missing."""
    letters = "".join(draw.choices("ABCDEFGHJKLMNPRSTUVWXYZ", k=draw.randint(2, 3)))
    text = f"{letters}{draw.choice('-/:')}{draw.randint(10, 9999)}"
    font = ImageFont.truetype(FONTS / "dejavu/DejaVuSansMono.ttf", 11)
    grid = Image.new("1", (8 * len(text) + 2, 12))
    for i, symbol in enumerate(text):
        ImageDraw.Draw(grid).text((2 + 8 * i, 10), symbol, 1, font, "ls")
    pitch, radius = 9, draw.uniform(2, 3.2)
    ink = Image.new("L", (pitch * grid.width, pitch * grid.height))
    for y, x in np.argwhere(np.asarray(grid)):
        if draw.random() > 0.04:
            centre = [pitch * (each + 0.5) + draw.uniform(-1, 1) for each in (x, y)]
            ImageDraw.Draw(ink).circle(centre, radius, draw.randint(170, 255))
    return text, photograph(ink, draw.choice([RECEIPT, RECEIPT, *LEDS]), draw)


STYLES: dict[str, Callable[[random.Random], tuple[str, Any]]] = {
    "segments": seven_segments,
    "dots": dot_matrix,
}


def write_sets(folder: Path, style: str, seed: int, **counts: int) -> None:
    """Writes NAME.txt and a folder NAME for each count. No text comes twice in them all."""
    draw = random.Random(f"{style} {seed}")
    seen = set()
    for name, count in counts.items():
        (folder / name).mkdir(parents=True)
        lines: list[str] = []
        while len(lines) < count:
            text, picture = STYLES[style](draw)
            if text not in seen:
                seen.add(text)
                picture.save(folder / name / f"{len(lines)}.jpg", quality=90)
                lines.append(f"{name}/{len(lines)}.jpg\t{text}\n")
        (folder / f"{name}.txt").write_text("".join(lines), encoding="utf-8")
