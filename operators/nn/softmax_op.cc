#include "paddle_ops/operators/nn/softmax_op.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <type_traits>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/reduce.h"
#include "paddle_ops/operators/gradient/grad_of.h"
#include "paddle_ops/operators/math/axis_split.h"
#include "paddle_ops/operators/traits.h"

namespace paddle_ops {

void Softmax::Describe(Schema& s) {
  s.In("X", x).PerSample();
  s.Out("Out", out).MayReuse(x);
  s.Attr("axis", axis).Axis();
}

compute::AxisSplit Softmax::Infer(InferContext& c) const {
  c.Set(out, c[x]);
  return SplitAtAxis(c[x].shape(), axis);
}

template <class T>
void Softmax::Run(KernelContext& c, const compute::AxisSplit& split) const {
  const T* in = c.Read<T>(x);
  T* result = c.Write<T>(out);
  if constexpr (std::is_same_v<T, float>) {
    if (!takes_log) return compute::Softmax(split, in, result, c.pool());
  }
  ForEachAlongAxis(split, [&](int64_t first, int64_t /*index*/) {
    const int64_t end = first + split.extent * split.inner;
    T top = -std::numeric_limits<T>::infinity();
    for (int64_t at = first; at < end; at += split.inner)
      top = std::max(top, in[at]);
    // Paddle's floor on an exponent.
    const auto shifted = [&](int64_t at) {
      return std::max<T>(in[at] - top, -64);
    };
    double sum = 0;
    for (int64_t at = first; at < end; at += split.inner)
      sum += std::exp(shifted(at));
    for (int64_t at = first; at < end; at += split.inner)
      result[at] = static_cast<T>(takes_log ? shifted(at) - std::log(sum)
                                            : std::exp(shifted(at)) / sum);
  });
}

namespace {

// Here `x` holds the result.
struct SoftmaxGrad : GradOf<Softmax> {
  using GradOf::GradOf;

  void Describe(Schema& s) {
    s.In("Out", x);
    s.In("Out@GRAD", out_grad);
    s.Out("X@GRAD", x_grad).MayReuse(out_grad);
    s.Attr("axis", axis);
  }
  template <class T>
  void Run(KernelContext& c, const compute::AxisSplit& split) const {
    const T* result = c.Read<T>(x);
    const T* from = c.Read<T>(out_grad);
    T* to = c.Write<T>(x_grad);
    ForEachAlongAxis(split, [&](int64_t first, int64_t /*index*/) {
      const int64_t end = first + split.extent * split.inner;
      double sum = 0;
      for (int64_t at = first; at < end; at += split.inner)
        sum += takes_log ? from[at] : from[at] * result[at];
      for (int64_t at = first; at < end; at += split.inner)
        to[at] =
            static_cast<T>(takes_log ? from[at] - std::exp(result[at]) * sum
                                     : (from[at] - sum) * result[at]);
    });
  }
};

}  // namespace

void RegisterSoftmax(OpRegistry& r) {
  AddWithGradient(
      r,
      OpDef<Softmax>("softmax", "exp(x) over its sum along an axis.")
          .Trait([](const Softmax& op) {
            return std::optional(traits::SoftmaxAlong{op.axis});
          })
          .Kernels(kFloats)
          .InCudaModule(kDeviceFloats)
          .Trait(kKeepsRange),
      SoftmaxGrad());
  AddWithGradient(r,
                  OpDef<Softmax>("log_softmax", "The logarithm of softmax.",
                                 {.takes_log = true})
                      .Kernels(kFloats)
                      .InCudaModule(kDeviceFloats),
                  SoftmaxGrad(Softmax{.takes_log = true}));

  for (const char* name : {"softmax", "log_softmax"})
    r.Add(PirForm{.name = name});
}

}  // namespace paddle_ops
