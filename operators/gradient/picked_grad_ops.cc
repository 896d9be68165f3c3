// The gradients of the operators that pick elements along an axis, and give
// their indices.

#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/gradient/grad_of.h"
#include "paddle_ops/operators/gradient/sums.h"
#include "paddle_ops/operators/math/axis_split.h"
#include "paddle_ops/operators/tensor/indices.h"

namespace paddle_ops {
namespace {

struct PickedGrad {
  // Paddle's newer operators name their slots in lower case.
  bool is_lower_case = false;
  Input out_grad;
  Input x;
  Input indices;
  Output x_grad;
  int axis = -1;

  void Describe(Schema& s) {
    s.In(is_lower_case ? "out@GRAD" : "Out@GRAD", out_grad);
    s.In(is_lower_case ? "x" : "X", x).MetaOnly();
    s.In(is_lower_case ? "indices" : "Indices", indices);
    s.Unused({"K"});
    s.Out(is_lower_case ? "x@GRAD" : "X@GRAD", x_grad);
    s.Attr("axis", axis);
  }
  compute::AxisSplit Infer(InferContext& c) const {
    const compute::AxisSplit split = SplitAtAxis(c[x].shape(), axis);
    const int64_t runs = split.outer * split.inner;
    RequireGradientOf(c[out_grad], c[indices]);
    Require(runs > 0 ? c[indices].numel() % runs == 0 : c[indices].numel() == 0,
            "the indices do not fit X");
    c.Set(x_grad, c[x]);
    return split;
  }
  template <class T>
  void Run(KernelContext& c, const compute::AxisSplit& split) const {
    const IndexList picks = ReadIndices(c, indices);
    const T* from = c.Read<T>(out_grad);
    LongSums sums(c, x_grad);
    for (int64_t i = 0, count = std::ssize(picks); i < count; ++i) {
      const int64_t outer = i / (count / split.outer);
      sums.data()[(outer * split.extent + CheckId(picks[i], split.extent)) *
                      split.inner +
                  i % split.inner] += from[i];
    }
    sums.Store<T>(c);
  }
};

}  // namespace

void RegisterPickedGrad(OpRegistry& r) {
  for (const char* type : {"argsort", "top_k", "top_k_v2", "kthvalue", "mode"})
    r.Add(GradDef<PickedGrad>(type).Kernels(kFloats));
  for (const char* type : {"cummax", "cummin"})
    r.Add(GradDef<PickedGrad>(type, {.is_lower_case = true}).Kernels(kFloats));
}

}  // namespace paddle_ops
