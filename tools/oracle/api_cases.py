"""Calls of Paddle's Python API, which each release exports in its own way."""

from collections.abc import Callable
from typing import Any

import numpy as np
import paddle as p
import paddle.nn.functional as F
from case import Data, boxes, f, i32, i64, of, scores
from paddle.vision import ops

CALLS: dict[str, tuple[Callable[..., Any], list[Data]]] = {}


def call(name: str, function: Callable[..., Any], *inputs: Data) -> None:
    CALLS[name] = (function, list(inputs))


def each(module: Any, names: str, *inputs: Data, **options: Any) -> None:
    for name in names.split():
        function = getattr(module, name)
        call(name, lambda *x, function=function: function(*x, **options), *inputs)


def assign(x: Any, index: Any, value: Any) -> Any:
    return p.static.setitem(x + 0, index, value)


def collect(x: Any, count: Any) -> Any:
    def step(i: Any, array: Any) -> Any:
        return [i + 1, p.tensor.array_write(x * i.astype("float32"), i, array)]

    first = p.zeros([1], "int64")
    array = p.tensor.array_write(x, first)
    _, array = p.static.nn.while_loop(lambda i, _: i < count, step, [first + 1, array])
    return p.tensor.array_read(array, first + 1), p.tensor.array_length(array), p.concat(array)


def on_list(use: Callable[..., Any]) -> Callable[..., Any]:
    """Applies `use` to an array of x, 2 x, 3 x and 4 x."""

    def function(x: Any, *others: Any) -> Any:
        array = p.tensor.create_array("float32", [x * (i + 1) for i in range(4)])
        return use(array, *others)

    return function


def pop_in_loop(array: Any, count: Any) -> Any:
    def step(i: Any, total: Any) -> Any:
        return [i + 1, total * 2 + array.pop().sum()]

    first = [count * 0, p.zeros([], "float32")]
    return p.static.nn.while_loop(lambda i, _: i < count, step, first)[1], p.concat(array)


def swap(a: Any, b: Any, count: Any) -> Any:
    def step(i: Any, a: Any, b: Any) -> Any:
        return [i + 1, b + 0, p.static.nn.cond(i % 2 == 0, lambda: a + b, lambda: a - b * 2)]

    return p.static.nn.while_loop(lambda i, *_: i < count, step, [count * 0, a + 0, b + 0])


# fmt: off
X, IMAGE = f(2, 3, low=-4, high=4), f(1, 4, 3, 5)
MASK = of([[1, 0, 1], [0, 0, 1]], "bool")
each(p, "abs exp expm1 square floor ceil trunc sign erf sin cos tan atan sinh cosh asinh tanh "
     "stanh isnan isinf isfinite mean sum max min prod amax amin argmax argmin cumsum logsumexp "
     "numel shape flatten zeros_like ones_like nonzero argsort sort tril triu unbind unstack "
     "is_empty std var norm t neg frac logit diag_embed diagonal trace", X)
each(p, "log log2 log10 log1p sqrt rsqrt reciprocal acosh", f(3, low=1, high=4))
each(p, "asin acos atanh", f(3, low=-0.9, high=0.9))
each(p, "round", of([-2.5, -0.5, 0.5, 1.5, 2.5, 2.6]))
each(F, "relu relu6 sigmoid silu swish elu gelu selu celu softplus softsign log_sigmoid mish "
     "tanhshrink thresholded_relu softmax log_softmax hardswish hardsigmoid hardshrink hardtanh "
     "softshrink leaky_relu normalize", X)
each(p, "add subtract multiply divide maximum minimum remainder floor_divide equal not_equal "
     "less_than less_equal greater_than greater_equal atan2 fmax fmin", X, f(3, low=0.5, high=2))
each(p, "logical_and logical_or logical_xor bitwise_and bitwise_or bitwise_xor", MASK,
     of([1, 1, 0], "bool"))
each(p, "logical_not bitwise_not any all", MASK)
each(F, "max_pool2d avg_pool2d", IMAGE, kernel_size=2, stride=2, padding=1, ceil_mode=True)
each(F, "adaptive_avg_pool2d adaptive_max_pool2d", IMAGE, output_size=2)
each(F, "conv2d conv2d_transpose", IMAGE, f(4, 4, 2, 2), f(4), stride=2, padding=1)
each(F, "conv1d conv1d_transpose", f(1, 2, 5), f(2, 2, 3))
each(F, "conv3d conv3d_transpose", f(1, 2, 2, 2, 3), f(2, 2, 1, 2, 2))
each(F, "grid_sample", IMAGE, f(1, 2, 2, 2))
each(F, "prelu", IMAGE, f(4))
each(F, "linear", X, f(3, 2), f(2))
each(F, "embedding", i64(1, 0), X, padding_idx=0)
each(F, "one_hot", i64(1, 0), num_classes=3)
each(F, "dropout", X, training=False, mode="downscale_in_infer", p=0.25)
each(F, "batch_norm", IMAGE, f(4), f(4, low=0.5), f(4), f(4))
each(F, "instance_norm", IMAGE)
each(F, "unfold", IMAGE, kernel_sizes=2)
each(F, "local_response_norm", IMAGE, size=3)
each(p, "gather index_select", X, i64(1, 0, 1), axis=1)
each(p, "take_along_axis", X, i64([2], [0]), axis=1)
each(p, "index_sample", X, i64([2], [0]))
each(p, "gather_nd", X, i64([1, 2]))
each(p, "scatter", X, i64(1), f(1, 3))
each(p, "scatter_nd_add", X, i64([1], [1]), f(2, 3))
each(p, "where", MASK, X, f(3))
each(p, "masked_select", X, MASK)
each(p, "meshgrid dot outer", f(3), f(3))
each(p, "bmm", f(2, 1, 3), f(2, 3, 2))
each(p, "expand_as", f(3), X)
each(p, "topk", X, k=2)
each(p, "flip", X, axis=[1])
each(p, "roll", X, shifts=1, axis=1)
each(p, "repeat_interleave", X, repeats=2, axis=1)
each(p, "unique", i64(3, 1, 3, 2))
each(p.text, "viterbi_decode", f(2, 3, 4), f(4, 4), i64(3, 2))
each(ops, "deform_conv2d", f(1, 2, 3, 3), f(1, 8, 2, 2), f(2, 2, 2, 2))
each(ops, "roi_align", IMAGE, boxes(2, size=4), i32(2), output_size=2)
each(ops, "yolo_box", f(1, 7, 2, 2), i32([60, 90]), anchors=[10, 13], class_num=2,
     conf_thresh=0.4, downsample_ratio=32)
each(ops, "prior_box", f(1, 1, 2, 2), f(1, 1, 8, 8), min_sizes=[2.0])
each(ops, "box_coder", boxes(2), f(2, 4, low=0.5), boxes(3))
each(ops, "matrix_nms", boxes(1, 5), scores(1, 2, 5), score_threshold=0.1, post_threshold=0.1,
     nms_top_k=4, keep_top_k=4, return_index=True)
each(ops, "nms", boxes(5))
each(ops, "generate_proposals", scores(1, 2, 2, 3), f(1, 8, 2, 3), of([[30, 32]]),
     boxes(2, 3, 2, size=32), f(2, 3, 2, 4, low=0), return_rois_num=True)
call("integer_arithmetic", lambda a, b: (a // b, a % b, a / b, a.sum(), a * 0.5, a**2),
     i32(-7, 7), i32(2, -2))
call("bool_sum", lambda m: (m.sum(), m.astype("int32").cumsum(1)), MASK)
call("scalars", lambda x: (2 - x, 1 / (x + 9), x**2, 2**x, x.clip(-1, 2), x.clip(min=0)), X)
call("axes", lambda x: (x.sum(1), x.mean([0], True), x.max(-1), x.argmax(1), x.prod(0)), X)
call("matmul", lambda x: (p.matmul(x, x, True), p.einsum("ij,kj->ik", x, x), p.add_n([x, x])), X)
call("shapes", lambda x: (x.reshape([0, -1, 1]).squeeze(2), x.unsqueeze([0, -1]), x.tile([2, 1]),
                          x.expand([2, -1, -1]), x.transpose([1, 0]),
                          x.reshape([p.shape(x)[0], 3, 1]),
                          p.full([p.shape(x)[0], 2], 1.5), p.arange(p.shape(x)[0])), X)
call("joins", lambda x: (p.concat([x, x], -1), p.stack([x, x], 1), *p.split(x, [1, -1], 1),
                         *p.chunk(x, 3, 1)), X)
call("indexing", lambda x: (x[-1], x[:, 1:], x[::-1], x[:, ::-2], x[:, 2:0:-1], x[0, 1], x[None, 1],
                            x[..., -2:], x[:, 1::-1], x[:, 2:-9:-1], x[:, 2:-1:-1]), X)
call("tensor_indexing", lambda x, i: (x[i], x[:, i], x[i[0]], x[i, i], x[: i[0]]), X, i64(1, 0))
call("mask_indexing", lambda x, m: x[m], X, MASK)
call("assignment", lambda x: (assign(x, 0, 5), assign(x, (slice(None), 1), x[:, 0]),
                              assign(x, (1, slice(None, None, -1)), x[0]),
                              assign(x, (0, slice(None, None, -2)), 7)), X)
call("indexed_assignment", lambda x, i, m: (assign(x, i, 5), assign(x, m, 0)), X, i64(1), MASK)
call("put_along_axis", lambda x, i: p.put_along_axis(x, i, x[:, :1] * 2, 1), X, i64([2], [0]))
call("constants", lambda x: (p.eye(2, 3) + x, p.linspace(0, 1, 3) + x, p.full_like(x, 2),
                             p.to_tensor([1.0, 2, 3]) + x, p.arange(0, 1.5, 0.5) + x), X)
call("pads", lambda x: (*(F.pad(x, [1, 0, 2, 1], m) for m in ("constant", "reflect", "replicate")),
                        F.pad(x, [0, 0, 1, 0, 0, 0, 0, 1], value=2.0)), f(1, 1, 3, 3))
call("shuffles", lambda x: (F.pixel_unshuffle(F.pixel_shuffle(x, 2), 2), F.channel_shuffle(x, 2)),
     IMAGE)
call("layer_norm", lambda x, w: F.layer_norm(x, 3, w, w), X, f(3))
call("sequence_mask", F.sequence_mask, i64(1, 3))
for mode in ("nearest", "bilinear", "bicubic"):
    call(f"interpolate_{mode}", lambda x, mode=mode: (
        F.interpolate(x, [4, 7], mode=mode), F.interpolate(x, scale_factor=1.5, mode=mode),
        F.interpolate(x, [p.shape(x)[0] + 1, 3], mode=mode)), f(1, 1, 3, 5))
call("loop_with_array", collect, X, i64(3))
call("loop_with_branch", swap, X, f(2, 3), i64(5))
call("loop_that_never_runs", swap, X, f(2, 3), i64(0))

call("masked_fill", lambda x, m: (p.masked_fill(x, m, -9), p.masked_fill(x, m[0], x.sum()),
                                  p.masked_fill(x[0], m, 2), p.masked_fill(x, m, x[1] * 2),
                                  p.masked_fill(x.astype("int64"), m, 7)), X, MASK)
call("masked_fill_in_place", lambda x, m: p._C_ops.masked_fill_(x + 1, m, x.sum()) * 2, X, MASK)
call("list_pop", on_list(lambda a: (a.pop(), a.pop(1), a.pop(-2), p.concat(a))), X)
call("list_pop_in_loop", on_list(pop_in_loop), X, i64(3))
call("list_slice", on_list(lambda a, i: [p.concat(b) for b in (a[1:], a[:-1], a[-3:2], a[i:9])]),
     X, i64(2))
call("frobenius_norm", lambda x: (p.linalg.norm(x, "fro", [1, 2]),
                                  p.linalg.norm(x, "fro", [0, 1], True)), f(2, 3, 2))

CHANCES, LABELS = f(2, 3, low=0.1, high=0.9), i64(2, 0)
call("cross_entropy", lambda x, y, soft: (
    F.cross_entropy(x, y), F.cross_entropy(x, y, ignore_index=2, reduction="none"),
    F.cross_entropy(x, soft, soft_label=True), F.cross_entropy(soft, y, use_softmax=False),
    F.softmax_with_cross_entropy(x, y[:, None], return_softmax=True)), X, LABELS, CHANCES)
call("binary_cross_entropy", lambda x, y: (
    F.binary_cross_entropy(F.sigmoid(x), y), F.binary_cross_entropy_with_logits(x, y),
    F.binary_cross_entropy_with_logits(x, y, reduction="none", pos_weight=y[0])), X, CHANCES)
call("kl_div", lambda x, y: [F.kl_div(x, y, r) for r in ("mean", "batchmean", "none")], X, CHANCES)
call("kl_div_of_logs", lambda x, y: F.kl_div(x, y, "none", log_target=True), X, f(2, 3))
each(F, "smooth_l1_loss", X, CHANCES, reduction="none", delta=2.0)
call("nll_loss", lambda x, y, w: (F.nll_loss(x, y), F.nll_loss(x, y, w),
                                  F.nll_loss(x, y, w, 2, "none")), X, LABELS, f(3, low=0.5))

call("affine_grid", lambda m: (F.affine_grid(m, [2, 1, 2, 3]),
                               F.affine_grid(m, p.shape(m[:, None]), False)), f(2, 2, 3))
call("affine_grid_3d", lambda m: [F.affine_grid(m, [1, 1, 2, 3, 4], a) for a in (True, False)],
     f(1, 3, 4))
call("temporal_shift", lambda x: (F.temporal_shift(x, 3),
                                  F.temporal_shift(x, 2, 0.4, data_format="NHWC")), f(6, 7, 1, 3))
each(F, "fold", f(2, 8, 9), output_sizes=[4, 5], kernel_sizes=2, strides=[2, 1], paddings=[1, 0],
     dilations=[1, 2])
call("cumprod", lambda x: (p.cumprod(x, 0), p.cumprod(x, -1)), X)
call("cumprod_exclusive", lambda x: [p._C_ops.cumprod(x, 1, True, r) for r in (False, True)], X)
call("diag", lambda x: (p.diag(x), p.diag(x, 2), p.diag(x, -1), p.diag(x[0], -1, 5)), X)
call("addmm", lambda x, y, b: (p.addmm(b, x, y, 0.5, 2.0), p.addmm(x[:, :1], x, y)),
     X, f(3, 4), f(4))
each(p, "mv", X, f(3))
each(p, "inverse", of([[[0, 2, 1], [1, 0, 3], [4, 1, 0]], [[2, 0, 0], [0, 0, 1], [1, 4, 0]]]))
call("lerp", lambda x, y: (p.lerp(x, y, 0.25), p.lerp(y, x, x)), X, f(3))
call("searchsorted", lambda s, v: (p.searchsorted(s, v), p.searchsorted(s[0], v, True, True),
                                   p.bucketize(v, s[1].astype("int64"))),
     of([[1, 2, 2, 4], [0, 3, 5, 7]]), of([[2, 0, 9], [3.5, 3, 7]]))
call("kthvalue", lambda x: (p.kthvalue(x, 2), p.kthvalue(x, 1, 0, True), p.kthvalue(x[0], 3)), X)
call("index_add", lambda x, i, v: p.index_add(x, i, 1, v), X, i64(2, 0, 2, 2), f(2, 4))
call("isclose", lambda a, b: (p.isclose(a, b), p.isclose(a, b, 0.1, 0.01, True)),
     of([1, 1, 1, 0, "nan", "inf", "inf", 1]),
     of([1.000001, 1.1, 2, 0.005, "nan", "inf", 1, "inf"]))
call("equal_all", lambda x, z: (p.equal_all(x, x + 0), p.equal_all(x, x.abs()),
                                p.equal_all(x, x[:1]), p.equal_all(z, z * 2)), X, of([1e-9]))
call("crop", lambda x, at: (p.crop(x, [1, 2], [1, 1]), p.crop(x, [-1, -1], at),
                            p.crop(x, at + 1)), X, i32(0, 1))
call("print", lambda x: p.static.Print(x, message="x") + 1, X)

TALL, SIDES = of([[1, 3], [3, 2], [5, 6]]), of([[3, 4, 6], [5, 3, 4], [1, 2, 1]])
call("lstsq", lambda a, b: [p.linalg.lstsq(a, b, driver=d) for d in ("gelsd", "gels", "gelsy")],
     TALL, SIDES)
call("lstsq_wide", lambda a, b: p.linalg.lstsq(a.T, b[:2], driver="gelss"), TALL, SIDES)
call("lstsq_of_low_rank", lambda a, b: p.linalg.lstsq(a[:, :1].tile([1, 2]), b, 1e-4, "gelsd"),
     TALL, SIDES)
call("lu_solve", lambda a, b: [p.linalg.lu_solve(b, *p.linalg.lu(a), t) for t in "NT"],
     SIDES, TALL)
call("eigh", lambda a: [(w, v.abs()) for w, v in (p.linalg.eigh(a, u) for u in "LU")], SIDES)
call("eigvalsh", lambda a: p.linalg.eigvalsh(a, "U"), SIDES)
call("eig", lambda a: [x.abs().sort() for x in (*p.linalg.eig(a), p.linalg.eigvals(a))],
     of([[1, -3, 0], [2, 1, 1], [0, 1, 5]]))
call("baddbmm", lambda x, y, b: p.baddbmm(b, x, y, beta=0.5, alpha=2.0),
     f(2, 2, 3), f(2, 3, 4), f(2, 1, 4))
call("spectral_norm", lambda w, u, v: p._C_ops.spectral_norm(w, u, v, 1, 2, 1e-12),
     f(2, 3, 2), f(3), f(4))
call("fractional_max_pool", lambda x: (
    F.fractional_max_pool2d(x, [3, 4], random_u=0.3, return_mask=True),
    F.fractional_max_pool2d(x, [2, 5], kernel_size=[3, 2], random_u=0.8, return_mask=True),
    F.fractional_max_pool3d(x[None], [1, 4, 3], random_u=0.6)), f(1, 2, 7, 11))
call("interpolate_antialiased", lambda x: [
    F.interpolate(x, size, mode=mode, antialias=True, align_corners=corners)
    for size in ([2, 5], [9, 3]) for mode in ("bilinear", "bicubic") for corners in (False, True)],
     f(1, 1, 7, 13))
call("interpolate_antialiased_by_scale",
     lambda x: F.interpolate(x, scale_factor=0.6, mode="bilinear", antialias=True), f(1, 1, 7, 13))
call("hsigmoid_loss", lambda x, y, w, b, path, code: (
    F.hsigmoid_loss(x, y, 5, w, b), F.hsigmoid_loss(x, y, 4, w, None, path, code)),
     X, i64([0], [4]), f(4, 3), f(4, 1), i64([0, 2, -1], [1, 2, 3]), i64([1, 0, -1], [0, 1, 1]))
call("rnnt_loss", lambda x, y, t, u: F.rnnt_loss(F.log_softmax(x), y, t, u, 1, 0.01, "none"),
     f(2, 3, 3, 4), i32([2, 3], [0, 0]), i32(3, 2), i32(2, 1))
call("yolo_loss", lambda x, b, y, s: [
    ops.yolo_loss(x, b, y, [4, 5, 9, 12, 20, 16], [0, 1], 2, 0.3, 8, s, smooth, scale_x_y=1.2)
    for smooth in (True, False)],
     f(2, 14, 3, 3), of([[[0.2, 0.5, 0.2, 0.2], [0.7, 0.8, 0.4, 0.5], [0.5, 0.5, 0.9, 0.7]],
                         [[0.9, 0.1, 0.4, 0.4], [0.8, 0.2, 0.3, 0.5], [0, 0, 0, 0]]]),
     i32([0, 1, 1], [1, 0, 0]), f(2, 3, low=0.5))
call("psroi_pool", lambda x, b, n: ops.psroi_pool(x, b, n, [2, 2], 0.5),
     f(2, 8, 4, 5), of([[0, 1, 7, 6], [2.4, 0, 20, 3], [30, 30, 40, 40]]), i32(1, 2))
call("argsort_of_ties", lambda x: (p.argsort(x.round()), p.argsort(x.round(), descending=True)),
     f(40, low=-2, high=2))
call("argsort_stable", lambda x: p.argsort(x.round(), stable=True), f(40, low=-2, high=2))
call("round_integers", lambda x: (p.round(x), p.round(x, -1)), i64(14, 25, -37))


def on_complex(use: Callable[..., Any]) -> Callable[..., Any]:
    """The recorded tensors are real, so complex results are given by their parts."""

    def function(x: Any, y: Any) -> Any:
        results = use(p.complex(x, y), p.complex(y.round(), x + 3))
        return [p.as_real(z) if p.is_complex(z) else z for z in results]

    return function


PARTS = (of([[1, 0, -2], [0.5, 3, 0]]), of([[1, 0, 2.25], [-4, 3, 1]]))
call("complex_constants", on_complex(lambda a, _: (
    a * p.to_tensor([1j, 2, 3 - 1j], "complex64"), assign(a, 0, 2 - 1j))), *PARTS)
call("complex_pairs", on_complex(lambda a, b: (b**a, a % b, a < b, a >= b, p.logical_and(a, b),
                                               p.logical_not(a))), *PARTS)
call("complex_all", lambda x, y: [g(p.complex(x, y), 1) for g in (p.all, p.any)], *PARTS)
call("complex_activations", on_complex(lambda a, _: [
    g(a) for g in (F.sigmoid, F.silu, F.log_sigmoid, F.softsign, F.hardswish)]), *PARTS)
call("complex_assignment", on_complex(lambda a, _: (assign(a, 0, 2.0), assign(a, (1, 1), 3 - 1j))),
     *PARTS)
call("complex_full", on_complex(lambda a, _: [p.full([2], a[1, 0], "complex64")]), *PARTS)
call("complex_full_like", on_complex(lambda a, b: [p.full_like(a, b[0, 2])]), *PARTS)
call("complex_fill", on_complex(lambda a, _: [p._C_ops.fill(a, 2.5)]), *PARTS)
call("interpolate_antialiased_bytes", lambda x: [
    F.interpolate(x, size, mode=mode, antialias=True, data_format=layout)
    for size in ([3, 5], [11, 17]) for mode in ("bilinear", "bicubic")
    for layout in ("NCHW", "NHWC")],
     of([[[[(i * i * 37 + j * 101 + k * k * 59) % 256 for k in range(4)] for j in range(7)]
          for i in range(3)]], "uint8"))
# A sum over the columns does not depend on their order, but does on each one's phase.
call("complex_eig", lambda x, y: p.as_real(p.linalg.eig(p.complex(x, y))[1].sum(-1)),
     f(8, 2, 2), f(8, 2, 2))
call("svdvals", lambda x: p.linalg.svdvals(x), PARTS[1])
call("median", lambda x: (p.median(x, 0), p.median(x, 1, mode="min")), PARTS[1])

# Paddle 2 cannot export these, and Paddle 3 writes them in a second way with PIR off.
PROTOBUF_CALLS = {
    "complex_array": (lambda x, y: [p.as_real(p.complex(x, y) * z) for z in (
        p.assign(np.array([1j, 2, 3 - 1j], "complex64")), p.to_tensor(2j))], list(PARTS)),
    "masked_fill": (lambda x, y: x.masked_fill(y != 0, -7.5), list(PARTS)),
}
