"""The drop-in of paddle-ops: `paddle.inference`, and the few other names that its hosts touch.

This is not PaddlePaddle. Any other name raises an error that says so.
"""

import sys
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec

import paddle_ops.inference

from . import _absent, _queries

# Hosts choose their calls by this, so it is the Paddle whose API is offered.
__version__ = "3.3.1"


def _offer(name: str, /, *placeholders: str, **members: object) -> None:
    if name != __name__:
        parent, _, child = name.rpartition(".")
        sys.modules[name] = module_from_spec(ModuleSpec(name, None, is_package=True))
        setattr(sys.modules[parent], child, sys.modules[name])
    members.update({each: _absent.placeholder(name, each) for each in placeholders})
    vars(sys.modules[name]).update(members, __getattr__=_absent.module_getattr(name))


_devices = {
    "get_device": _queries.get_device,
    "set_device": _queries.set_device,
    **{
        f"is_compiled_with_{kind}": _queries.is_not_built
        for kind in ("cinn", "cuda", "custom_device", "rocm", "xpu")
    },
}

_offer("paddle", "Tensor", **_devices)
_offer(
    "paddle.inference",
    **{name: getattr(paddle_ops.inference, name) for name in paddle_ops.inference.__all__},
)
_offer("paddle.device", **_devices)
_offer("paddle.device.cuda", device_count=lambda: 0)
_offer("paddle.distributed", get_rank=lambda: 0, get_world_size=lambda: 1)
_offer("paddle.utils", try_import=_queries.try_import)
_offer("paddle.version", full_version=__version__, cuda=lambda: "False", cudnn=lambda: "False")

# PaddleOCR 2 imports its training code on the way to its inference code, and never runs it.
_offer("paddle.io", "BatchSampler", "DataLoader", "Dataset", "DistributedBatchSampler", "Sampler")
_offer("paddle.nn")
_offer("paddle.nn.functional")
_offer("paddle.vision")
_offer("paddle.vision.transforms", "ColorJitter", "Compose")

sys.meta_path.append(_absent.AbsentModuleFinder())
