"""Pages of known text, and how well `paddle-ops ocr` reads them."""

import random
import re
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from runtimes import ROOT, RUNNER

SIDE = 640
LINE_HEIGHT, LINE_WIDTH = 32, 480
WORDS = re.findall(r"[A-Za-z]{3,10}", (ROOT / "LICENSE").read_text(encoding="utf-8"))


class Page:
    def __init__(self, seed: int) -> None:
        draw = random.Random(seed)
        self.picture = Image.new("RGB", (SIDE, SIDE), (draw.randint(215, 255),) * 3)
        self.text = ""
        self.boxes = []
        pen = ImageDraw.Draw(self.picture)
        for top in range(20, SIDE - 50, 54):
            font = ImageFont.load_default(draw.randint(18, 30))
            words = [draw.choice(WORDS), draw.choice(WORDS), str(draw.randint(10, 99999))]
            draw.shuffle(words)
            line, corner = " ".join(words), (draw.randint(10, 80), top)
            pen.text(corner, line, font=font, fill=(draw.randint(0, 70),) * 3)
            self.boxes.append(pen.textbbox(corner, line, font=font))
            self.text += "".join(words)

    def detector_input(self) -> Any:
        pixels = np.asarray(self.picture)[:, :, ::-1] / 255
        return ((pixels - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]).transpose(2, 0, 1)

    def recogniser_inputs(self) -> Any:
        lines = np.zeros((len(self.boxes), 3, LINE_HEIGHT, LINE_WIDTH))
        for line, (left, top, right, bottom) in zip(lines, self.boxes, strict=True):
            crop = self.picture.crop((left - 5, top - 5, right + 5, bottom + 5))
            width = min(LINE_WIDTH, round(LINE_HEIGHT * crop.width / crop.height))
            pixels = np.asarray(crop.resize((width, LINE_HEIGHT)))[:, :, ::-1]
            line[:, :, :width] = pixels.transpose(2, 0, 1) / 127.5 - 1
        return lines


def calibration_samples() -> tuple[Any, Any]:
    """For a detector and for a recogniser. No page of these is read in the test."""
    pages = [Page(seed) for seed in range(8)]
    return (
        np.stack([page.detector_input() for page in pages]).astype(np.float32),
        np.concatenate([page.recogniser_inputs() for page in pages]).astype(np.float32),
    )


def edit_distance(first: str, second: str) -> int:
    row = list(range(len(second) + 1))
    for i, a in enumerate(first):
        above, row = row, [i + 1]
        for j, b in enumerate(second):
            row.append(min(above[j + 1] + 1, row[j] + 1, above[j] + (a != b)))
    return row[-1]


def character_error_rate(
    detector: Path, recogniser: Path, dictionary: Path, folder: Path, *more: str
) -> float:
    """In percent, over 20 pages, with the spaces left out."""
    errors = characters = 0
    for page in (Page(seed) for seed in range(100, 120)):
        page.picture.save(folder / "page.png")
        flags = [f"--det={detector}", f"--rec={recogniser}", f"--dict={dictionary}"]
        command = [str(RUNNER), "ocr", str(folder / "page.png"), *flags, *more]
        read = "".join(subprocess.check_output(command, text=True).split())
        errors += edit_distance(read, page.text)
        characters += len(page.text)
    return 100 * errors / characters
