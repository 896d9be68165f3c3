"""PaddleDetection's detectors, with their post-processing. Its wheel has no configurations."""

from typing import Any

import numpy as np
import paddle
from network import Arrays, Network, images, picture
from toolkits import load

TOOLKIT = "PaddleDetection"
load("ppdet.modeling")
workspace = load("ppdet.core.workspace")
ANY_SIZE = ((1, 320, 320), (2, 192, 256))
SINGLY = ((1, 256, 320), (1, 192, 256))
# Paddle refuses to export an input that is not used.
IGNORE_IM_SHAPE = ("PPYOLOE", "YOLOX", "PicoDet", "FCOS", "GFL", "TTFNet")
NMS = {"name": "MultiClassNMS", "nms_top_k": 1000, "keep_top_k": 100, "score_threshold": 0.05}
RESNET = {"depth": 18, "return_idx": [1, 2, 3]}
FIVE_LEVELS = {
    "out_channel": 128,
    "spatial_scales": [1 / 8, 1 / 16, 1 / 32],
    "extra_stage": 2,
    "has_extra_convs": True,
    "use_c5": False,
}


join = paddle.concat


@paddle.jit.not_to_static  # type: ignore[untyped-decorator]
def concat(x: Any, axis: int = 0) -> Any:
    """PaddleDetection was written when an element of a vector was a vector of one."""
    if isinstance(x, list | tuple):
        return join([part.reshape([1]) if part.ndim == 0 else part for part in x], axis)
    return paddle.stack(x).reshape([-1]) if x.dtype == paddle.int32 else join(x, axis)


paddle.concat = concat


def sample(architecture: str, batch: int, height: int, width: int) -> Arrays:
    inputs = {
        "image": picture(batch, height, width),
        "scale_factor": np.array([[0.5, 2]] * batch, np.float32),
    }
    if architecture not in IGNORE_IM_SHAPE:
        inputs["im_shape"] = np.array([[height, width]] * batch, np.float32)
    return inputs


def detect(net: Any, inputs: Arrays) -> Any:
    inputs.setdefault("im_shape", inputs["scale_factor"])
    return net(inputs)


def detector(architecture: str, sizes: Any, parts: dict[str, Any], **others: Any) -> Network:
    """Each part is a class's name, or that and its settings. `others` are global settings."""

    def make() -> Any:
        names = {key: part[0] if isinstance(part, tuple) else part for key, part in parts.items()}
        settings: dict[str, Any] = dict(part for part in parts.values() if isinstance(part, tuple))
        workspace.merge_config({architecture: names, "num_classes": 10} | settings | others)
        net = workspace.create(architecture)
        net.deploy = True
        return net

    return Network(make, [sample(architecture, *size) for size in sizes], detect)


def ppyoloe(head: str, **settings: Any) -> Network:
    parts = {
        "backbone": ("CSPResNet", {"use_large_stem": True, "use_alpha": True}),
        "neck": ("CustomCSPPAN", {"out_channels": [768, 384, 192], "act": "swish", "spp": True}),
        "yolo_head": (head, {"nms": NMS | settings}),
        "post_process": None,
    }
    return detector("PPYOLOE", ANY_SIZE, parts, depth_mult=0.33, width_mult=0.5)


def rcnn(architecture: str, head: str, layers: str, **more_parts: Any) -> Network:
    anchors = {"anchor_sizes": [[32], [64], [128], [256], [512]], "strides": [4, 8, 16, 32, 64]}
    proposals = {"pre_nms_top_n": 200, "post_nms_top_n": 100, "nms_thresh": 0.7, "min_size": 0}
    parts = {
        "backbone": ("ResNet", {"depth": 18}),
        "neck": ("FPN", {"out_channel": 64}),
        "rpn_head": ("RPNHead", {"anchor_generator": anchors, "test_proposal": proposals}),
        "bbox_head": (
            head,
            {
                "head": layers,
                "bbox_assigner": None,
                "roi_extractor": {"resolution": 7, "aligned": True},
            },
        ),
        "bbox_post_process": ("BBoxPostProcess", {"decode": "RCNNBox", "nms": NMS}),
    }
    return detector(architecture, SINGLY, parts | more_parts)


def dense(architecture: str, slot: str, head: str, sizes: Any, **settings: Any) -> Network:
    parts = {"backbone": ("ResNet", RESNET), "neck": ("FPN", FIVE_LEVELS)}
    return detector(architecture, sizes, parts | {slot: (head, {"nms": NMS} | settings)})


def heat_maps(net: Any, inputs: Arrays) -> Any:
    """Decoding would compare neighbouring pixels for equality, which rounding decides."""
    return net.head(net.neck(net.backbone({"image": inputs["x"]})), {})


TOWER = {"name": "FCOSFeat", "feat_in": 128, "feat_out": 256, "num_convs": 2, "norm_type": "gn"}
NETWORKS = {
    "PP-YOLOE+": ppyoloe("PPYOLOEHead"),
    "PP-YOLOE-R": ppyoloe("PPYOLOERHead", normalized=False, nms_threshold=0.1),
    "PP-YOLOv2": detector(
        "YOLOv3",
        SINGLY,
        {
            "backbone": ("ResNet", RESNET | {"depth": 50, "variant": "d", "dcn_v2_stages": [3]}),
            "neck": ("PPYOLOPAN", {"spp": True}),
            "yolo_head": ("YOLOv3Head", {"iou_aware": True}),
            "post_process": ("BBoxPostProcess", {"decode": "YOLOBox", "nms": "MatrixNMS"}),
        },
    ),
    "YOLOX": detector(
        "YOLOX",
        ANY_SIZE,
        {
            "backbone": "CSPDarkNet",
            "neck": "YOLOCSPPAN",
            "head": ("YOLOXHead", {"nms": NMS, "assigner": None}),
        },
        depth_mult=0.33,
        width_mult=0.375,
    ),
    "PicoDet": detector(
        "PicoDet",
        ANY_SIZE,
        {
            "backbone": "LCNet",
            "neck": ("LCPAN", {"out_channels": 96, "num_features": 4}),
            "head": (
                "PicoHeadV2",
                {
                    "conv_feat": {"name": "PicoFeat", "feat_in": 96, "num_fpn_stride": 4}
                    | {"share_cls_reg": True, "use_se": True},
                    "fpn_stride": [8, 16, 32, 64],
                    "reg_max": 7,
                    "loss_class": "VarifocalLoss",
                    "nms": NMS,
                },
            ),
        },
    ),
    "SSD": detector(
        "SSD",
        ((1, 300, 300), (2, 300, 300)),
        {
            "backbone": (
                "MobileNet",
                {"feature_maps": [11, 13, 14, 15, 16, 17], "with_extra_blocks": True},
            ),
            "ssd_head": "SSDHead",
            "post_process": ("BBoxPostProcess", {"decode": "SSDBox", "nms": NMS}),
        },
    ),
    "FCOS": dense("FCOS", "fcos_head", "FCOSHead", ANY_SIZE, fcos_feat=TOWER),
    "GFL": dense("GFL", "head", "GFLHead", SINGLY, conv_feat=TOWER),
    "TTFNet": detector(
        "TTFNet",
        SINGLY,
        {
            "backbone": ("ResNet", {"depth": 18}),
            "neck": "TTFFPN",
            "ttf_head": "TTFHead",
            "post_process": ("BBoxPostProcess", {"decode": "TTFBox"}),
        },
    ),
    "CenterNet": Network(
        detector("CenterNet", SINGLY, {"backbone": "DLA"}).make, images(*SINGLY), heat_maps
    ),
    "FasterRCNN": rcnn("FasterRCNN", "BBoxHead", "TwoFCHead"),
    "CascadeRCNN": rcnn("CascadeRCNN", "CascadeHead", "CascadeTwoFCHead"),
    "MaskRCNN": rcnn(
        "MaskRCNN",
        "BBoxHead",
        "TwoFCHead",
        mask_head=("MaskHead", {"head": "MaskFeat", "mask_assigner": None}),
        mask_post_process="MaskPostProcess",
    ),
    "DETR": detector(
        "DETR",
        SINGLY,
        {
            "backbone": ("ResNet", {"depth": 18, "return_idx": [3]}),
            "transformer": ("DETRTransformer", {"num_encoder_layers": 2, "num_decoder_layers": 2}),
            "detr_head": "DETRHead",
        },
    ),
}
