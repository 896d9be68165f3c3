"""PaddleSeg's networks, with Cityscapes' 19 classes and their logits as the output."""

from collections.abc import Callable
from typing import Any

from network import Network, images
from toolkits import load

TOOLKIT = "PaddleSeg"
seg = load("paddleseg.models")
CLASSES = 19


def segmenter(make: Callable[[], Any]) -> Network:
    return Network(make, images((1, 128, 256), (2, 192, 128)), lambda net, x: net(x["x"])[0])


def dilated_resnet() -> Any:
    return seg.ResNet18_vd(output_stride=8)


NETWORKS = {
    "PP-LiteSeg": segmenter(lambda: seg.PPLiteSeg(CLASSES, seg.STDC1())),
    "PP-HumanSeg-Lite": segmenter(lambda: seg.PPHumanSegLite(2)),
    "BiSeNetV2": segmenter(lambda: seg.BiSeNetV2(CLASSES)),
    "Fast-SCNN": segmenter(lambda: seg.FastSCNN(CLASSES)),
    "DeepLabV3P": segmenter(lambda: seg.DeepLabV3P(CLASSES, dilated_resnet())),
    "PSPNet": segmenter(lambda: seg.PSPNet(CLASSES, dilated_resnet())),
    "DANet": segmenter(lambda: seg.DANet(CLASSES, dilated_resnet(), [2, 3])),
    "OCRNet": segmenter(lambda: seg.OCRNet(CLASSES, seg.HRNet_W18_Small_V1(), [0])),
    "U2NetP": segmenter(lambda: seg.U2Netp(CLASSES)),
    "UPerNet": segmenter(lambda: seg.UPerNet(CLASSES, seg.ResNet18_vd(), [0, 1, 2, 3], 64)),
    "DDRNet": segmenter(lambda: seg.DDRNet_23(num_classes=CLASSES)),
    "SegFormer": segmenter(lambda: seg.SegFormer(CLASSES, seg.MixVisionTransformer_B0(), 256)),
    "TopFormer": segmenter(lambda: seg.TopFormer(CLASSES, seg.TopTransformer_Tiny())),
}
