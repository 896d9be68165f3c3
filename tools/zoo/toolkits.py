"""Imports a toolkit's networks without what it needs only to train, read data or download."""

import importlib
import importlib.machinery
import importlib.util
import sys
from typing import Any
from unittest.mock import MagicMock

UNUSED = """
aistudio_sdk braceexpand chinese_calendar colorama colorlog datasets dill docx editdistance fastapi
ffmpeg ffmpy flatten_dict h5py huggingface_hub inflect jieba jsonlines kaldiio librosa loguru
matplotlib modelscope more_itertools mpl_toolkits multiprocess onnx paddlefsl pathos pycocotools
pyloudnorm pyod pyworld pywt resampy seaborn sentencepiece seqeval shapely soundfile statsmodels
textgrid timer uvicorn visualdl
""".split()


class StandIns:
    """Finds and loads an inert module for each of UNUSED."""

    def find_spec(self, name: str, *_: Any) -> Any:
        loader: Any = self
        is_unused = name.partition(".")[0] in UNUSED
        return importlib.machinery.ModuleSpec(name, loader, is_package=True) if is_unused else None

    def create_module(self, _spec: Any) -> Any:
        return MagicMock(__all__=[], __version__="0")

    def exec_module(self, _module: Any) -> None:
        pass


sys.meta_path.insert(0, StandIns())


def load(name: str, skip: int = 1) -> Any:
    """Imports a module. Its `skip` outermost packages do not run, as they import every tool."""
    parts = name.split(".")
    for package in (".".join(parts[: i + 1]) for i in range(skip)):
        if package not in sys.modules:
            spec = importlib.util.find_spec(package)
            assert spec, f"{package} is not installed"
            sys.modules[package] = importlib.util.module_from_spec(spec)
    return importlib.import_module(name)
