"""PaddleSpeech's networks for synthesis, speakers and sounds."""

from collections.abc import Callable
from typing import Any

from network import Arrays, Network, noise
from toolkits import load

TOOLKIT = "PaddleSpeech"
MELS = 80


def maker(module: str, name: str, *arguments: Any, **settings: Any) -> Callable[[], Any]:
    path = f"paddlespeech.{module}"
    return lambda: getattr(load(path, skip=path.count(".")), name)(*arguments, **settings)


def samples(*shapes: tuple[int, ...]) -> list[Arrays]:
    return [{"x": noise(*shape)} for shape in shapes]


def inference(net: Any, inputs: Arrays) -> Any:
    return net.inference(inputs["x"])


FRAMES = samples((20, MELS), (9, MELS))
NETWORKS = {
    "HiFiGAN": Network(maker("t2s.models.hifigan.hifigan", "HiFiGANGenerator"), FRAMES, inference),
    "MelGAN": Network(maker("t2s.models.melgan.melgan", "MelGANGenerator"), FRAMES, inference),
    "ECAPA-TDNN": Network(
        maker("vector.models.ecapa_tdnn", "EcapaTdnn", MELS), samples((1, MELS, 200), (2, MELS, 70))
    ),
    "PANNs-CNN6": Network(
        maker("cls.models.panns.panns", "CNN6"), samples((1, 1, 200, 64), (2, 1, 70, 64))
    ),
}
