#include <cmath>
#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/pool.h"
#include "paddle_ops/operators/math/scalar_math.h"
#include "paddle_ops/operators/nn/pool_ops.h"

namespace paddle_ops {
namespace {

struct LpPool : Pool {
  double norm_type = 2;

  void Describe(Schema& s) {
    s.In("X", x).Alias("x").Image().PerSample();
    s.Out("Out", out).Alias("out").Image();
    s.Attr("kernel_size", ksize);
    s.Attr("strides", strides);
    padding.Describe(s);
    layout.Describe(s);
    s.Attr("ceil_mode", ceil_mode);
    s.Attr("global_pooling", global_pooling);
    s.Attr("adaptive", adaptive);
    s.Attr("norm_type", norm_type);
    s.Neutral("pooling_type", "lp");
  }
  template <class T>
  void Run(KernelContext& c, const compute::PoolShape& plan) const {
    T* to = c.Write<T>(out);
    StopPoller poller;
    for (int64_t image = 0; image < plan.images; ++image) {
      const T* in =
          c.Read<T>(x) + image * plan.in[1] * plan.in[2] * plan.channels;
      for (const compute::PoolWindow& rows : plan.windows[1]) {
        for (const compute::PoolWindow& columns : plan.windows[2]) {
          for (int64_t channel = 0; channel < plan.channels; ++channel) {
            poller.Count(Cells({0, 1}, rows, columns));
            double sum = 0;
            ForEachCell(plan, {0, 1}, rows, columns, [&](int64_t at) {
              sum += Power<double>(in[at * plan.channels + channel], norm_type);
            });
            *to++ = static_cast<T>(std::pow(sum, 1 / norm_type));
          }
        }
      }
    }
  }
};

}  // namespace

void RegisterLpPool(OpRegistry& r) {
  r.Add(OpDef<LpPool>("lp_pool2d",
                      "The root of the sum of the powers in each window.")
            .Kernels(kFloats));

  r.Add(PirForm{.name = "lp_pool2d"});
}

}  // namespace paddle_ops
