"""PaddleX's networks for text, layout, tables, formulas and unwarping, in their default shapes.

Their own `forward` takes and gives NumPy arrays, so each is called through its parts.
"""

from collections.abc import Callable
from typing import Any

import paddle
from network import Arrays, Network, images
from paddle.nn import functional
from toolkits import load

TOOLKIT = "PaddleX"


def transpose(x: Any, perm: list[int]) -> Any:
    """Its deformable attention names too few axes, which only eager Paddle forgives."""
    return paddle.transpose(x, [*perm, *range(len(perm), x.ndim)])


paddle.pir.Value.transpose = transpose


def network_class(task: str, name: str) -> Any:
    return getattr(load(f"paddlex.inference.models.{task}.modeling", skip=4), name)


def maker(task: str, name: str, **settings: Any) -> Callable[[], Any]:
    def make() -> Any:
        kind = network_class(task, name)
        return kind(kind.config_class(**settings))

    return make


def through_head(net: Any, inputs: Arrays) -> Any:
    return net.head(net.model(inputs["x"]))


def text_detector(name: str) -> Network:
    return Network(maker("text_detection", name), images((1, 320, 320), (2, 96, 160)), through_head)


def recogniser(name: str) -> Network:
    lines = images((1, 48, 320), (2, 48, 104))
    return Network(maker("text_recognition", name), lines, through_head)


def last_queries(net: Any, inputs: Arrays) -> Any:
    """Queries whose scores tie within rounding may swap, so their results are sorted."""
    outputs = net.model(inputs["x"])
    return [
        outputs[f"intermediate_{part}"][:, -1].sort(1) for part in ("reference_points", "logits")
    ]


def layout(name: str) -> Network:
    """At their full depth, seeded weights make Paddle's own result change with the last bit."""

    def make() -> Any:
        kind = network_class("object_detection", name)
        config = kind.config_class(decoder_layers=2)
        config.backbone_config.stage_num_blocks = [1] * 4
        config.backbone_config.stage_numb_of_layers = [2] * 4
        return kind(config)

    return Network(make, images((1, 320, 320)), last_queries)


def table_steps(net: Any, inputs: Arrays) -> Any:
    """The logits of four greedy steps. The head's own loop cannot be exported."""
    features, head = net.backbone(inputs["x"]), net.head
    state = paddle.zeros([1, net.config.hidden_size])
    logits = [paddle.zeros([1, net.config.out_channels])]
    for _ in range(4):
        token = functional.one_hot(logits[-1].argmax(1), net.config.out_channels)
        state, _ = head.structure_attention_cell(state, features, token)
        logits.append(head.structure_generator(state))
    return paddle.stack(logits[1:], axis=1)


def unwarp(net: Any, inputs: Arrays) -> Any:
    page = inputs["x"]
    small = functional.interpolate(page, net.upsample_size, mode="bilinear", align_corners=True)
    grid = net.head(paddle.concat(net.backbone(small), axis=1))
    return functional.interpolate(grid, page.shape[2:], mode="bilinear", align_corners=True)


def formula_steps(net: Any, inputs: Arrays) -> Any:
    """The logits of three greedy steps."""
    features = net._encode(inputs["x"])
    cache: list[Any] = [{} for _ in range(net.config.text_config.decoder_layers)]
    logits = [net._decode_step(paddle.full([1, 1], 2, "int64"), features, cache, 0)]
    for step in (1, 2):
        logits.append(net._decode_step(logits[-1].argmax(-1), features, cache, step))
    return paddle.concat(logits, axis=1)


TWO_BLOCKS = {"num_hidden_layers": 2, "global_attn_indexes": [1]}
NETWORKS = {
    "PP-OCRv6_small_det": text_detector("PPOCRV6SmallDet"),
    "PP-OCRv6_medium_det": text_detector("PPOCRV6MediumDet"),
    "PP-OCRv5_server_det": text_detector("PPOCRV5ServerDet"),
    "PP-OCRv6_tiny_rec": recogniser("PPOCRV6TinyRec"),
    "PP-OCRv6_small_rec": recogniser("PPOCRV6SmallRec"),
    "PP-OCRv5_server_rec": recogniser("PPOCRV5ServerRec"),
    "RT-DETR": layout("RTDETR"),
    "PP-DocLayoutV3": layout("PPDocLayoutV3"),
    "SLANeXt": Network(
        maker("table_structure_recognition", "SLANeXt", vision_config=TWO_BLOCKS),
        images((1, 512, 512)),
        table_steps,
    ),
    "PP-FormulaNet": Network(
        maker(
            "formula_recognition",
            "PPFormulaNet",
            vision_config=TWO_BLOCKS,
            text_config={"decoder_layers": 2, "vocab_size": 5000},
        ),
        images((1, 512, 512)),
        formula_steps,
    ),
    "UVDoc": Network(
        maker("image_unwarping", "UVDocNet"), images((1, 256, 192), (2, 96, 128)), unwarp
    ),
}
