"""Calls of Paddle's Python API whose gradients are recorded. Each float input gets one."""

from collections.abc import Callable
from functools import partial
from typing import Any

import paddle as p
import paddle.nn.functional as F
from api_cases import assign
from case import Data, f, i32, i64, of, scores

CALLS: dict[str, tuple[Callable[..., Any], list[Data]]] = {}


def call(name: str, function: Callable[..., Any], *inputs: Data) -> None:
    CALLS[name] = (function, list(inputs))


def each(module: Any, names: str, *inputs: Data, **options: Any) -> None:
    for name in names.split():
        function = getattr(module, name)
        call(name, lambda *x, function=function: function(*x, **options), *inputs)


def fixed(x: Any) -> Any:
    copy = p.assign(x)
    copy.stop_gradient = True
    return copy


def batch_norm(x: Any, scale: Any, bias: Any, **options: Any) -> Any:
    return F.batch_norm(x, fixed(bias * 2), fixed(scale * scale + 1), scale, bias, **options)


def branch(x: Any, y: Any) -> Any:
    first = p.static.nn.cond(x.sum() > y.sum(), lambda: x * y, lambda: p.tanh(x))
    return p.static.nn.cond(x.sum() < y.sum(), lambda: first * y, lambda: p.sin(first))


def loop(x: Any, weight: Any) -> Any:
    def step(i: Any, state: Any) -> Any:
        return [i + 1, p.tanh(p.matmul(state, weight) + x)]

    return p.static.nn.while_loop(lambda i, _: i < 3, step, [p.zeros([1], "int64"), x * 2])[1]


def array(x: Any, y: Any) -> Any:
    zero = p.zeros([1], "int64")
    items = p.tensor.array_write(x * y, zero)
    p.tensor.array_write(p.sin(x), zero + 1, items)
    items.stop_gradient = False
    return p.tensor.array_read(items, zero) * p.tensor.array_read(items, zero + 1)


def recurrent(mode: str, x: Any, *rest: Any) -> Any:
    """Two layers in both directions. It takes the weights, the first states and perhaps lengths."""
    block = p.static.default_main_program().global_block()
    count = 2 if mode == "LSTM" else 1
    results = [block.create_var(dtype="float32") for _ in range(1 + count)]
    unread = {slot: block.create_var(dtype="uint8") for slot in ("Reserve", "DropoutState")}
    weights, states, lengths = list(rest[:16]), list(rest[16 : 16 + count]), rest[16 + count :]
    block.append_op(
        type="rnn",
        inputs={
            "Input": x,
            "PreState": states,
            "WeightList": weights,
            "SequenceLength": [*lengths],
        },
        outputs={"Out": results[0], "State": results[1:]} | unread,
        attrs={"mode": mode, "hidden_size": 2, "num_layers": 2, "is_bidirec": True},
    )
    return results


def ctc(*inputs: Any, **options: Any) -> Any:
    return F.ctc_loss(*inputs, reduction="none", **options)


# fmt: off
X, Y, IMAGE = of(scores(2, 3).array * 7 - 3.3), f(3, low=0.5, high=2), scores(2, 2, 4, 3)
LABELS, CHANCES = i64(2, 0), f(2, 3, low=0.1, high=0.9)
each(p, "abs exp expm1 square floor ceil erf sin cos tan atan sinh cosh asinh tanh stanh mean sum "
     "max min prod amax amin cumsum logsumexp flatten tril unbind unstack norm t neg", X)
each(p, "log log2 log10 log1p sqrt rsqrt reciprocal acosh", f(3, low=1.5, high=4))
each(p, "asin acos atanh logit", CHANCES)
each(F, "relu relu6 sigmoid silu swish elu gelu selu celu softplus softsign log_sigmoid mish "
     "tanhshrink thresholded_relu softmax log_softmax hardswish hardsigmoid hardshrink hardtanh "
     "softshrink leaky_relu normalize", X)
each(p, "add subtract multiply divide maximum minimum fmax fmin matmul", X, Y)
each(p, "pow atan2 dot", f(3, low=0.5, high=2), Y)
each(F, "mse_loss l1_loss smooth_l1_loss square_error_cost", X, CHANCES)
for name in ("binary_cross_entropy", "binary_cross_entropy_with_logits", "kl_div", "log_loss"):
    call(name, lambda x, y, name=name: getattr(F, name)(x, fixed(y)),
         f(3, 1, low=0.1, high=0.9), f(3, 1, low=0.1, high=0.9))
call("cross_entropy", lambda x, y: F.cross_entropy(x, y, ignore_index=0), X, LABELS)
call("soft_labels", lambda x, y: F.cross_entropy(x, F.softmax(fixed(y)), soft_label=True), X, X)
call("no_softmax", lambda x, y: F.cross_entropy(x, y, use_softmax=False), CHANCES, LABELS)
call("pixel_labels", lambda x, y: F.cross_entropy(x, y, axis=1), f(1, 3, 2), i64([[2, 0]]))
call("nll_loss", lambda x, y, w: F.nll_loss(x, y, fixed(w)), X, LABELS, Y)
call("power", lambda x: p.pow(x, 3) * 2 + 1, X)
call("clip", lambda x: p.clip(x, -1, 2), X)
call("cast", lambda x: x.astype("float64").astype("float32"), X)
call("add_n", lambda x, y: p.add_n([x, y, x]), X, CHANCES)
call("sum_axes", lambda x: x.sum([0, 2]) + x.mean([0, 2]), IMAGE)
call("products", lambda a, b: p.matmul(a, b, True, True), f(2, 3, 2), f(4, 3))
call("bmm", p.bmm, f(2, 2, 3), f(2, 3, 2))
call("linear", F.linear, f(2, 2, 3), f(3, 2), f(2))
call("conv2d", lambda x, w, b: F.conv2d(x, w, b, 2, 1), IMAGE, f(3, 2, 3, 2), f(3))
call("depthwise", lambda x, w: F.conv2d(x, w, padding=1, groups=2), IMAGE, f(2, 1, 3, 3))
call("conv1d", F.conv1d, f(1, 2, 4), f(2, 2, 3))
call("conv3d", F.conv3d, f(1, 1, 3, 2, 2), f(2, 1, 2, 2, 1))
call("transposed", lambda x, w: F.conv2d_transpose(x, w, stride=2), f(1, 2, 2, 2), f(2, 1, 3, 2))
call("max_pool2d", lambda x: F.max_pool2d(x, 2, 1), IMAGE)
call("avg_pool2d", lambda x: F.avg_pool2d(x, 3, 2, 1), IMAGE)
call("adaptive_avg", lambda x: F.adaptive_avg_pool2d(x, 2), IMAGE)
call("adaptive_max", lambda x: F.adaptive_max_pool2d(x, 2), IMAGE)
call("batch_norm", lambda *x: batch_norm(*x, training=True), IMAGE, f(2), f(2))
call("frozen_norm", lambda *x: batch_norm(*x, training=True, use_global_stats=True), IMAGE, f(2),
     f(2))
call("layer_norm", lambda x, w, b: F.layer_norm(x, 3, w, b), X, f(3), f(3))
call("instance_norm", lambda x, w, b: F.instance_norm(x, weight=w, bias=b), IMAGE, f(2), f(2))
call("prelu", F.prelu, f(2, 2, 2), f(2))
call("dropout", lambda x: F.dropout(x, 1.0) + F.dropout(x, 0.25, training=False,
     mode="downscale_in_infer"), X)
for mode in ("nearest", "bilinear", "bicubic"):
    call(mode, lambda x, mode=mode: F.interpolate(x, [3, 5], mode=mode), f(1, 1, 2, 3))
for sparse in (False, True):
    call(f"embedding_{sparse}", lambda w, i, sparse=sparse: F.embedding(i, w, 2, sparse),
         f(4, 2), i64([3, 1], [0, 3]))
call("padding_idx", lambda w, i: F.embedding(i, w, 1), f(3, 2), i64(1, 2))
call("reshapes", lambda x: x.reshape([3, 1, 2]).squeeze(1).unsqueeze(0), X)
call("concat", lambda x, y: p.concat([x, y, x], 1), X, f(2, 1))
call("stack", lambda x, y: p.stack([x, y], 1), X, CHANCES)
call("split", lambda x: p.split(x, [1, 2], 1)[1], X)
call("slice", lambda x: p.slice(x, [0, 2], [1, 1], [2, 3]), IMAGE)
call("strided_slice", lambda x: p.strided_slice(x, [2], [0], [4], [2]), IMAGE)
call("set_value", lambda x, y: assign(x, (slice(None), 1), y), X, f(2))
call("tile", lambda x: p.tile(x, [2, 1, 2]), X)
call("expand", lambda x, y: p.expand(y, [2, 3]) * p.expand_as(y, x), X, Y)
call("flip", lambda x: p.roll(p.flip(x, 1), 1, 1), X)
call("pad", lambda x: F.pad(F.pad(x, [1, 1, 0, 2], "reflect"), [0, 1] * 4), f(1, 1, 3, 2))
call("shuffles", lambda x: F.pixel_unshuffle(F.channel_shuffle(F.pixel_shuffle(x, 2), 2), 2),
     f(1, 8, 1, 2))
call("gather", lambda x, i: p.gather(x, i) @ p.index_select(x, i, 1).t(), f(3, 3), i64(2, 0, 2))
call("gather_nd", p.gather_nd, X, i64([1, 2], [0, 0], [1, 2]))
call("take_along_axis", lambda x, i: p.take_along_axis(x, i, 1) * p.index_sample(x, i), X,
     i64([2, 2], [0, 1]))
call("scatter", lambda x, i, y: p.scatter(x, i, y), X, i64(1), f(1, 3))
call("scatter_nd_add", p.scatter_nd_add, X, i64([1], [1]), CHANCES)
call("where", lambda x, y: p.where(x > 0, x, y), X, CHANCES)
call("masked_select", lambda x: p.masked_select(x, x > 0), X)
call("repeat_interleave", lambda x: p.repeat_interleave(x, 2, 1), X)
call("branch", branch, X, CHANCES)
call("loop", loop, f(2, 2), f(2, 2))
call("array", array, X, CHANCES)
for mode, gates in {"LSTM": 8, "GRU": 6, "RNN_TANH": 2, "RNN_RELU": 2}.items():
    given = [f(3, 2, 3), *(f(gates, width) for width in (3, 2, 3, 2, 4, 2, 4, 2)),
             *(f(gates) for _ in range(8))]
    first, cells = f(4, 2, 2), [f(4, 2, 2)] if mode == "LSTM" else []
    call(mode, partial(recurrent, mode), *given, first, *cells)
    # Going backwards, Paddle's gradient takes a short sequence's first hidden state for zeros.
    call(f"{mode}_lengths", partial(recurrent, mode), *given,
         of(first.array * [[[1], [1]], [[0], [1]], [[1], [1]], [[0], [1]]]), *cells, i32(2, 3))
LINES = f(4, 3, 3, low=-2, high=2), i32([1, 1], [2, 1], [1, 1]), i64(4, 3, 2), i64(2, 1, 2)
call("ctc_loss", ctc, *LINES)
call("ctc_by_times", partial(ctc, blank=2, norm_by_times=True), LINES[0],
     i32([1, 0], [0, 0], [1, 1]), i64(4, 3, 4), LINES[3])
call("einsum", partial(p.einsum, "bij,kj->kbi"), f(2, 2, 3), f(4, 3))
call("einsum_sum", partial(p.einsum, "ijk->ki"), f(2, 2, 3))
call("sort", lambda x: p.sort(x, 2, True).cumsum(2), IMAGE)
call("topk", lambda x: p.topk(x, p.full([1], 2, "int32"), 2)[0], IMAGE)
call("kthvalue", lambda x: p.kthvalue(x, 2, 2)[0], IMAGE)
call("mode", lambda x: p.mode(x, 1)[0], of([[1, 2, 2], [3, 1, 3]]))
call("cum_extremes", lambda x: p.cummax(x, 2)[0] * p.cummin(x, 3)[0], IMAGE)
call("nanmedian", lambda x: p.nanmedian(x, 1), of([[1, 4, float("nan")], [3, 1, 2]]))
