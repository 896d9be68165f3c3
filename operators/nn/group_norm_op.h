#ifndef PADDLE_OPS_OPERATORS_NN_GROUP_NORM_OP_H_
#define PADDLE_OPS_OPERATORS_NN_GROUP_NORM_OP_H_

#include <cstdint>
#include <utility>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/reduce.h"
#include "paddle_ops/operators/nn/channel_norm.h"
#include "paddle_ops/operators/nn/norm_grad.h"

namespace paddle_ops {

struct GroupNorm : ChannelNorm {
  bool per_channel = false;
  int64_t groups = 1;

  void Describe(Schema& s) {
    ChannelNorm::Describe(s);
    s.Attr("epsilon", epsilon);
    if (!per_channel) s.Attr("groups", groups).Required();
  }
  compute::AxisSplit Infer(InferContext& c) const {
    const compute::AxisSplit split = InferWith(c, {});
    Require(groups > 0 && split.extent % groups == 0, groups,
            " groups do not divide ", split.extent, " channels");
    return split;
  }
  template <class T>
  void Run(KernelContext& c, const compute::AxisSplit& split) const {
    if (c[x].numel() == 0) return;
    const int64_t size = per_channel ? 1 : split.extent / groups;
    const int64_t runs = split.outer / c[x].dim(0);
    for (int64_t first = 0; first < split.outer; first += runs) {
      std::pair<double, double> current;
      Apply<T>(
          c, split, first, first + runs,
          [&](int64_t k) {
            if (k % size == 0)
              current = Moments(
                  c.Read<T>(x) + (first * split.extent + k) * split.inner, runs,
                  split.extent * split.inner, size * split.inner);
            return current;
          },
          epsilon);
    }
  }
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_OPERATORS_NN_GROUP_NORM_OP_H_
