// The slope of each operator of unary_ops.cc is a row of the table below.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <optional>
#include <string_view>
#include <vector>

#include "paddle_ops/operators/compute/activation_grad.h"
#include "paddle_ops/operators/compute/strided_loop.h"
#include "paddle_ops/operators/gradient/grad_of.h"
#include "paddle_ops/operators/math/activation_rules.h"
#include "paddle_ops/operators/math/scalar_math.h"

namespace paddle_ops {

namespace {

struct Slope {
  std::string_view type;
  // The slot that Paddle gives the gradient, X or Out; null for a slope of 0.
  const char* slot;
  double (*at)(double v, const UnaryParams& p);
};

double Gated(double gate, double scaled_slope) {
  const double open = Sigmoid(gate);
  return open + open * (1 - open) * scaled_slope;
}
double GeluSlope(double x, bool approximate) {
  const double factor = 2 * std::sqrt(2 / std::numbers::pi);
  if (approximate)
    return Gated(factor * (x + 0.044715 * x * x * x),
                 factor * (x + 3 * 0.044715 * x * x * x));
  return (1 + std::erf(x / std::numbers::sqrt2)) / 2 +
         x * std::exp(-x * x / 2) * factor / 4;
}
double SoftplusSlope(double x, double beta, double threshold) {
  return beta * x > threshold ? 1 : Sigmoid(beta * x);
}
double MishSlope(double x, double threshold) {
  const double gate = std::tanh(Softplus(x, 1, threshold));
  return gate + x * (1 - gate * gate) * SoftplusSlope(x, 1, threshold);
}
double Square(double x) { return x * x; }

// `p` holds the attributes in order.
#define AT(slot, v, expression)                                         \
  slot, [](double v, [[maybe_unused]] const UnaryParams& p) -> double { \
    return expression;                                                  \
  }
#define X(expression) AT("X", x, expression)
#define Y(expression) AT("Out", y, expression)

// clang-format off
constexpr Slope kSlopes[] = {
  {"relu", Y(y > 0)},
  {"relu6", Y(y > 0 && y < p[0])},
  {"brelu", X(x > p[0] && x < p[1])},
  {"clip", X(x > p[0] && x < p[1])},
  {"leaky_relu", X(x > 0 ? 1 : p[0])},
  {"hard_sigmoid", Y(y > 0 && y < 1 ? p[0] : 0)},
  {"hard_swish", X((x + p[0] <= 0 ? 0 : x + p[0] >= p[1] ? p[1] : 2 * x + p[0]) / p[2])},
  {"sigmoid", Y(y * (1 - y))},
  {"swish", X(Gated(p[0] * x, p[0] * x))},
  {"silu", X(Gated(x, x))},
  {"tanh", Y(1 - y * y)},
  {"gelu", X(GeluSlope(x, p[0] != 0))},
  {"exp", Y(y)},
  {"elu", X(x > 0 ? 1 : p[0] * std::exp(x))},
  {"celu", X(x > 0 ? 1 : std::exp(x / p[0]))},
  {"selu", Y(y > 0 ? p[0] : y + p[0] * p[1])},
  {"softplus", X(SoftplusSlope(x, p[0], p[1]))},
  {"mish", X(MishSlope(x, p[0]))},
  {"softsign", X(1 / Square(1 + std::abs(x)))},
  {"logit", X(p[0] > 0 && (x < p[0] || x > 1 - p[0]) ? 0 : 1 / (x * (1 - x)))},
  {"logsigmoid", X(Sigmoid(-x))},
  {"tanh_shrink", X(Square(std::tanh(x)))},
  {"stanh", X(p[0] * p[1] * (1 - Square(std::tanh(p[0] * x))))},
  {"thresholded_relu", X(x > p[0])},
  {"hard_shrink", X(std::abs(x) > p[0])},
  {"softshrink", X(std::abs(x) > p[0])},
  {"pow", X(p[0] == 0 ? 0 : p[0] * std::pow(x, p[0] - 1))},
  {"abs", X((x > 0 ? 1 : 0) - (x < 0 ? 1 : 0))},
  {"square", X(2 * x)},
  {"sqrt", Y(0.5 / y)},
  {"rsqrt", Y(-0.5 * y * y * y)},
  {"reciprocal", Y(-y * y)},
  {"expm1", Y(y + 1)},
  {"log", X(1 / x)},
  {"log2", X(std::numbers::log2e / x)},
  {"log10", X(std::numbers::log10e / x)},
  {"log1p", X(1 / (1 + x))},
  {"erf", X(2 * std::numbers::inv_sqrtpi * std::exp(-x * x))},
  {"sin", X(std::cos(x))},
  {"cos", X(-std::sin(x))},
  {"tan", X(1 / Square(std::cos(x)))},
  {"asin", X(1 / std::sqrt(1 - x * x))},
  {"acos", X(-1 / std::sqrt(1 - x * x))},
  {"atan", X(1 / (1 + x * x))},
  {"sinh", X(std::cosh(x))},
  {"cosh", X(std::sinh(x))},
  {"asinh", X(1 / std::sqrt(x * x + 1))},
  {"acosh", X(1 / std::sqrt(x * x - 1))},
  {"atanh", X(1 / (1 - x * x))},
  {"sign"}, {"floor"}, {"ceil"}, {"trunc"}, {"round"},
};
// clang-format on

#undef AT
#undef X
#undef Y

struct UnaryGrad {
  const Slope* slope = nullptr;
  UnaryAttrs attrs;
  Input out_grad;
  Input at;
  Output x_grad;

  void Describe(Schema& s) {
    s.In("Out@GRAD", out_grad);
    const std::string_view slot = slope->slot != nullptr ? slope->slot : "";
    for (const std::string_view name : {"X", "Out"}) {
      if (name == slot) {
        s.In(name, at);
      } else {
        s.Unused({name});
      }
    }
    s.Out("X@GRAD", x_grad).MayReuse(out_grad);
    attrs.Describe(s);
  }
  std::optional<compute::Activation> Infer(InferContext& c) const {
    if (at) RequireGradientOf(c[out_grad], c[at]);
    c.Set(x_grad, c[at ? at : out_grad]);
    return attrs.Vectorised();
  }
  template <class T>
  void Run(KernelContext& c,
           const std::optional<compute::Activation>& activation) const {
    const T* values = c.Read<T>(at);
    const T* from = c.Read<T>(out_grad);
    T* to = c.Write<T>(x_grad);
    c.pool().ParallelRanges(
        c[x_grad].numel(), compute::kElementGrain / 2,
        [&](int64_t begin, int64_t end) {
          if constexpr (std::is_same_v<T, float>) {
            if (activation)
              return compute::ActivationGrad(*activation, values + begin,
                                             from + begin, to + begin,
                                             end - begin);
          }
          for (int64_t i = begin; i < end; ++i)
            to[i] = at ? static_cast<T>(from[i] *
                                        slope->at(values[i], attrs.params))
                       : 0;
        });
  }
};

std::vector<OpDesc> ScaleGradient(const OpDesc& forward) {
  std::vector<OpDesc> backward = ByItself(forward);
  backward[0].attrs.erase("bias");
  return backward;
}

std::vector<OpDesc> IncrementGradient(const OpDesc& forward) {
  return ByItself({"assign", forward.inputs, forward.outputs});
}

}  // namespace

GradientRule UnaryGradient(std::string_view type) {
  if (type == "scale") return ScaleGradient;
  if (type == "increment") return IncrementGradient;
  const bool has_slope =
      std::any_of(std::begin(kSlopes), std::end(kSlopes),
                  [&](const Slope& slope) { return slope.type == type; });
  return has_slope ? ByGradOperator : nullptr;
}

void RegisterUnaryGrad(OpRegistry& r) {
  for (const Slope& slope : kSlopes)
    r.Add(GradDef<UnaryGrad>(slope.type, {&slope, UnaryAttrs(slope.type)})
              .Kernels(kFloats));
}

}  // namespace paddle_ops
