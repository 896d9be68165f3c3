"""PaddleClas's backbones, with their heads for ImageNet."""

from network import Network, images
from toolkits import load

TOOLKIT = "PaddleClas"
backbones = load("paddleclas.ppcls.arch.backbone", skip=3)
load("paddleclas.ppcls.utils.logger").init_logger()
ANY_SIZE = """
PPLCNet_x1_0 PPLCNetV2_base PPHGNet_tiny PPHGNetV2_B0 MobileNetV4_conv_small EfficientNetB0
GhostNet_x1_0 HRNet_W18_C Res2Net50_26w_4s ResNeSt50_fast_1s1x64d RegNetX_200MF
ConvNeXt_tiny FasterNet_T0 StarNet_S1 VAN_B0
""".split()
# The others take one size, and any batch.
SIDES = {
    "SwinTransformer_tiny_patch4_window7_224": 224,
    "CSWinTransformer_tiny_224": 224,
    "DeiT_tiny_distilled_patch16_224": 224,
    "PVT_V2_B0": 224,
    "LeViT_128S": 224,
    "MobileViT_XXS": 256,
    "MixNet_S": 224,
    "RedNet26": 224,
}
NETWORKS = {
    name: Network(getattr(backbones, name), images((1, 224, 224), (2, 160, 192)))
    for name in ANY_SIZE
} | {
    name: Network(getattr(backbones, name), images((1, side, side), (2, side, side)))
    for name, side in SIDES.items()
}
