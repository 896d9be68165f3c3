#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/reduce.h"
#include "paddle_ops/operators/math/axis_split.h"

namespace paddle_ops {
namespace {

struct KthValue {
  Input x;
  Output out;
  Output indices;
  int64_t k = 1;
  int axis = -1;
  bool keepdim = false;
  bool scalar = false;

  void Describe(Schema& s) {
    s.In("X", x);
    s.Out("Out", out);
    s.Out("Indices", indices);
    s.Attr("k", k);
    s.Attr("axis", axis);
    s.Attr("keepdim", keepdim);
  }
  void Bind(BindContext& c) { scalar = c.DeclaresScalar("Out"); }
  compute::AxisSplit Infer(InferContext& c) const {
    const compute::AxisSplit split = SplitAtAxis(c[x].shape(), axis);
    Require(k >= 1 && k <= split.extent, "k is ", k, ", but there are ",
            split.extent, " elements");
    const Shape shape = ReducedAlong(c[x].shape(), axis, keepdim, scalar);
    c.Set(out, c[x].dtype(), shape);
    c.Set(indices, DType::kInt64, shape);
    return split;
  }
  template <class T>
  void Run(KernelContext& c, const compute::AxisSplit& split) const {
    auto* order = c.Scratch<int64_t>(split.extent);
    ForEachAlongAxis(split, [&](int64_t first, int64_t run) {
      const T* in = c.Read<T>(x) + first;
      std::iota(order, order + split.extent, 0);
      std::nth_element(order, order + k - 1, order + split.extent,
                       [&](int64_t i, int64_t j) {
                         const T a = in[i * split.inner];
                         const T b = in[j * split.inner];
                         if (std::isnan(a) != std::isnan(b))
                           return std::isnan(b);
                         return a < b || (!(b < a) && i < j);
                       });
      c.Write<T>(out)[run] = in[order[k - 1] * split.inner];
      c.Write<int64_t>(indices)[run] = order[k - 1];
    });
  }
};

}  // namespace

void RegisterKthvalue(OpRegistry& r) {
  r.Add(OpDef<KthValue>("kthvalue",
                        "Element k, from 1, of a stable sort along an axis, "
                        "and its index. NaN is the largest.")
            .Kernels(kNumbers)
            .Gradient(ByGradOperator));

  r.Add(PirForm{.name = "kthvalue", .results = {"Out", "Indices"}});
}

}  // namespace paddle_ops
