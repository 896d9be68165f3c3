#include <cmath>
#include <unsupported/Eigen/SpecialFunctions>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/math/element_maps.h"

namespace paddle_ops {
namespace {

struct Bessel : ElementMap<Bessel> {
  int order = 0;
  bool is_scaled = false;

  double Value(double value) const {
    const double scaled = order == 0 ? Eigen::numext::bessel_i0e(value)
                                     : Eigen::numext::bessel_i1e(value);
    return is_scaled ? scaled : scaled * std::exp(std::abs(value));
  }
};

}  // namespace

void RegisterBessel(OpRegistry& r) {
  const auto add = [&](const char* type, int order, bool is_scaled) {
    r.Add(
        OpDef<Bessel>(
            type,
            StrCat("The modified Bessel function of the first kind, of order ",
                   order, is_scaled ? ", times exp(-abs(x))." : "."),
            {.order = order, .is_scaled = is_scaled})
            .Kernels(kFloats));
    r.Add(PirForm{.name = type});
  };
  add("i0", 0, false);
  add("i0e", 0, true);
  add("i1", 1, false);
  add("i1e", 1, true);
}

}  // namespace paddle_ops
