#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/math/element_maps.h"

namespace paddle_ops {
namespace {

struct Heaviside : PairMap<Heaviside> {
  template <class T>
  static T Value(T a, T at_zero) {
    return a == 0 ? at_zero : static_cast<T>(a > 0);
  }
};

}  // namespace

void RegisterHeaviside(OpRegistry& r) {
  r.Add(OpDef<Heaviside>(
            "elementwise_heaviside",
            "1 where X is positive, Y where it is 0, and 0 elsewhere.")
            .Kernels(kNumbers));

  r.Add(PirForm{.name = "heaviside",
                .type = "elementwise_heaviside",
                .operands = {"X", "Y"}});
}

}  // namespace paddle_ops
