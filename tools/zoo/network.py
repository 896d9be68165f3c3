"""How a toolkit's network is described, given weights and exported."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import paddle
from paddle import nn
from paddle.static import InputSpec

Arrays = dict[str, Any]
PRODUCTS = (nn.Linear, nn.Conv1D, nn.Conv2D, nn.Conv1DTranspose, nn.Conv2DTranspose)


def noise(*shape: int) -> Any:
    return np.random.default_rng(shape).standard_normal(shape).astype(np.float32)


def ids(limit: int, *shape: int) -> Any:
    """The lowest ones are left out, since they stand for padding and the like."""
    return np.random.default_rng(shape).integers(5, limit, shape)


def picture(batch: int, height: int, width: int) -> Any:
    """Noise over patches of colour, since pooling makes all pure noise look alike."""
    patches = noise(batch, 3, -(-height // 24), -(-width // 24)).repeat(24, 2).repeat(24, 3)
    return patches[..., :height, :width] + noise(batch, 3, height, width) / 2


def images(*sizes: tuple[int, int, int]) -> list[Arrays]:
    """Each size is (batch, height, width)."""
    return [{"x": picture(*size)} for size in sizes]


def call_in_order(layer: Any, inputs: Arrays) -> Any:
    return layer(*inputs.values())


@dataclass
class Network:
    make: Callable[[], Any]
    # The first is timed. An extent in which they differ is open in the exported program.
    samples: list[Arrays]
    call: Callable[[Any, Arrays], Any] = call_in_order

    def specs(self) -> dict[str, Any]:
        specs = {}
        for name, array in self.samples[0].items():
            axes = zip(*(sample[name].shape for sample in self.samples), strict=True)
            dims = [extents[0] if len(set(extents)) == 1 else None for extents in axes]
            specs[name] = InputSpec(dims, array.dtype.name, name)
        return specs


class Caller(nn.Layer):  # type: ignore[misc]
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.layer = network.make()
        self.call = network.call

    def forward(self, inputs: Arrays) -> Any:
        return self.call(self.layer, dict(inputs))


def vary_constants(layer: Any) -> None:
    """A bias of 0 or a factor of 1 would hide an operator that ignores it."""
    random = np.random.default_rng(0)
    for parameter in layer.parameters():
        values = parameter.numpy()
        if values.dtype == np.float32 and values.size and values.min() == values.max():
            # A gate or a layer scale starts at 0 or nearly, which would cut its branch off.
            varied = values + random.uniform(-0.2, 0.2, values.shape)
            parameter.set_value(varied.astype(np.float32))


def calibrate(layer: Any, inputs: Arrays, only_shrinks: bool) -> None:
    """In one run, scales each product and centres each batch norm, so that no signal dies out."""
    hooks: dict[Any, Any] = {}
    # These move the places that are sampled next. Long moves would make the network chaotic.
    steering = [
        part for name, part in layer.named_sublayers() if re.search("offset|bbox_embed", name)
    ]

    def rescale(product: Any, _inputs: Any, output: Any) -> Any:
        hooks.pop(product).remove()
        rms = float(paddle.sqrt(paddle.mean(paddle.square(output)))) if output.size else 0
        rms *= 20 if product in steering else 1
        if not rms > (1 if only_shrinks else 0):
            return output
        # Under weight normalisation, the weight is computed from weight_g.
        for parameter in (getattr(product, "weight_g", product.weight), product.bias):
            if parameter is not None:
                parameter.set_value(parameter / rms)
        return output / rms

    def centre(norm: Any, inputs: Any) -> None:
        hooks.pop(norm).remove()
        channels = np.moveaxis(inputs[0].numpy(), 1, 0).reshape(norm._mean.shape[0], -1)
        if channels.shape[1] >= 16:
            # Taking all of the mean would magnify rounding errors from layer to layer.
            mean = 0.4 * channels.mean(1)
            squares = np.square(channels - mean[:, None]).mean(1)
            norm._mean.set_value(mean)
            norm._variance.set_value((squares + squares.mean()) / 2)

    for part in layer.sublayers():
        if isinstance(part, PRODUCTS):
            hooks[part] = part.register_forward_post_hook(rescale)
        elif hasattr(part, "_variance") and not only_shrinks:
            hooks[part] = part.register_forward_pre_hook(centre)
    with paddle.no_grad():
        layer({name: paddle.to_tensor(array) for name, array in inputs.items()})
    for hook in hooks.values():
        hook.remove()


def export(network: Network, prefix: Path) -> None:
    paddle.seed(0)
    np.random.seed(0)  # noqa: NPY002. Some toolkits draw from it.
    layer = Caller(network)
    layer.eval()
    vary_constants(layer)
    # A network that multiplies its features would blow up on a sample that it was not fitted to.
    for index, sample in enumerate(network.samples):
        calibrate(layer, sample, only_shrinks=index > 0)
    for part in layer.sublayers():
        if hasattr(part, "weight_g"):
            nn.utils.remove_weight_norm(part)
        # PaddleClas and PaddleDetection merge parallel branches as they export.
        for step in ("re_parameterize", "convert_to_deploy"):
            if hasattr(part, step) and not getattr(part, "is_repped", False):
                getattr(part, step)()
    layer.eval()
    paddle.jit.save(paddle.jit.to_static(layer, [network.specs()], full_graph=True), str(prefix))
