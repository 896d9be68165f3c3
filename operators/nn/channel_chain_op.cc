// What follows a convolution in training, as one operator. Inference folds
// these steps into the filter; here their operands are being trained.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <string>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/channel_chain.h"
#include "paddle_ops/operators/gradient/grad_of.h"
#include "paddle_ops/operators/math/axis_split.h"

namespace paddle_ops {
namespace {

struct ChannelChainOp {
  // X is `rows` rows of `columns`, and `task_rows` of those are a task.
  struct Plan {
    compute::AxisSplit split;
    int64_t rows = 0;
    int64_t columns = 0;
    int64_t task_rows = 1;

    int64_t tasks() const { return compute::CeilDiv(rows, task_rows); }
    int64_t ChannelOf(int64_t column) const {
      return column / split.inner % split.extent;
    }
  };
  // u * scale + shift.
  struct Line {
    double scale = 1;
    double shift = 0;
  };

  Input x;
  Input mean;
  Input variance;
  Inputs operands;
  Output out;
  // '+' or '*' for each operand.
  std::string signs;
  compute::ChainActivation activation = compute::ChainActivation::kNone;
  // How many of the operands come before the activation.
  int inner_count = 0;
  int axis = 1;
  float epsilon = 0;

  void Describe(Schema& s) {
    s.In("X", x).Image();
    s.In("Mean", mean).Optional();
    s.In("Variance", variance).Optional();
    s.In("Operands", operands);
    s.Out("Out", out).Image().MayReuse(x);
    s.Attr("signs", signs);
    s.Choice("activation", activation, {"none", "relu", "relu6", "hard_swish"});
    s.Attr("inner_count", inner_count);
    s.Attr("axis", axis).Axis();
    s.Attr("epsilon", epsilon);
  }
  Plan Infer(InferContext& c) const {
    Plan plan{SplitAtAxis(c[x].shape(), axis)};
    Require(signs.size() == operands.size(), "each operand must have a sign");
    for (const Inputs& inputs : {operands, {mean, variance}}) {
      for (const Input input : inputs)
        Require(!input || c[input].numel() == 1 ||
                    c[input].numel() == plan.split.extent,
                "each parameter must have one value, or one for each of ",
                plan.split.extent, " channels");
    }
    c.Set(out, c[x]);
    if (c[x].numel() == 0) return plan;
    plan.rows = plan.split.outer;
    plan.columns = plan.split.extent * plan.split.inner;
    // Pixels with few channels are joined, to fill whole vectors.
    for (; plan.rows % 2 == 0 && plan.columns < 512 &&
           (plan.columns < 64 || plan.columns % 16 != 0);
         plan.rows /= 2)
      plan.columns *= 2;
    plan.task_rows = std::max<int64_t>((32 << 10) / plan.columns, 128);
    return plan;
  }

  static double At(KernelContext& c, Input input, int64_t channel) {
    return c.Read<float>(input)[c[input].numel() == 1 ? 0 : channel];
  }
  int SideOf(size_t operand) const {
    return static_cast<int>(operand) < inner_count ? 0 : 1;
  }
  // One channel's lines before and after the activation, of the first `count`
  // operands.
  std::array<Line, 2> Lines(KernelContext& c, int64_t channel,
                            size_t count) const {
    std::array<Line, 2> lines;
    if (variance)
      lines[0].scale = 1 / std::sqrt(At(c, variance, channel) + epsilon);
    for (size_t i = 0; i < count; ++i) {
      Line& line = lines[SideOf(i)];
      const double value = At(c, operands[i], channel);
      line = signs[i] == '*' ? Line{line.scale * value, line.shift * value}
                             : Line{line.scale, line.shift + value};
    }
    return lines;
  }
  // The table is in the scratch, followed by `extra` floats.
  float* Tabulate(KernelContext& c, const Plan& plan, int64_t extra) const {
    const int64_t stride = compute::WholeCacheLines(plan.columns);
    const int64_t size = compute::ChannelChain::kCoefficients * stride;
    auto* table = c.Scratch<float>(size + extra);
    std::fill_n(table, size, 0.0F);
    for (int64_t column = 0; column < plan.columns; ++column) {
      const int64_t channel = plan.ChannelOf(column);
      const auto [inner, outer] = Lines(c, channel, operands.size());
      float* cell = table + column;
      for (const double value : {mean ? At(c, mean, channel) : 0, inner.scale,
                                 inner.shift, outer.scale, outer.shift}) {
        *cell = static_cast<float>(value);
        cell += stride;
      }
    }
    return table;
  }
  void Run(KernelContext& c, const Plan& plan) const {
    const compute::ChannelChain chain{activation, plan.columns,
                                      Tabulate(c, plan, 0)};
    c.pool().ParallelRanges(
        plan.rows, plan.task_rows, [&](int64_t begin, int64_t end) {
          compute::ApplyChain(chain, end - begin,
                              c.Read<float>(x) + begin * plan.columns,
                              c.Write<float>(out) + begin * plan.columns);
        });
  }
};

struct ChannelChainGrad : ChannelChainOp {
  Input out_grad;
  Output x_grad;
  Outputs operand_grads;

  void Describe(Schema& s) {
    ChannelChainOp::Describe(s);
    s.DropOutputs();
    s.input("X").Image();
    s.In("Out@GRAD", out_grad).Image();
    s.Out("X@GRAD", x_grad).Optional().Image().MayReuse(out_grad);
    s.Out("Operands@GRAD", operand_grads).Optional();
  }
  Plan Infer(InferContext& c) const {
    RequireGradientOf(c[out_grad], c[x]);
    Require(operand_grads.empty() || operand_grads.size() == operands.size(),
            "there must be a gradient for each operand");
    c.Set(x_grad, c[x]);
    for (size_t i = 0; i < operand_grads.size(); ++i)
      c.Set(operand_grads[i], c[operands[i]]);
    return ChannelChainOp::Infer(c);
  }
  // Each task has sums of its own, so the result does not depend on the
  // threads.
  void Run(KernelContext& c, const Plan& plan) const {
    const int64_t stride = compute::WholeCacheLines(plan.columns);
    float* table = Tabulate(c, plan, plan.tasks() * 4 * stride);
    float* sums = table + compute::ChannelChain::kCoefficients * stride;
    c.pool().ParallelFor(plan.tasks(), [&](int64_t task, int /*worker*/) {
      const int64_t first = task * plan.task_rows;
      const int64_t at = first * plan.columns;
      std::fill_n(sums + task * 4 * stride, 4 * stride, 0.0F);
      compute::ChainGradient({activation, plan.columns, table},
                             std::min(plan.task_rows, plan.rows - first),
                             c.Read<float>(x) + at,
                             c.Read<float>(out_grad) + at,
                             x_grad ? c.Write<float>(x_grad) + at : nullptr,
                             sums + task * 4 * stride);
    });
    AlignedArray<float> totals(4 * stride);
    const compute::AxisSplit by_task{1, plan.tasks(), 4 * stride};
    AlignedArray<float> room(compute::DividedSumScratch(by_task));
    compute::DividedSum(by_task, sums, 1, totals.data(), room.data(), c.pool());
    const int64_t channels = plan.split.extent;
    CountedVector<Line> by_line(2 * channels, {0, 0});
    for (int64_t column = 0; column < plan.columns; ++column) {
      for (int64_t side = 0; side < 2; ++side) {
        Line& line = by_line[side * channels + plan.ChannelOf(column)];
        line.scale += totals[2 * side * stride + column];
        line.shift += totals[(2 * side + 1) * stride + column];
      }
    }
    // The lines' gradients go back through the operands, from the last.
    for (size_t i = operand_grads.size(); i-- > 0;) {
      auto* to = Zeroed<float>(c, operand_grads[i]);
      const bool is_shared = c[operands[i]].numel() == 1;
      double sum = 0;
      for (int64_t k = 0; k < channels; ++k) {
        Line& grad = by_line[SideOf(i) * channels + k];
        if (!is_shared) sum = 0;
        if (signs[i] == '*') {
          const Line before = Lines(c, k, i)[SideOf(i)];
          const double value = At(c, operands[i], k);
          sum += grad.scale * before.scale + grad.shift * before.shift;
          grad = {grad.scale * value, grad.shift * value};
        } else {
          sum += grad.shift;
        }
        to[is_shared ? 0 : k] = static_cast<float>(sum);
      }
    }
  }
};

}  // namespace

void RegisterChannelChain(OpRegistry& r) {
  r.Add(OpDef<ChannelChainOp>(
            "@channel_chain",
            "Normalises each channel by Mean and Variance, and then adds or "
            "multiplies by each operand, with an activation among them.")
            .SharedKernel(DType::kFloat32)
            .Gradient(ByGradOperator)
            .Internal());
  r.Add(GradDef<ChannelChainGrad>("@channel_chain")
            .SharedKernel(DType::kFloat32)
            .Internal());
}

}  // namespace paddle_ops
