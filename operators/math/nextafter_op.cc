#include <cmath>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/math/element_maps.h"

namespace paddle_ops {
namespace {

struct NextAfter : PairMap<NextAfter> {
  template <class T>
  static T Value(T from, T towards) {
    return std::nextafter(from, towards);
  }
};

}  // namespace

void RegisterNextafter(OpRegistry& r) {
  r.Add(OpDef<NextAfter>("nextafter",
                         "The float next to X in the direction of Y.")
            .Kernels(kFloats));

  r.Add(PirForm{.name = "nextafter", .operands = {"X", "Y"}});
}

}  // namespace paddle_ops
