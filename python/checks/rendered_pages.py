"""Pages of known text, and how many of their characters a reading gets wrong.

The tests and the comparison with other OCR programs share them.
"""

import math
import random
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

FONTS = Path("/usr/share/fonts/truetype")
SANS, SERIF = FONTS / "dejavu/DejaVuSans.ttf", FONTS / "dejavu/DejaVuSerif.ttf"
CHINESE = FONTS / "wqy/wqy-microhei.ttc"
LICENCE = Path(__file__).resolve().parents[2] / "LICENSE"
WORDS = re.findall(r"[A-Za-z]{2,12}", LICENCE.read_text(encoding="utf-8"))
CHINESE_WORDS = """
我们 今天 公司 产品 服务 客户 合同 日期 金额 地址 电话 银行 账户 发票 数量 单价 名称 规格 说明
会议 报告 项目 计划 质量 安全 管理 技术 研究 发展 市场 经济 文化 教育 学生 老师 图书 城市 交通
天气 温度 时间 工作 生活 健康 医院 运动 音乐 历史 自然 环境 保护 提供 使用 需要 可以 已经 完成
确认 支付 收到 通知 申请 检查 记录 保存 的 和 在 是 了 与 对 为
""".split()

Point = tuple[float, float]


@dataclass(frozen=True)
class KnownLine:
    """Its middle runs from `start` to `end`."""

    text: str
    start: Point
    end: Point


class Sheet:
    def __init__(self, width: int, height: int, script: str = "latin", seed: int = 0) -> None:
        self.picture = Image.new("RGB", (width, height), (250, 249, 245))
        self.lines: list[KnownLine] = []
        self.script = script
        self.draw = random.Random(f"{script} {width} {height} {seed}")

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)

    def font(self, size: int) -> Any:
        latin = SANS if size < 30 else SERIF
        return ImageFont.truetype(latin if self.script == "latin" else CHINESE, size)

    def write(self, text: str, left: float, middle: float, size: int) -> "Sheet":
        font = self.font(size)
        ImageDraw.Draw(self.picture).text((left, middle), text, (25, 25, 30), font, "lm")
        self.lines.append(KnownLine(text, (left, middle), (left + font.getlength(text), middle)))
        return self

    def phrase(self, length: float, size: int) -> str:
        """Words and numbers that fill so many pixels."""
        words, joint = (WORDS, " ") if self.script == "latin" else (CHINESE_WORDS, "")
        font, text = self.font(size), self.draw.choice(words)
        while True:
            is_number = self.draw.random() < 0.08
            word = str(self.draw.randint(10, 9999)) if is_number else self.draw.choice(words)
            if font.getlength(text + joint + word) > length:
                return text
            text += joint + word

    def fill(self, box: Sequence[int], size: int, pitch: float = 1.6, ragged: float = 0) -> "Sheet":
        left, top, right, bottom = box
        for middle in range(top + size, bottom, round(pitch * size)):
            length = (right - left) * (1 - ragged * self.draw.random())
            self.write(self.phrase(length, size), left, middle, size)
        return self

    def turned(self, degrees: float) -> "Sheet":
        """Turns it anticlockwise."""
        before = np.array(self.picture.size) / 2
        self.picture = self.picture.rotate(
            degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=(250, 249, 245)
        )
        cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))

        def move(point: Point) -> Point:
            x, y = np.subtract(point, before)
            width, height = self.picture.size
            return x * cos + y * sin + width / 2, y * cos - x * sin + height / 2

        self.lines = [KnownLine(each.text, move(each.start), move(each.end)) for each in self.lines]
        return self

    def worn(self) -> "Sheet":
        """Blurs it and adds noise, as a scanner does."""
        pixels = np.asarray(self.picture.filter(ImageFilter.GaussianBlur(0.9)), np.float32)
        noise = np.random.default_rng(0).normal(0, 7, (*pixels.shape[:2], 1))
        self.picture = Image.fromarray((0.85 * pixels + 15 + noise).clip(0, 255).astype(np.uint8))
        return self


def screen(sheet: Callable[[int, int], Sheet]) -> Sheet:
    return sheet(1000, 700).fill((40, 30, 960, 660), 22, 1.8, ragged=0.7)


def letter(sheet: Callable[[int, int], Sheet]) -> Sheet:
    """A4 at 300 dpi, in type of 11 points."""
    page = sheet(2480, 3508).fill((250, 250, 1500, 400), 90)
    return page.fill((250, 500, 2230, 3100), 46, 2, ragged=0.4)


def columns(sheet: Callable[[int, int], Sheet]) -> Sheet:
    page = sheet(1654, 1200).fill((120, 60, 1534, 150), 44)
    return page.fill((120, 180, 800, 1120), 26).fill((860, 180, 1534, 1120), 26)


def receipt(sheet: Callable[[int, int], Sheet]) -> Sheet:
    page = sheet(576, 9000)
    for middle in range(60, 8950, 90):
        page.write(page.phrase(340, 24), 24, middle, 24)
        page.write(f"{page.draw.uniform(1, 999):.2f}", 450, middle, 24)
    return page


def small_print(sheet: Callable[[int, int], Sheet]) -> Sheet:
    """A large scan with some large text, and notes that shrinking would lose."""
    page = sheet(5000, 7000).fill((400, 400, 4600, 2400), 160, 2, ragged=0.5)
    return page.fill((400, 6300, 1300, 6560), 16).fill((3600, 4000, 4300, 4150), 14)


KINDS: dict[str, Callable[[Callable[[int, int], Sheet]], Sheet]] = {
    "screen": screen,
    "letter": lambda sheet: letter(sheet).worn(),
    "skewed": lambda sheet: screen(sheet).turned(7),
    "upside down": lambda sheet: screen(sheet).turned(180),
    "sideways": lambda sheet: screen(sheet).turned(90),
    "tiny": lambda sheet: sheet(640, 400).fill((20, 20, 620, 380), 9, 1.7, ragged=0.6),
    "dense": lambda sheet: sheet(1240, 1000).fill((40, 30, 1200, 970), 17, 1.25),
    "columns": columns,
    "receipt": receipt,
    "small print": small_print,
}


def render(kind: str, script: str, seed: int = 0) -> Sheet:
    return KINDS[kind](lambda width, height: Sheet(width, height, script, seed))


def plain(text: str) -> str:
    """Spaces do not count, nor does the width of a bracket."""
    return "".join(unicodedata.normalize("NFKC", text).split())


def edit_distance(first: str, second: str) -> int:
    row = list(range(len(second) + 1))
    for i, a in enumerate(first):
        above, row = row, [i + 1]
        for j, b in enumerate(second):
            row.append(min(above[j + 1] + 1, row[j] + 1, above[j] + (a != b)))
    return row[-1]


def count_errors(known: Sequence[KnownLine], read: Iterable[dict[str, Any]]) -> tuple[int, int]:
    """Gives the errors and the characters. Each box counts for the nearest line, in any order."""
    starts = np.array([line.start for line in known], float)
    spans = np.array([line.end for line in known]) - starts
    parts: list[list[tuple[float, str]]] = [[] for _ in known]
    for line in read:
        offsets = np.mean(line["box"], axis=0) - starts
        along = ((offsets * spans).sum(1) / (spans * spans).sum(1)).clip(0, 1)
        nearest = int(np.linalg.norm(offsets - along[:, None] * spans, axis=1).argmin())
        parts[nearest].append((along[nearest], line["text"]))
    errors = sum(
        edit_distance(plain(line.text), plain("".join(text for _, text in sorted(found))))
        for line, found in zip(known, parts, strict=True)
    )
    return errors, sum(len(plain(line.text)) for line in known)
