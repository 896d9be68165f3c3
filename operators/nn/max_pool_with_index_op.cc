#include <cstdint>
#include <utility>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/pool.h"
#include "paddle_ops/operators/gradient/grad_of.h"
#include "paddle_ops/operators/nn/pool_ops.h"

namespace paddle_ops {
namespace {

struct MaxPoolWithIndex : Pool {
  Output mask;

  void Describe(Schema& s) {
    s.In("X", x);
    s.Out("Out", out);
    s.Out("Mask", mask);
    s.Attr("ksize", ksize);
    s.Attr("strides", strides);
    s.Attr("paddings", padding.values);
    s.Attr("global_pooling", global_pooling);
    s.Attr("adaptive", adaptive);
    s.Attr("ceil_mode", ceil_mode);
  }
  compute::PoolShape Infer(InferContext& c) const {
    compute::PoolShape plan = Pool::Infer(c);
    Shape shape = c[x].shape();
    for (int i = 0; i < rank; ++i)
      shape[2 + i] = std::ssize(plan.windows[3 - rank + i]);
    c.Set(mask, DType::kInt32, shape);
    return plan;
  }
  template <class T>
  void Run(KernelContext& c, const compute::PoolShape& plan) const {
    MaxPoolWithOffsets(plan, c.Read<T>(x), c.Write<T>(out),
                       c.Write<int32_t>(mask));
  }
};

struct MaxPoolWithIndexGrad : GradOf<MaxPoolWithIndex> {
  using GradOf::GradOf;

  Input chosen;

  void Describe(Schema& s) {
    GradOf::Describe(s);
    s.In("Mask", chosen);
  }
  template <class T>
  void Run(KernelContext& c, const compute::PoolShape& plan) const {
    RequireGradientOf(c[out_grad], c[chosen]);
    T* to = Zeroed<T>(c, x_grad);
    const int64_t plane = plan.in[0] * plan.in[1] * plan.in[2];
    const auto cells =
        static_cast<int64_t>(plan.windows[0].size() * plan.windows[1].size() *
                             plan.windows[2].size());
    for (int64_t i = 0; i < c[chosen].numel(); ++i) {
      const int64_t at = c.Read<int32_t>(chosen)[i];
      Require(at < plane, "Mask is out of range");
      if (at >= 0) to[i / cells * plane + at] += c.Read<T>(out_grad)[i];
    }
  }
};

}  // namespace

void RegisterMaxPoolWithIndex(OpRegistry& r) {
  for (const auto& [type, rank] :
       {std::pair("max_pool2d_with_index", 2), {"max_pool3d_with_index", 3}}) {
    const MaxPoolWithIndex op{{.rank = rank}};
    AddWithGradient(
        r,
        OpDef<MaxPoolWithIndex>(
            type, "The maximum of each window, and its offset in the plane.",
            op)
            .Kernels(kFloats),
        MaxPoolWithIndexGrad(op));
    r.Add(PirForm{.name = type,
                  .results = {"Out", "Mask"},
                  .renamed = {{"kernel_size", "ksize"}}});
  }
}

}  // namespace paddle_ops
