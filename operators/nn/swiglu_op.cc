#include <cstdint>
#include <type_traits>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/elementwise/activation.h"
#include "paddle_ops/operators/math/scalar_math.h"

namespace paddle_ops {
namespace {

struct Swiglu {
  Input x;
  Input y;
  Output out;

  void Describe(Schema& s) {
    s.In("x", x);
    s.In("y", y).Optional();
    s.Out("out", out);
  }
  void Infer(InferContext& c) const {
    Shape shape = c[x].shape();
    if (y) {
      Require(c[y].shape() == shape, "y must have the shape of x");
    } else {
      Require(shape.rank() > 0 && shape.back() % 2 == 0,
              "without y, the last extent of x must be even");
      shape[shape.rank() - 1] /= 2;
    }
    c.Set(out, c[x].dtype(), shape, x);
  }
  template <class T>
  void Run(KernelContext& c) const {
    const int64_t width = y ? c[out].numel() : c[out].dim(-1);
    for (int64_t first = 0; first < c[out].numel(); first += width) {
      const T* gates = c.Read<T>(x) + 2 * first;
      const T* values = y ? c.Read<T>(y) : gates + width;
      T* to = c.Write<T>(out) + first;
      if constexpr (std::is_same_v<T, float>) {
        compute::Activate({compute::ActivationKind::kSwish, 1}, gates, to,
                          width);
      } else {
        for (int64_t i = 0; i < width; ++i)
          to[i] = gates[i] * Sigmoid(gates[i]);
      }
      for (int64_t i = 0; i < width; ++i) to[i] *= values[i];
    }
  }
};

}  // namespace

void RegisterSwiglu(OpRegistry& r) {
  r.Add(OpDef<Swiglu>("swiglu",
                      "silu(x) times y. Without y, the two are the halves of "
                      "the last axis of x.")
            .Kernels(kFloats));

  r.Add(PirForm{.name = "swiglu", .operands = {"x", "y"}, .results = {"out"}});
}

}  // namespace paddle_ops
