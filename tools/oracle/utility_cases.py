"""Cases for linear algebra, searches and other operators that few networks use."""

from case import case, f, i32, i64, of, t

# fmt: off
case("affine_grid", "Output", Theta=t(2, 2, 3), output_shape=[2, 1, 3, 2])
case("affine_grid", "Output", Theta=f(1, 3, 4), OutputShape=i32(1, 1, 2, 1, 3), align_corners=False)
case("temporal_shift", X=f(4, 10, 1, 2), seg_num=2, shift_ratio=0.35)
case("temporal_shift", X=f(3, 2, 1, 4), seg_num=3, data_format="NHWC")
case("fold", "Y", X=t(1, 4, 9), output_sizes=[4, 3], kernel_sizes=[2, 2], strides=[2, 1],
     paddings=[1, 1, 1, 1], dilations=[1, 2])
case("cumprod", X=t(2, 3, 2), dim=1)
case("diag_v2", X=t(2), offset=1, padding_value=3.0)
case("diag_v2", X=f(4, 2), offset=-1)
case("addmm", Input=t(1, 2), X=t(3, 4), Y=t(4, 2), Alpha=0.5, Beta=-2.0)
case("addmm", Input=of([["nan"]]), X=f(2, 1), Y=f(1, 2), Beta=0.0)
case("mv", X=t(3, 2), Vec=t(2))
case("inverse", "Output", Input=t(2, 3, 3))
case("lerp", X=t(2, 1), Y=t(3), Weight=t(2, 3))
for right in (False, True):
    case("searchsorted", SortedSequence=of([1, 2, 2, 3]), Values=of([2, "nan", "inf", "-inf", 0]),
         right=right, out_int32=right)
case("searchsorted", SortedSequence=i64([1, 3], [2, 4]), Values=of([[1.5], [4.5]]))
case("kthvalue", "Out Indices", X=f(2, 4, 2), k=3, axis=1)
case("kthvalue", "Out Indices", X=of([[2, "nan", 1]]), k=2, keepdim=True)
case("index_add", X=t(2, 3, 2), Index=i32(2, 2), AddValue=t(2, 2, 2), axis=-2)
case("isclose", Input=t(6), Other=t(6), rtol="0.5", atol="1.5")
case("isclose", Input=f(6), Other=f(6), Rtol=of([0.5], "float64"), Atol=of([0.25], "float64"))
case("equal_all", X=t(2), Y=t(2))
case("equal_all", X=i64(1, 2), Y=i64(1, 2))
case("crop_tensor", X=t(3, 4), shape=[2, 2], offsets=[1, 2])
case("crop_tensor", X=f(3, 4), ShapeTensor=[i32(2), i32(1)], Offsets=i32(1, 3), shape=[-1, -1])
case("sigmoid_cross_entropy_with_logits", X=of([-3, -0.5, 2]), Label=f(3, low=0),
     pos_weight=f(3, low=1, high=4))
