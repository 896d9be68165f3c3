"""Cases for layers, sequences, detection and quantisation."""

from typing import Any

import numpy as np
from case import RANDOM, Data, case, f, i32, i64, of, t


def boxes(*shape: int, size: float = 1, lod: Any = ()) -> Data:
    corners = f(*shape, 2, low=0, high=0.5).array
    far = corners + f(*shape, 2, low=0.2, high=0.5).array
    return of(np.concatenate([corners, far], -1) * size, lod=lod)


def scores(*shape: int, lod: Any = ()) -> Data:
    """No two are equal."""
    count = int(np.prod(shape))
    return of((RANDOM.permutation(count).reshape(shape) + 1) / count, lod=lod)


# fmt: off
case("conv2d", "Output", Input=t(2, 4, 5, 4), Filter=t(6, 2, 3, 2), groups=2, strides=[2, 1],
     paddings=[1, 0, 2, 1], dilations=[1, 2])
case("conv2d", "Output", Input=f(1, 5, 6, 2), Filter=f(3, 2, 3, 3), strides=[2, 2],
     padding_algorithm="SAME", dilations=[2, 2], data_format="NHWC")
case("conv2d", "Output", Input=f(1, 2, 4, 4), Filter=f(1, 2, 3, 3), paddings=[1, 1],
     padding_algorithm="VALID")
case("depthwise_conv2d", "Output", Input=f(1, 3, 4, 4), Filter=f(3, 1, 3, 3), groups=3,
     paddings=[1, 1])
case("depthwise_conv2d", "Output", Input=f(1, 2, 3, 3), Filter=f(4, 1, 2, 2), groups=2)
case("conv3d", "Output", Input=t(1, 2, 3, 3, 4), Filter=t(2, 2, 2, 1, 3), paddings=[1, 0, 1],
     strides=[1, 2, 1])
case("conv3d", "Output", Input=f(1, 2, 3, 3, 2), Filter=f(3, 2, 2, 2, 2), data_format="NDHWC")
case("conv2d_transpose", "Output", Input=t(1, 4, 2, 3), Filter=t(4, 2, 3, 2), groups=2,
     strides=[2, 3], paddings=[1, 0], output_padding=[1, 2], dilations=[1, 2])
case("conv2d_transpose", "Output", Input=f(1, 2, 2, 2), Filter=f(2, 3, 2, 2), strides=[2, 2],
     output_size=[5, 4], data_format="NHWC")
case("conv2d_transpose", "Output", Input=f(1, 1, 3, 3), Filter=f(1, 1, 3, 4), strides=[2, 2],
     padding_algorithm="SAME")
case("depthwise_conv2d_transpose", "Output", Input=f(1, 2, 2, 2), Filter=f(2, 1, 2, 2), groups=2)
case("conv3d_transpose", "Output", Input=f(1, 2, 2, 1, 2), Filter=f(2, 1, 2, 2, 2),
     strides=[2, 1, 1])
case("deformable_conv", "Output", Input=t(1, 4, 3, 3), Offset=t(1, 16, 2, 2, low=-2, high=2),
     Mask=t(1, 8, 2, 2), Filter=t(2, 2, 2, 2), groups=2, deformable_groups=2, im2col_step=1)
case("deformable_conv_v1", "Output", Input=f(1, 1, 3, 3), Offset=f(1, 8, 2, 2),
     Filter=f(2, 1, 2, 2), strides=[2, 2], paddings=[1, 1], im2col_step=1)

for kind in ("max", "avg"):
    case("pool2d", X=t(1, 2, 5, 4), pooling_type=kind, ksize=[3, 2], strides=[2, 2],
         paddings=[1, 0], ceil_mode=True)
    case("pool2d", X=f(2, 2, 3, 3), pooling_type=kind, ksize=[1, 1], global_pooling=True)
    case("pool2d", X=f(1, 1, 1, 5), pooling_type=kind, ksize=[2, 2], strides=[2, 2])
    case("pool2d", X=f(1, 1, 4, 5), pooling_type=kind, ksize=[3, 3], strides=[2, 2],
         padding_algorithm="SAME")
    case("pool3d", X=f(1, 1, 3, 3, 4), pooling_type=kind, ksize=[2, 2, 3], paddings=[0, 1, 1])
case("pool2d", X=f(1, 1, 4, 4), pooling_type="avg", ksize=[3, 3], strides=[2, 2],
     paddings=[1, 1], exclusive=False, ceil_mode=True)
case("pool2d", X=f(1, 5, 4, 9), pooling_type="avg", ksize=[3, 3], adaptive=True, data_format="NHWC")
case("max_pool2d_with_index", "Out Mask", X=scores(1, 2, 4, 4), ksize=[3, 2], paddings=[1, 0])

for method in ("nearest", "bilinear", "bicubic"):
    for corners, mode in ((True, 1), (False, 0), (False, 1)):
        options: Any = {"interp_method": method, "align_corners": corners, "align_mode": mode}
        case(f"{method}_interp_v2 {method}_interp", X=f(1, 1, 3, 4), out_h=5, out_w=3, **options)
        case(f"{method}_interp_v2", X=f(1, 3, 3, 2), scale=[1.5, 2.25], data_layout="NHWC",
             **options)
    options = {"interp_method": method, "align_corners": False, "align_mode": 0}
    case(f"{method}_interp_v2", X=t(1, 1, 2, 3, low=0), OutSize=i32(3, 5), scale=[2.0, 2.0],
         **options)
    case(f"{method}_interp_v2", X=f(1, 1, 2, 3), SizeTensor=[i32(1), i32(5)], scale=[3.0, 3.0],
         **options)
    case(f"{method}_interp_v2", X=f(1, 1, 2, 3), Scale=of([1.5]), **options)
case("linear_interp_v2 linear_interp", X=f(1, 2, 3), out_w=5, interp_method="linear")
case("trilinear_interp_v2 trilinear_interp", X=f(1, 1, 2, 2, 2), out_d=3, out_h=4, out_w=3,
     interp_method="trilinear", align_corners=False, align_mode=0)
for sampling in ("bilinear", "nearest"):
    for border in ("zeros", "border", "reflection"):
        for corners in (True, False):
            case("grid_sampler", "Output", X=f(1, 2, 3, 4), Grid=f(1, 2, 4, 2, low=-2, high=2),
                 mode=sampling, padding_mode=border, align_corners=corners)

for layout, is_test in (("NCHW", True), ("NHWC", True), ("NCHW", False)):
    case("batch_norm", "Y ~SavedMean ~SavedVariance ~ReserveSpace", X=t(2, 3, 2, 3),
         Scale=t(3), Bias=t(3), Mean=t(3), Variance=t(3, low=1), is_test=is_test,
         data_layout=layout)
for layout in ("NCHW", "NHWC"):
    case("group_norm", "Y ~Mean ~Variance", X=f(2, 4, 2, 4), Scale=f(4), Bias=f(4), groups=2,
         data_layout=layout)
case("sync_batch_norm", "Y", X=f(2, 2), Scale=of([2, 3]), Bias=of([1, 0]), Mean=of([4, 5]),
     Variance=of([9, 4]), is_test=True, epsilon=0.0,
     reference=lambda x: (x - [4, 5]) / [3, 2] * [2, 3] + [1, 0])
case("instance_norm", "Y ~SavedMean ~SavedVariance", X=t(2, 2, 5), Scale=t(2), Bias=t(2))
case("layer_norm", "Y ~Mean ~Variance", X=t(2, 3, 7), Scale=t(21), Bias=t(21))
case("affine_channel", X=t(1, 2, 2, 2), Scale=t(2), Bias=t(2), data_layout="NCHW")
case("data_norm", "Y ~Means ~Scales", X=t(2, 3), BatchSize=t(3, low=1), BatchSum=t(3),
     BatchSquareSum=t(3, low=1))
case("softmax log_softmax", X=t(2, 11))
case("softmax log_softmax", X=f(2, 3, 9), axis=1)
for implementation in ("downgrade_in_infer", "upscale_in_train"):
    case("dropout", "Out ~Mask", X=t(1, 3), is_test=True, dropout_implementation=implementation)
case("prelu", X=t(2, 3, 2), Alpha=t(3), mode="channel")
case("prelu", X=f(2, 3), Alpha=f(1), mode="all")
case("prelu", X=f(2, 2, 2), Alpha=f(1, 2, 2), mode="element")

for cell, gates in (("LSTM", 4), ("GRU", 3), ("RNN_TANH", 1), ("RNN_RELU", 1)):
    states = 2 if cell == "LSTM" else 1
    weights = [t(gates * 2, n, low=-1, high=1) for n in (3, 2, 3, 2, 4, 2, 4, 2)]
    case("rnn", f"Out State*{states} ~Reserve ~DropoutState", Input=t(3, 2, 3),
         PreState=[t(4, 2, 2) for _ in range(states)], SequenceLength=i32(2, 3),
         WeightList=weights + [t(gates * 2, low=-1, high=1) for _ in range(8)], mode=cell,
         hidden_size=2, input_size=3, num_layers=2, is_bidirec=True, is_test=True)
LOD = [[0, 2, 5]]
for flag in (False, True):
    case("lstm", "Hidden Cell ~BatchGate ~BatchCellPreAct", Input=t(5, 8, lod=LOD),
         Weight=t(2, 8), Bias=t(1, 14 if flag else 8), H0=t(2, 2), C0=t(2, 2), use_peepholes=flag,
         is_reverse=flag)
    case("gru", "Hidden ~BatchGate ~BatchResetHiddenPrev ~BatchHidden", Input=f(5, 6, lod=LOD),
         Weight=f(2, 6), Bias=f(1, 6), origin_mode=flag, is_reverse=flag)
    case("gru_unit", "Hidden ~Gate ~ResetHiddenPrev", Input=f(2, 6), HiddenPrev=f(2, 2),
         Weight=f(2, 6), Bias=f(1, 6), origin_mode=flag)
    case("viterbi_decode", "Scores Path", Input=f(3, 4, 4), Transition=f(4, 4),
         Length=i64(3, 1, 2), include_bos_eos_tag=flag)
for pooling in ("AVERAGE", "SUM", "SQRT", "MAX", "LAST", "FIRST"):
    case("sequence_pool", "Out ~MaxIndex", X=f(5, 2, lod=[[0, 1, 3], [0, 2, 2, 5]]),
         pooltype=pooling, pad_value=7.0)
case("sequence_softmax", X=t(5, 1, lod=LOD))
case("sequence_expand", X=t(5, 1, lod=LOD), Y=f(3, 1, lod=[[0, 2, 3]]))
case("sequence_expand", X=f(2, 2), Y=f(5, 1, lod=LOD), ref_level=0)
case("sequence_conv", X=t(5, 2, lod=LOD), Filter=t(6, 3), contextLength=3, contextStart=-1)
case("lod_reset", X=t(5, 1), target_lod=[0, 4, 5])
case("lod_reset", X=f(5, 1), Y=f(5, 2, lod=LOD))
case("lod_reset", X=f(5, 1), Y=i32(0, 1, 5))
case("im2sequence", X=f(2, 2, 3, 3), kernels=[2, 2], strides=[2, 1], paddings=[1, 0, 0, 1])
case("crf_decoding", "ViterbiPath", Emission=t(5, 3, lod=LOD), Transition=t(5, 3))
case("crf_decoding", "ViterbiPath", Emission=f(2, 3, 3), Transition=f(5, 3), Length=i64(2, 3),
     Label=i64([0, 1, 2], [1, 1, 0]))

nms: Any = {"nms_top_k": 6, "keep_top_k": 5, "score_threshold": 0.2}
case("multiclass_nms", BBoxes=boxes(2, 8), Scores=scores(2, 3, 8), **nms)
case("multiclass_nms", BBoxes=boxes(8, 3, lod=[[0, 3, 8]]), Scores=scores(8, 3, lod=[[0, 3, 8]]),
     nms_threshold=0.7, nms_eta=0.9, **nms)
case("multiclass_nms3", "Out Index NmsRoisNum", BBoxes=boxes(2, 8, size=8),
     Scores=scores(2, 2, 8), background_label=-1, normalized=False, **nms)
case("multiclass_nms3", "Out Index NmsRoisNum", BBoxes=boxes(6, 2), Scores=scores(6, 2),
     RoisNum=i32(2, 4), **nms)
for name, outputs in (("", "Out"), ("2", "Out Index"), ("3", "Out Index NmsRoisNum")):
    case(f"multiclass_nms{name}", outputs, BBoxes=boxes(2, 2), Scores=f(2, 2, 2, high=0), **nms)
for flag in (False, True):
    case("matrix_nms", "Out Index RoisNum", BBoxes=boxes(2, 6), Scores=scores(2, 3, 6),
         post_threshold=0.3, use_gaussian=flag, **nms)
    grid: Any = {"Input": f(1, 1, 2, 2), "Image": f(1, 1, 9, 12), "variances": [0.1, 0.1, 0.2, 0.2]}
    case("prior_box", "Boxes Variances", min_sizes=[2.0], max_sizes=[5.0], aspect_ratios=[2.0],
         flip=flag, clip=flag, min_max_aspect_ratios_order=flag, **grid)
    case("density_prior_box", "Boxes Variances", fixed_sizes=[4.0], fixed_ratios=[1.0, 2.0],
         densities=[2], clip=flag, flatten_to_2d=flag, **grid)
    case("box_coder", "OutputBox", PriorBox=boxes(2), PriorBoxVar=f(2, 4), TargetBox=f(2, 2, 4),
         code_type="decode_center_size", axis=int(flag), box_normalized=flag)
    case("box_coder", "OutputBox", PriorBox=boxes(2), TargetBox=boxes(3), box_normalized=flag,
         variance=[0.1, 0.1, 0.2, 0.2])
    case("yolo_box", "Boxes Scores", X=f(1, 16 if flag else 14, 2, 3), ImgSize=i32([60, 90]),
         anchors=[10, 13, 46, 30], class_num=2, conf_thresh=0.4, iou_aware=flag, scale_x_y=1.25,
         clip_bbox=flag)
    case("roi_align", X=f(2, 2, 4, 5), ROIs=boxes(3, size=12), RoisNum=i32(1, 2), aligned=flag,
         pooled_height=2, pooled_width=3, spatial_scale=0.5, sampling_ratio=2 if flag else -1)
    proposals: Any = {"Scores": scores(2, 2, 2, 3), "BboxDeltas": f(2, 8, 2, 3), "eta": 1.0,
                      "Anchors": boxes(2, 3, 2, size=32), "Variances": f(2, 3, 2, 4, low=0),
                      "pre_nms_topN": 10, "post_nms_topN": 4, "nms_thresh": 0.4, "min_size": 7.0}
    case("generate_proposals_v2", "RpnRois RpnRoiProbs RpnRoisNum", pixel_offset=flag,
         ImShape=of([[30, 32], [20, 24]]), **proposals)
case("generate_proposals", "RpnRois RpnRoiProbs", ImInfo=of([[30, 32, 2], [20, 24, 1]]),
     **proposals)
case("anchor_generator", "Anchors Variances", Input=f(1, 1, 2, 2), anchor_sizes=[32.0, 64.0],
     aspect_ratios=[0.5, 2.0], stride=[16.0, 8.0], variances=[1.0, 1.0, 1.0, 1.0])
case("box_clip", "Output", Input=boxes(5, 2, size=32, lod=LOD),
     ImInfo=of([[20, 30, 2], [15, 12, 1]]))
case("collect_fpn_proposals", "FpnRois", MultiLevelRois=[boxes(5, lod=LOD), boxes(5, lod=LOD)],
     MultiLevelScores=[scores(5, 1, lod=LOD), f(5, 1, lod=LOD)], post_nms_topN=6)
case("distribute_fpn_proposals", "MultiFpnRois*3 RestoreIndex MultiLevelRoIsNum*3",
     FpnRois=boxes(8, size=64), RoisNum=i32(3, 5), min_level=2, max_level=4, refer_level=3,
     refer_scale=22)

case("fake_quantize_abs_max fake_quantize_dequantize_abs_max", "Out OutScale", X=f(2, 5))
case("fake_channel_wise_quantize_abs_max fake_channel_wise_quantize_dequantize_abs_max",
     "Out OutScale", X=f(3, 4), quant_axis=1, bit_length=4)
for rounding in (0, 1):
    case("fake_quantize_range_abs_max fake_quantize_moving_average_abs_max "
         "fake_quantize_dequantize_moving_average_abs_max", "Out ~OutScale", InScale=of([7]),
         X=of([-9, -2.5, 0.5, 1.5, 3.2, 9]), bit_length=4, is_test=True, round_type=rounding)
case("fake_dequantize_max_abs", X=t(3), Scale=t(1), max_range=127.0)
case("fake_channel_wise_dequantize_max_abs", X=f(2, 3), Scales=[f(2)], quant_bits=[8])
case("fake_channel_wise_dequantize_max_abs", X=f(2, 3), Scales=[f(3), f(1)], quant_bits=[8, 4])
for axis, count in ((-1, 1), (0, 2)):
    case("quantize_linear dequantize_linear", "Y", X=f(2, 3), Scale=f(count, low=0.5),
         ZeroPoint=f(count), quant_axis=axis)
case("moving_average_abs_max_scale", "Out ~OutScale", X=f(3), is_test=True)
