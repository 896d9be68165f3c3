#include <cmath>
#include <limits>
#include <unsupported/Eigen/SpecialFunctions>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/math/element_maps.h"

namespace paddle_ops {
namespace {

struct LogGamma : ElementMap<LogGamma> {
  static double Value(double x) { return Eigen::numext::lgamma(x); }
};

struct Digamma : ElementMap<Digamma> {
  bool has_pole_at_zero = false;  // Before 3.0, the result there is NaN.

  void Bind(BindContext& c) { has_pole_at_zero = c.IsAtLeast(3, 0); }
  double Value(double value) const {
    return value == 0 && has_pole_at_zero
               ? -std::copysign(std::numeric_limits<double>::infinity(), value)
               : Eigen::numext::digamma(value);
  }
};

struct Polygamma : ElementMap<Polygamma> {
  int n = 1;

  void Describe(Schema& s) {
    ElementMap::Describe(s);
    s.Attr("n", n);
  }
  void Bind(BindContext& /*c*/) const {
    Require(n >= 0, "n cannot be negative");
  }
  double Value(double value) const {
    // The series takes a step for each whole number up to 0.
    Require(!(value < -1e6), "polygamma takes no value below -1e6");
    return Eigen::numext::polygamma<double>(n, value);
  }
};

struct UpperGamma : PairMap<UpperGamma> {
  static double Value(double a, double x) {
    return Eigen::numext::igammac(a, x);
  }
};

}  // namespace

void RegisterGamma(OpRegistry& r) {
  r.Add(OpDef<LogGamma>("lgamma",
                        "The logarithm of the magnitude of the gamma function.")
            .Kernels(kFloats));
  r.Add(OpDef<LogGamma>("gammaln", "The same as lgamma.").Kernels(kFloats));
  r.Add(
      OpDef<Digamma>("digamma", "The derivative of lgamma.").Kernels(kFloats));
  r.Add(OpDef<Polygamma>("polygamma", "Derivative n of digamma.")
            .Kernels(kFloats));
  r.Add(OpDef<UpperGamma>(
            "gammaincc",
            "The regularised upper incomplete gamma function of X at Y.")
            .Kernels(kFloats));

  for (const char* name : {"lgamma", "gammaln", "digamma", "polygamma"})
    r.Add(PirForm{.name = name});
  r.Add(PirForm{.name = "gammaincc", .operands = {"X", "Y"}});
}

}  // namespace paddle_ops
