#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/attention/attention.h"
#include "paddle_ops/operators/compute/strided_loop.h"
#include "paddle_ops/operators/tensor/broadcast.h"
#include "paddle_ops/operators/tensor/view_steps.h"

namespace paddle_ops {
namespace {

// A view of rank 2 or more, as a batch of matrices.
struct MatrixBatch : StridedView {
  // Empty axes keep the order.
  static std::optional<MatrixBatch> Of(StridedView view, const Ints& axes) {
    if (view.shape.rank() < 2 ||
        (!axes.empty() && !view.Apply({ViewStep::Kind::kTranspose, axes})))
      return std::nullopt;
    return MatrixBatch{view};
  }

  int64_t rows() const { return shape[shape.rank() - 2]; }
  int64_t columns() const { return shape.back(); }
  compute::MatrixSteps steps() const {
    return {strides[shape.rank() - 2], strides[shape.rank() - 1]};
  }
  void Transpose() {
    std::swap(shape[shape.rank() - 2], shape[shape.rank() - 1]);
    std::swap(strides[shape.rank() - 2], strides[shape.rank() - 1]);
  }
  // Repeats the first `count` axes to those of `whole`, or returns false.
  bool Repeat(const Shape& whole, int count) {
    if (shape.rank() != whole.rank()) return false;
    for (int i = 0; i < count; ++i) {
      if (shape[i] != whole[i] && shape[i] != 1) return false;
      if (shape[i] == 1) strides[i] = 0;
    }
    return true;
  }
};

bool HoldsPlainFloats(const TensorMeta& meta) {
  return meta.dtype() == DType::kFloat32 && meta.numel() > 0 &&
         meta.lod().empty();
}

// Q, K or V: the part of a tensor that is in use, through views and then a
// transpose.
struct AttentionOperand {
  void ParseViews() {
    views.clear();
    for (const std::string& text : view_texts)
      views.push_back(ViewStep::Parse(text));
  }
  std::optional<MatrixBatch> Plan(const InferContext& c) const {
    if (!HoldsPlainFloats(c[stored]) || (used && !HoldsPlainFloats(c[used])))
      return std::nullopt;
    StridedView view(c[stored].shape());
    if (used) view.shape = c[used].shape();
    for (const ViewStep& step : views) {
      if (!view.Apply(step)) return std::nullopt;
    }
    return MatrixBatch::Of(view, axes);
  }

  Input stored;
  // For a cache with room to grow; see control_flow/cache_ops.cc.
  Input used;
  Strings view_texts;
  std::vector<ViewStep> views;
  Ints axes;
};

struct Attention {
  struct Plan {
    compute::AttentionShape shape;
    Shape result;
    // These are over the heads: of Q, K, V and the result, and of each mask.
    compute::StridedLoop<4> heads;
    std::array<compute::StridedLoop<1>, compute::kMostMasks> mask_heads;
    // Of Q, K and V.
    std::array<int64_t, 3> offsets{};
  };

  AttentionOperand query;
  AttentionOperand key;
  AttentionOperand value;
  Inputs masks;
  Output out;
  Ints out_axes;
  bool transpose_key = true;
  int softmax_axis = -1;
  float scale = 1;
  // This mask is added between two reshapes of the scores.
  int grouped_mask = -1;
  Ints grouped_shape;
  Ints restored_shape;

  void Describe(Schema& s) {
    s.In("Q", query.stored);
    s.In("K", key.stored);
    s.In("V", value.stored);
    s.In("Masks", masks).Optional();
    s.In("KUsed", key.used).Optional().MetaOnly();
    s.In("VUsed", value.used).Optional().MetaOnly();
    s.Out("Out", out);
    s.Attr("q_views", query.view_texts);
    s.Attr("k_views", key.view_texts);
    s.Attr("v_views", value.view_texts);
    s.Attr("q_axes", query.axes);
    s.Attr("k_axes", key.axes);
    s.Attr("v_axes", value.axes);
    s.Attr("out_axes", out_axes);
    s.Attr("transpose_k", transpose_key);
    s.Attr("softmax_axis", softmax_axis);
    s.Attr("scale", scale);
    s.Attr("grouped_mask", grouped_mask);
    s.Attr("grouped_shape", grouped_shape);
    s.Attr("restored_shape", restored_shape);
  }
  void Bind(BindContext& /*c*/) {
    for (AttentionOperand* operand : {&query, &key, &value})
      operand->ParseViews();
  }

  // The result before its transpose, over the memory of the one after it.
  std::optional<MatrixBatch> ViewOfResult(const Shape& product,
                                          Shape& stored) const {
    const auto transposed = MatrixBatch::Of(StridedView(product), out_axes);
    if (!transposed) return std::nullopt;
    stored = transposed->shape;
    Ints inverse(out_axes.size());
    for (int i = 0; i < std::ssize(out_axes); ++i) inverse[out_axes[i]] = i;
    return MatrixBatch::Of(StridedView(stored), inverse);
  }

  // Grouping must leave each head's scores whole, and be undone afterwards.
  bool Group(Shape& scores) const {
    StridedView view(scores);
    const auto matrix = [](const Shape& shape) {
      return shape.Slice(std::max(shape.rank() - 2, 0), shape.rank());
    };
    if (!view.Apply({ViewStep::Kind::kReshape, grouped_shape}) ||
        matrix(view.shape) != matrix(scores))
      return false;
    const Shape whole = std::exchange(scores, view.shape);
    return view.Apply({ViewStep::Kind::kReshape, restored_shape}) &&
           view.shape == whole;
  }

  bool PlanMask(const TensorMeta& meta, int index, Shape scores,
                Plan& plan) const {
    if (!HoldsPlainFloats(meta) || (index == grouped_mask && !Group(scores)))
      return false;
    MatrixBatch mask{StridedView(PadRank(meta.shape(), scores.rank()))};
    if (!mask.Repeat(scores, scores.rank())) return false;
    plan.shape.mask_steps[index] = mask.steps();
    plan.mask_heads[index] = {scores.Slice(0, scores.rank() - 2),
                              {mask.strides}};
    return true;
  }

  std::optional<Plan> TryPlan(const InferContext& c) const {
    std::optional<MatrixBatch> q = query.Plan(c);
    std::optional<MatrixBatch> k = key.Plan(c);
    std::optional<MatrixBatch> v = value.Plan(c);
    if (!q || !k || !v || masks.size() > compute::kMostMasks)
      return std::nullopt;
    if (!transpose_key) k->Transpose();
    const int rank = q->shape.rank();
    Shape product = q->shape;
    product[rank - 1] = v->columns();
    Plan plan{.offsets = {q->offset, k->offset, v->offset}};
    const auto result = ViewOfResult(product, plan.result);
    if (!result || !k->Repeat(product, rank - 2) ||
        !v->Repeat(product, rank - 2) || k->columns() != q->columns() ||
        k->rows() != v->rows() ||
        (softmax_axis != -1 && softmax_axis != rank - 1) ||
        q->steps().column != 1 || v->steps().column != 1 ||
        result->steps().column != 1 ||
        (k->steps().row != 1 && k->steps().column != 1))
      return std::nullopt;
    plan.shape = {.queries = q->rows(),
                  .keys = k->rows(),
                  .depth = q->columns(),
                  .value_depth = v->columns(),
                  .scale = scale,
                  .query_step = q->steps().row,
                  .value_step = v->steps().row,
                  .out_step = result->steps().row,
                  .key_steps = k->steps()};
    Shape scores = product;
    scores[rank - 1] = k->rows();
    for (int i = 0; i < std::ssize(masks); ++i) {
      if (!PlanMask(c[masks[i]], i, scores, plan)) return std::nullopt;
    }
    plan.heads = {product.Slice(0, rank - 2),
                  {q->strides, k->strides, v->strides, result->strides}};
    return plan;
  }
  bool Takes(const InferContext& c) const { return TryPlan(c).has_value(); }
  Plan Infer(InferContext& c) const {
    const Plan plan = *TryPlan(c);
    c.Set(out, DType::kFloat32, plan.result);
    c.SetFlops(HeadFlops(plan.shape) * static_cast<double>(plan.heads.size()));
    return plan;
  }

  static double HeadFlops(const compute::AttentionShape& shape) {
    return 2 * static_cast<double>(shape.queries) *
           static_cast<double>(shape.keys) *
           static_cast<double>(shape.depth + shape.value_depth);
  }
  void Run(KernelContext& c, const Plan& plan) const {
    const compute::AttentionShape& shape = plan.shape;
    const int64_t heads = plan.heads.size();
    const int64_t threads = c.pool().size();
    // Each part of a head packs all its keys, so heads are cut only as far as
    // gives each thread an equal share, and a part keeps 48 queries.
    const int64_t parts = std::clamp<int64_t>(
        shape.queries / 48, 1,
        heads < 8 * threads ? threads / std::gcd(heads, threads) : 1);
    const bool is_small =
        HeadFlops(shape) * static_cast<double>(heads) < 100'000;
    const int64_t floats = compute::AttentionScratchFloats(shape);
    auto* scratch =
        c.Scratch<float>(CheckedMul(floats, is_small ? 1 : threads));
    const auto run = [&](int64_t task, int worker) {
      const auto at = plan.heads.At(task / parts);
      compute::AttentionHead head{
          .query = c.Read<float>(query.stored) + plan.offsets[0] + at[0],
          .key = c.Read<float>(key.stored) + plan.offsets[1] + at[1],
          .value = c.Read<float>(value.stored) + plan.offsets[2] + at[2],
          .out = c.Write<float>(out) + at[3]};
      for (size_t i = 0; i < masks.size(); ++i)
        head.masks[i] =
            c.Read<float>(masks[i]) + plan.mask_heads[i].At(task / parts)[0];
      compute::Attend(shape, head,
                      compute::EvenPart(shape.queries, parts, task % parts, 12),
                      scratch + worker * floats);
    };
    if (!is_small) return c.pool().ParallelFor(heads * parts, run);
    for (int64_t task = 0; task < heads * parts; ++task) run(task, 0);
  }
};

}  // namespace

void RegisterAttention(OpRegistry& r) {
  r.Add(OpDef<Attention>(
            "@attention",
            "softmax(scale Q K + Masks) V, where each operand is "
            "read through its views and axes, and the result is transposed.")
            .SharedKernel(DType::kFloat32)
            .Internal());
}

}  // namespace paddle_ops
