#include <cmath>
#include <numbers>
#include <unsupported/Eigen/SpecialFunctions>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/math/element_maps.h"

namespace paddle_ops {
namespace {

struct Erfinv : ElementMap<Erfinv> {
  static double Value(double y) {
    const double guess =
        std::copysign(Eigen::numext::ndtri((1 - std::abs(y)) / 2), y) /
        std::numbers::sqrt2;
    if (!(std::abs(y) < 0.5)) return guess;
    // A step of Newton's method restores the digits that a small y lost above.
    return guess - (std::erf(guess) - y) * std::exp(guess * guess) /
                       (2 * std::numbers::inv_sqrtpi);
  }
};

}  // namespace

void RegisterErfinv(OpRegistry& r) {
  r.Add(OpDef<Erfinv>("erfinv", "The inverse of erf.").Kernels(kFloats));

  r.Add(PirForm{.name = "erfinv"});
}

}  // namespace paddle_ops
