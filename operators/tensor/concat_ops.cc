#include "paddle_ops/operators/tensor/concat_ops.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/gradient/grad_of.h"
#include "paddle_ops/operators/schedule/rows.h"
#include "paddle_ops/operators/sequence/lod_tensor.h"
#include "paddle_ops/operators/tensor/cutting.h"
#include "paddle_ops/operators/traits.h"

namespace paddle_ops {

void Concat::Describe(Schema& s) {
  s.In("X", x).Image(!stacks).PerSample(!stacks);
  s.Out(stacks ? "Y" : "Out", out).Image(!stacks);
  s.Attr("axis", axis).From({"AxisTensor"}).Axis();
}

Rows Concat::Infer(InferContext& c) const {
  const auto shape_of = [&](Input part) {
    Shape shape = c[part].shape();
    if (stacks) shape.Insert(NormalizeAxis(axis, shape.rank() + 1), 1);
    return shape;
  };
  // An empty part is skipped whatever its shape, as a list that starts empty
  // needs.
  const auto model = std::find_if(
      x.begin(), x.end(), [&](Input part) { return c[part].numel() > 0; });
  const Input first = model != x.end() ? *model : x[0];
  Shape shape = shape_of(first);
  const int along = NormalizeAxis(axis, shape.rank());
  shape[along] = 0;
  int64_t total = 0;
  Lod lod;
  bool joins_lod = along == 0 && !stacks;
  for (const Input part : x) {
    c.RequireSameDType(first, part);
    Shape own = shape_of(part);
    const int64_t extent =
        along < own.rank() ? std::exchange(own[along], 0) : 0;
    if (own != shape && !stacks && c[part].numel() == 0) continue;
    Require(own == shape, "shapes ", c[first].shape(), " and ", c[part].shape(),
            " cannot be joined along axis ", axis);
    total += extent;
    joins_lod &= c[part].lod().size() == c[first].lod().size();
    if (joins_lod) AppendLod(lod, c[part].lod());
  }
  shape[along] = total;
  TensorMeta meta(c[first].dtype(), shape);
  meta.ShareLod(c[first]);
  if (joins_lod) meta.set_lod(std::move(lod));
  c.Set(out, meta);
  return {static_cast<size_t>(shape.Product(0, along))};
}

bool Concat::UseRows(const InferContext& /*c*/, const Rows& /*rows*/,
                     RowUse& use) const {
  for (const Input part : x) use.ReadSameRows(part);
  return !stacks && NormalizeAxis(axis, 4) > 1;
}

void Concat::Run(KernelContext& c, const Rows& rows) const {
  if (c[out].numel() == 0) return;
  const size_t row_bytes = c[out].bytes() / rows.count;
  // Blocks of rows, so that each cache line of the result is written while it
  // is cached.
  const auto block = static_cast<int64_t>(
      std::min(rows.count, 1 + c.device().block_bytes() / row_bytes));
  const auto copy = [&](int64_t begin, int64_t end) {
    for (int64_t first = begin; first < end; first += block) {
      std::byte* to = c.WriteBytes(out) + first * row_bytes;
      for (const Input part : x) {
        const size_t bytes = c[part].bytes() / rows.count;
        c.device().Copy2D(to, row_bytes, c.ReadBytes(part) + first * bytes,
                          bytes, bytes, std::min(block, end - first));
        to += bytes;
      }
    }
  };
  c.pool().ParallelRanges(static_cast<int64_t>(rows.count), 4 * block, copy);
}

namespace {

struct ConcatGrad : Cutting {
  Concat forward;

  void Describe(Schema& s) {
    s.In(forward.stacks ? "Y@GRAD" : "Out@GRAD", x).Image(!forward.stacks);
    s.In("X", forward.x).MetaOnly().Image(!forward.stacks);
    s.Out("X@GRAD", out).Image(!forward.stacks);
    s.Attr("axis", forward.axis).From({"AxisTensor"}).Axis();
  }
  Rows Infer(InferContext& c) const {
    Require(out.size() == forward.x.size(),
            "there must be a gradient for each input");
    Concat joining = forward;
    joining.out = {0};
    TensorMeta whole;
    InferContext asked = c.WithOutputs(&whole);
    const Rows rows = joining.Infer(asked);
    RequireGradientOf(c[x], whole);
    c.RequireSameDType(x, forward.x[0]);
    for (size_t i = 0; i < out.size(); ++i) c.Set(out[i], c[forward.x[i]]);
    return rows;
  }
};

}  // namespace

void RegisterConcat(OpRegistry& r) {
  r.Add(OpDef<Concat>("concat", "Joins tensors along an axis.")
            .AnyDTypeAndPlace()
            .Trait(kByRows)
            .Trait(kKeepsRange)
            .Trait([](const Concat& /*op*/) {
              return std::optional(traits::Joining());
            })
            .Gradient(ByGradOperator));
  r.Add(GradDef<ConcatGrad>("concat").AnyDTypeAndPlace());
  r.Add(OpDef<Concat>("stack", "Joins tensors along a new axis.",
                      {.stacks = true})
            .AnyDTypeAndPlace()
            .Trait(kKeepsRange)
            .Gradient(ByGradOperator));
  r.Add(GradDef<ConcatGrad>("stack", {.forward = {.stacks = true}})
            .AnyDTypeAndPlace());

  r.Add(PirForm{.name = "concat", .operands = {"X", "axis"}});
  r.Add(PirForm{.name = "stack", .results = {"Y"}});
}

}  // namespace paddle_ops
