"""Cases for the operators that make, move and combine elements."""

import numpy as np
from case import Data, case, f, i32, i64, of, t

# fmt: off
case("fill_any", X=t(2, 3), value=3.0)
case("fill_constant", shape=[2, 1], dtype=3, value=0.0, str_value="4503599627370497")
case("fill_constant", ShapeTensorList=[i32(2), i32(1)], shape=[1], dtype=5, str_value="-inf")
case("fill_constant", ShapeTensor=i32(1, 2), ValueTensor=of([7]), dtype=5, str_value="1")
case("fill_constant", shape=[], dtype=0, value=1.0)
case("fill_constant_batch_size_like", Input=f(5, 2, lod=[[0, 1, 5]]), shape=[1, -1], value=2.0,
     output_dim_idx=1)
case("fill_any_like", X=t(2), value=3.0)
case("fill_zeros_like assign share_data", X=t(2, 2))
case("assign_value", shape=[2, 1], dtype=2, int32_values=[3, -4])
case("range", Start=of([1]), End=of([2]), Step=of([0.25]))
case("range", Start=i64(5), End=i64(-2), Step=i64(-3))
case("linspace", Start=of([1]), Stop=of([8]), Num=i32(5), dtype=5)
case("eye", num_rows=2, num_columns=3, dtype=3)
case("one_hot_v2", X=i64(2, 0), depth_tensor=i32(3), depth=1)
case("sequence_mask", "Y", X=i64(2, 0, 3), maxlen=-1, out_dtype=5)
case("shape size", Input=t(2, 0, 3))
case("is_empty", X=f(2, 0))
for dtype in (0, 2, 3, 4, 5, 6, 20):
    case("cast", X=t(5, low=0), out_dtype=dtype, in_dtype=5)

case("reshape2", "Out ~XShape", X=t(2, 3, 2), shape=[0, -1])
case("reshape2", "Out ~XShape", X=f(2, 3), ShapeTensor=[i32(3), i32(-1)], Shape=i32(6), shape=[6])
case("reshape2", "Out ~XShape", X=f(1), shape=[])
case("reshape", X=f(4, 2, lod=[[0, 1, 4]]), Shape=i32(4, 1, 2), shape=[8])
for axes in ([], [0, 1], [-1]):
    case("squeeze2", "Out ~XShape", X=f(1, 2, 1), axes=axes)
case("unsqueeze2", "Out ~XShape", X=t(2, 3), axes=[0, -1, 1])
case("unsqueeze2", "Out ~XShape", X=f(2), AxesTensor=i32(1), axes=[])
case("flatten2", "Out ~XShape", X=f(2, 3, 2), axis=2)
case("flatten_contiguous_range", "Out ~XShape", X=t(2, 3, 2, 1), start_axis=1, stop_axis=-2)
case("transpose2", "Out ~XShape", X=t(2, 3, 4), axis=[2, 0, 1])
case("transpose2", "Out ~XShape", X=f(2, 9, 1, 10), axis=[3, 2, 0, 1])
case("transpose", X=f(0, 3), axis=[1, 0])
case("flip reverse", X=t(2, 3, 2), axis=[0, -1])
for layout in ("NCHW", "NHWC"):
    case("pixel_shuffle", X=f(1, 8, 2, 8), upscale_factor=2, data_format=layout)
    case("pixel_unshuffle", X=f(1, 2, 4, 2), downscale_factor=2, data_format=layout)
    case("channel_shuffle", X=f(1, 6, 2, 6), groups=2, data_format=layout)
case("shuffle_channel", X=f(1, 6, 1, 2), group=3)
case("tile", X=t(2, 2), repeat_times=[2, 1, 3])
case("tile", X=f(2, 2), RepeatTimes=i32(2), repeat_times=[1])
case("expand", X=f(2, 1), expand_times=[2, 3])
case("expand_v2", X=t(2, 1), shape=[2, -1, 3])
case("expand_v2", X=f(), expand_shapes_tensor=[i32(2), i32(3)], shape=[-1, -1])
case("expand_as_v2", X=f(3), target_shape=[2, 3])

case("slice", Input=t(3, 4), axes=[1, 0], starts=[-3, 1], ends=[99, -1])
case("slice", Input=f(3, 2), StartsTensorList=[i32(-1)], axes=[0], starts=[-1], ends=[0],
     decrease_axis=[0], infer_flags=[-1])
case("slice", Input=f(3), StartsTensor=i64(1), EndsTensor=i64(2), axes=[0], decrease_axis=[0],
     starts=[0], ends=[1], infer_flags=[-1])
case("strided_slice", Input=t(5, 4), axes=[0, 1], starts=[4, 0], ends=[0, 9], strides=[-2, 3],
     infer_flags=[1, 1])
case("strided_slice", Input=f(4), axes=[0], starts=[2**31 - 1], ends=[-2**31], strides=[-1],
     infer_flags=[1])
case("set_value", Input=t(2, 3, 2), ValueTensor=t(2, 2), axes=[1], starts=[1], ends=[2],
     steps=[1], decrease_axes=[1])
case("set_value", Input=f(4, 2), axes=[0], starts=[0], ends=[4], steps=[2], shape=[1],
     values=[5.0], dtype=5)
case("set_value", Input=f(2, 3), ValueTensor=f(2, 1, 2), axes=[1], starts=[1], ends=[3],
     steps=[1], none_axes=[1])
case("concat", X=[t(2, 1), t(2, 0), t(2, 3)], axis=-1)
case("concat", X=[f(2, 1, lod=[[0, 2]]), f(3, 1, lod=[[0, 1, 3]])], AxisTensor=i32(0), axis=0)
case("stack", "Y", X=[t(2, 2), t(2, 2)], axis=-1)
case("stack", "Y", X=[f(), f()], axis=0)
case("split", "Out*2", X=t(2, 4), num=2, axis=1)
case("split", "Out*3", X=f(5, 2), sections=[1, -1, 2], axis=0)
case("unstack", "Y*2", X=t(3, 2), axis=1, num=2)
case("unbind", "Out*2", X=f(2, 3), axis=0)
case("meshgrid", "Out*2", X=[t(2), t(3)])

case("gather", X=t(4, 2), Index=i32(3, 0, 3))
case("gather", X=f(2, 3, 2), Index=of(1, "int64"), Axis=i32(1))
case("index_select", X=t(2, 3), Index=i64(2, 0), dim=1)
case("gather_nd", X=t(2, 3, 2), Index=i64([1, 2], [0, 1]))
case("take_along_axis", "Result", Input=t(2, 3), Index=i64([2, 0], [1, 1]), Axis=1)
case("index_sample", X=t(2, 3), Index=i64([2], [0]))
case("scatter", X=t(3, 2), Ids=i64(2, 0), Updates=t(2, 2))
case("scatter", X=f(3, 2), Ids=i64(2, 2), Updates=f(2, 2), overwrite=False)
case("scatter_nd_add", X=t(3, 2), Index=i64([1], [1]), Updates=t(2, 2))
case("lookup_table", W=t(4, 2), Ids=of([[3], [1], [0]], "int64", [[0, 1, 3]]), padding_idx=1)
case("lookup_table_v2", W=t(4, 2), Ids=i64([3, 1], [0, 1]))
case("where", Condition=of([True, False, True], "bool"), X=t(3), Y=t(3))
case("where_index", Condition=of([[0, 1], [1, 1]], "bool"))
case("masked_select", "Y", X=t(2, 2), Mask=of([[0, 1], [1, 1]], "bool"))
case("pad", X=t(2, 2), paddings=[1, 0, 0, 2], pad_value=3.0)
for mode in ("constant", "reflect", "replicate", "circular"):
    for layout in ("NCDHW", "NDHWC"):
        case("pad3d", X=f(1, 2, 2, 3, 3), paddings=[2, 1, 0, 1, 1, 0], mode=mode, value=1.5,
             data_format=layout)
case("roll", X=t(2, 3), shifts=[1, -4], axis=[0, 1])
case("roll", X=f(2, 3), shifts=[2], axis=[])
case("tril_triu", X=t(2, 3), diagonal=1, lower=False)
case("tril_triu", X=f(2, 3, 3), diagonal=-1, lower=True)

case("relu relu6 brelu leaky_relu hard_sigmoid hard_swish sigmoid swish silu tanh gelu exp elu "
     "celu selu softplus mish softsign logsigmoid tanh_shrink stanh thresholded_relu hard_shrink "
     "softshrink abs square sign floor ceil trunc round expm1 erf sin cos tan atan sinh cosh "
     "asinh logical_not bitwise_not", X=t(11, low=-7, high=7))
case("sqrt rsqrt reciprocal log log2 log10 log1p acosh", X=t(4, low=1))
case("asin acos atanh", X=f(4, low=-0.9, high=0.9))
case("relu sigmoid tanh exp swish gelu round", X=of([-100, -2.5, -1e-4, 0, 0.5, 88, 100]))
case("isnan_v2 isinf_v2 isfinite_v2", X=of([1, float("nan"), float("-inf")]))
case("relu", X=f(0, 2))
case("gelu", X=t(5), approximate=True)
case("clip", X=t(5), min=1.0, max=2.0)
case("clip", X=f(5), Min=of([0]), Max=of([0.5]), min=-9.0, max=9.0)
case("scale", X=t(3, low=0), scale=2.5, bias=1.5, bias_after_scale=False)
case("scale", X=f(), ScaleTensor=of([3]), scale=1.0, bias=1.0)
case("increment", X=t(1), step=2.0)
case("pow", X=t(4), factor=3.0)

case("elementwise_add elementwise_sub elementwise_mul elementwise_max elementwise_min equal "
     "not_equal less_than less_equal greater_than greater_equal logical_and logical_or "
     "logical_xor bitwise_and bitwise_or bitwise_xor", X=t(2, 1, 3, low=-2), Y=t(2, 1, low=-2))
case("elementwise_div elementwise_mod elementwise_floordiv", X=t(2, 4, low=-9, high=9),
     Y=t(4, low=2))
case("elementwise_pow", X=t(4, low=1), Y=t(4, low=0, high=3))
case("atan2", X1=f(4), X2=f(4))
case("elementwise_sub elementwise_div", X=f(2, 3, 11), Y=f(3, low=0.5), axis=1)
case("elementwise_sub", X=f(3), Y=f(2, 3, 2), axis=1)
case("elementwise_add", X=f(3, 2, lod=[[0, 1, 3]]), Y=f())
case("reduce_sum reduce_mean reduce_prod reduce_max reduce_min", X=t(2, 3, 2), dim=[0, -1])
case("reduce_sum reduce_mean", X=f(2, 3, 11), dim=[1], keep_dim=True)
case("reduce_sum reduce_max", X=f(2, 3), reduce_all=True)
case("reduce_sum", X=f(2, 3), dim=[])
case("reduce_sum", X=of([True, True], "bool"), in_dtype=0, out_dtype=3)
case("reduce_any reduce_all", X=of([[0, 1], [1, 1]], "bool"), dim=[1])
case("mean", X=t(2, 3))
for order in (0.0, 1.0, 2.0, float("inf")):
    case("p_norm", X=f(2, 3), porder=order, axis=1)
case("logsumexp", X=t(2, 3), axis=[1])
case("cumsum", X=t(2, 3), axis=0)
case("cumsum", X=f(2, 3), flatten=True, exclusive=True, reverse=True)
case("sum", X=[t(2, 2), t(2, 2), t(2, 2)])
case("arg_max arg_min", X=t(2, 4), axis=-1)
case("arg_max", X=f(2, 3), axis=0, flatten=True, dtype=2)
# Paddle leaves the order of equal elements open.
DISTINCT = Data(of([[3, -8], [9, 4], [-2, 7], [5, 1]]).array, varies=True)
case("top_k", "Out Indices", X=DISTINCT, k=1)
case("top_k_v2", "Out Indices", X=DISTINCT, K=i32(3), axis=0, largest=False)
case("argsort", "Out Indices", X=DISTINCT, descending=True)
# Paddle corrupts its heap on a broadcast product of int8.
case("matmul_v2", X=f(2, 1, 2, 3), Y=f(3, 3, 2))
case("matmul_v2", X=f(3, 2), Y=f(2, 4, 3), trans_x=True, trans_y=True)
case("matmul_v2 dot", X=f(3), Y=f(3))
case("matmul_v2", X=f(2, 2, 3), Y=f(3))
case("matmul_v2 matmul", X=f(3), Y=f(3, 2))
case("matmul", X=t(2, 2, 3), Y=t(4, 3), transpose_Y=True, alpha=0.5)
case("bmm", X=t(2, 1, 3), Y=t(2, 3, 2))
case("mul", X=t(2, 2, 3, lod=[[0, 2]]), Y=t(6, 2))
case("mul", X=f(2, 2, 3), Y=f(3, 1, 2, 2), x_num_col_dims=2, y_num_col_dims=2)
for equation, shapes in (("...ij,jk->k...i", [(2, 2, 3), (3, 2)]), ("ijk->ki", [(2, 2, 3)]),
                         ("bij,bkl->bik", [(2, 2, 3), (2, 1, 2)])):
    case("einsum", f"Out ~InnerCache*{len(shapes)} ~XShape*{len(shapes)}", equation=equation,
         Operands=[f(*shape) for shape in shapes])
for offset in (1, -1):
    case("diagonal trace", Input=f(3, 2, 4), offset=offset, axis1=2, axis2=0)
    case("diag_embed", Input=f(2, 2), offset=offset, dim1=2, dim2=0)
case("diagonal trace diag_embed", Input=t(2, 2))
case("elementwise_fmax elementwise_fmin", X=of([1, np.nan, 3]), Y=of([np.nan, 2, 2]))
case("logit", X=t(5, low=0, high=1), eps=0.25)
case("repeat_interleave", X=t(2, 3), RepeatsTensor=i64(2, 0, 1), dim=1)
case("unfold", "Y", X=t(1, 2, 4, 3), kernel_sizes=[2, 2], strides=[2, 1], paddings=[1, 0, 2, 1],
     dilations=[1, 2])
for along in ([], [1]):
    case("unique", "Out Indices Index Counts", X=i64([3, 1, 3], [2, 7, 2]), axis=along, dtype=3,
         is_sorted=True, return_index=True, return_inverse=True, return_counts=True)
case("unique", "Out Index", X=i64(3, 1, 3, 2), dtype=2)
case("broadcast_tensors", "Out*2", X=[t(2, 1), t(3)])
for reduction in ("assign", "add", "mul", "amax"):
    case("put_along_axis", "Result", Input=f(2, 3), Index=i64([2, 2], [0, 1]), Value=f(2, 2),
         Axis=1, Reduce=reduction)
case("index_put", "out", x=t(2, 3, 2), indices=[i64([1], [0]), i64(2, -1)], value=t(2),
     accumulate=True)

case("squeeze", X=f(1, 2, 1), axes=[0, 1], reference=lambda x: np.squeeze(x, 0))
case("unsqueeze", X=f(2, 3), axes=[0, 2], reference=lambda x: np.expand_dims(x, (0, 2)))
case("flatten", X=f(2, 3, 2), axis=2, reference=lambda x: x.reshape(6, 2))
case("one_hot", X=i64([2], [0]), depth=3, reference=lambda x: x == np.arange(3))
for mode in ("constant", "reflect", "edge"):
    case("pad2d", X=f(1, 1, 3, 3), paddings=[1, 0, 2, 1], mode=mode,
         reference=lambda x, mode=mode: np.pad(x, [(0, 0), (0, 0), (1, 0), (2, 1)], mode))
