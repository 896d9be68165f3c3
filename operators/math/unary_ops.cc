// Operators on one element at a time. Their formulas on floats, and their
// derivatives, are in operators/compute/elementwise/formulas-inl.h. This file
// adds what they do with integers.

#include "paddle_ops/operators/math/unary_ops.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <memory>
#include <numbers>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/framework/op/onednn_extras.h"
#include "paddle_ops/operators/compute/elementwise/activation.h"
#include "paddle_ops/operators/compute/strided_loop.h"
#include "paddle_ops/operators/gradient/grad_of.h"
#include "paddle_ops/operators/math/scalar_math.h"
#include "paddle_ops/operators/math/unary_attrs.h"

namespace paddle_ops {
namespace {

using compute::Activation;
using compute::DerivativeOf;
using compute::UnaryFormula;
using UnaryLoop = UnaryPlan::Loop;
using UnaryLoops = std::vector<std::pair<DType, UnaryLoop>>;

template <class Function, class T>
void MapEach(const UnaryAttrs& attrs, const void* in, void* out,
             int64_t count) {
  const UnaryAttrs own = attrs;
  for (int64_t i = 0; i < count; ++i) {
    const auto y =
        Function()(static_cast<MathType<T>>(static_cast<const T*>(in)[i]), own);
    // A real function of a complex number gives the type of its parts.
    using Part =
        std::conditional_t<std::is_same_v<T, Complex64>, float, double>;
    using Value = std::conditional_t<
        kIsComplex<T> && std::is_same_v<decltype(y), const double>, Part, T>;
    using Result = std::conditional_t<std::is_same_v<decltype(y), const bool>,
                                      bool, Value>;
    static_cast<Result*>(out)[i] = static_cast<Result>(y);
  }
}

template <class Function, class... T>
UnaryLoops LoopsFor(Types<T...> /*types*/, Function /*function*/) {
  return {{kDTypeOf<T>, MapEach<Function, T>}...};
}

// `x` has the tensor's arithmetic type, and `a` holds the attributes.
#define F(expression) \
  [](auto x, [[maybe_unused]] const UnaryAttrs& a) { return expression; }

constexpr Types<int32_t, int64_t> kWideIntegers;

// The attributes take the tensor's dtype first, so 0.5 on integers is 0.
UnaryLoops IntegerLoops(std::string_view type) {
  if (type == "relu") return LoopsFor(kWideIntegers, F(x > 0 ? x : 0));
  if (type == "clip")
    return LoopsFor(kWideIntegers,
                    F(std::min(std::max(x, a.As(0, x)), a.As(1, x))));
  if (type == "scale")
    return LoopsFor(
        Types<bool, uint8_t, int8_t, int16_t, int32_t, int64_t>(),
        F(a.As(2, true) ? Add(Multiply(x, a.As(0, x)), a.As(1, x))
                        : Multiply(Add(x, a.As(1, x)), a.As(0, x))));
  if (type == "increment")
    return LoopsFor(kWideIntegers, F(Add(x, a.As(0, x))));
  if (type == "pow") return LoopsFor(kWideIntegers, F(Power(x, a.As(0, x))));
  if (type == "abs")
    return LoopsFor(kWideIntegers, F(x < 0 ? Subtract(decltype(x){0}, x) : x));
  if (type == "square") return LoopsFor(kWideIntegers, F(Multiply(x, x)));
  if (type == "sign")
    return LoopsFor(Types<uint8_t, int8_t, int16_t, int32_t, int64_t>(),
                    F((x > 0 ? 1 : 0) - (x < 0 ? 1 : 0)));
  if (type == "round" || type == "floor" || type == "ceil" || type == "trunc")
    return LoopsFor(Types<uint8_t, int8_t, int16_t, int32_t, int64_t>(), F(x));
  return {};
}

double RoundPart(double x, const UnaryAttrs& attrs) {
  static const UnaryFormula& formula = *std::ranges::find(
      compute::UnaryFormulas(), "round", [](const UnaryFormula& other) {
        return std::string_view(other.info.type);
      });
  compute::ApplyFormula(formula, attrs.reals(), &x, &x, 1);
  return x;
}

// Each function is computed in complex128, which keeps one copy of it.
UnaryLoops ComplexLoops(std::string_view type) {
#define C(name, expression)                                                \
  if (type == (name))                                                      \
  return LoopsFor(kComplexes,                                              \
                  [](Complex128 x, [[maybe_unused]] const UnaryAttrs& a) { \
                    return expression;                                     \
                  })
  C("scale", a.As(2, true) ? x * a.As(0, 0.0) + a.As(1, 0.0)
                           : (x + a.As(1, 0.0)) * a.As(0, 0.0));
  C("pow", a.As(0, 0.0) == 2   ? x * x
           : a.As(0, 0.0) == 0 ? 1
                               : std::pow(x, a.As(0, 0.0)));
  C("abs", std::abs(x));
  C("sign", x == 0.0 ? x : x / std::abs(x));
  C("square", x * x);
  C("sqrt", std::sqrt(x));
  C("reciprocal", 1.0 / x);
  C("exp", std::exp(x));
  C("expm1", 2.0 * std::exp(x / 2.0) * std::sinh(x / 2.0));
  C("log", std::log(x));
  C("log2", std::log(x) / std::numbers::ln2);
  C("log10", std::log(x) / std::numbers::ln10);
  C("log1p", std::log(1.0 + x));
  C("sin", std::sin(x));
  C("cos", std::cos(x));
  C("tan", std::tan(x));
  C("sinh", std::sinh(x));
  C("cosh", std::cosh(x));
  C("tanh", std::tanh(x));
  C("sigmoid", 1.0 / (1.0 + std::exp(-x)));
  C("silu", x / (1.0 + std::exp(-x)));
  C("logsigmoid", x.real() < 0 ? x - std::log(1.0 + std::exp(x))
                               : -std::log(1.0 + std::exp(-x)));
  C("softplus",
    a.As(0, 0.0) * x.real() > a.As(1, 0.0)
        ? x
        : std::log(1.0 + std::exp(a.As(0, 0.0) * x)) / a.As(0, 0.0));
  C("softsign", x / (1 + std::abs(x)));
  // The real part decides whether it is clipped.
  C("hard_swish",
    x / a.As(2, 0.0) *
        (x.real() + a.As(0, 0.0) < 0               ? 0
         : x.real() + a.As(0, 0.0) >= a.As(1, 0.0) ? a.As(1, 0.0)
                                                   : x + a.As(0, 0.0)));
  C("stanh", a.As(1, 0.0) * std::tanh(a.As(0, 0.0) * x));
  C("round", Complex128(RoundPart(x.real(), a), RoundPart(x.imag(), a)));
  C("asin", std::asin(x));
  C("acos", std::acos(x));
  C("atan", std::atan(x));
  C("asinh", std::asinh(x));
  C("acosh", std::acosh(x));
  C("atanh", std::atanh(x));
#undef C
  return {};
}

// These give float32 for integers.
constexpr std::array kPromoting = {"exp",  "expm1", "log",
                                   "log2", "log10", "log1p"};

// An operator that has no formula.
struct LogicalRule {
  compute::UnaryInfo info;
  UnaryLoops loops;
  bool gives_bool = true;
};

const std::vector<LogicalRule>& LogicalRules() {
  constexpr Types<bool, uint8_t, int8_t, int16_t, int32_t, int64_t, Half, float,
                  double, Complex64, Complex128>
      kComputed;
  static const std::vector<LogicalRule> rules = {
      {{"isnan_v2", "whether x is NaN"},
       LoopsFor(kComputed,
                F(std::isnan(std::real(x)) || std::isnan(std::imag(x))))},
      {{"isinf_v2", "whether x is infinite"},
       LoopsFor(kComputed,
                F(std::isinf(std::real(x)) || std::isinf(std::imag(x))))},
      {{"isfinite_v2", "whether x is finite"},
       LoopsFor(kComputed,
                F(std::isfinite(std::real(x)) && std::isfinite(std::imag(x))))},
      {{"logical_not", "whether x is 0"},
       LoopsFor(kComputed, F(x == decltype(x){}))},
      {.info = {"bitwise_not", "x with every bit flipped"},
       .loops =
           LoopsFor(Types<bool, uint8_t, int8_t, int16_t, int32_t, int64_t>(),
                    F((std::is_same_v<decltype(x), bool> ? 1 : -1) ^ x)),
       .gives_bool = false}};
  return rules;
}

#undef F

// The same function as a product's epilogue can apply it.
std::optional<Activation> AsActivation(std::string_view type,
                                       const UnaryAttrs& attrs) {
  using enum compute::ActivationKind;
  const float first = attrs.As(0, 0.0F);
  const float second = attrs.As(1, 0.0F);
  const float third = attrs.As(2, 0.0F);
  if (type == "relu") return Activation{kRelu};
  if (type == "relu6") return Activation{kClip, 0, first};
  if (type == "brelu" || type == "clip")
    return Activation{kClip, first, second};
  if (type == "leaky_relu") return Activation{kLeakyRelu, first};
  if (type == "hard_sigmoid") return Activation{kHardSigmoid, first, second};
  if (type == "hard_swish" && first == 3 && second == 6 && third == 6)
    return Activation{kHardSwish};
  if (type == "sigmoid") return Activation{kSigmoid};
  if (type == "swish") return Activation{kSwish, first};
  if (type == "silu") return Activation{kSwish, 1};
  if (type == "tanh") return Activation{kTanh};
  if (type == "gelu") return Activation{first != 0 ? kGeluTanh : kGelu};
  if (type == "exp") return Activation{kExp};
  if (type == "scale" && (third != 0 || second == 0))
    return Activation{.post_scale = first, .post_shift = second};
  return std::nullopt;
}

struct Unary {
  using Plan = UnaryPlan;

  std::string_view type;
  UnaryAttrs attrs;
  const UnaryFormula* formula = nullptr;
  std::shared_ptr<const UnaryLoops> loops;
  bool gives_bool = false;
  Input x;
  Output out;

  void Describe(Schema& s) {
    s.In("X", x).Elementwise();
    s.Out("Out", out).Image().MayReuse(x);
    attrs.Describe(s);
  }
  void Bind(BindContext& c) {
    if (!c.IsAtLeast(3, 1)) return;
    attrs.Set("half_to_even", 1);
    attrs.Set("keeps_threshold", 1);
  }
  Plan Infer(InferContext& c) const {
    Plan plan{.formula = formula, .attrs = attrs.reals()};
    DType dtype = c[x].dtype();
    for (const auto& [taken, loop] : *loops) {
      if (taken == dtype) plan.loop = loop;
    }

    if (plan.loop == nullptr && !IsFloat(dtype)) dtype = DType::kFloat32;
    if (type == "abs") dtype = RealOf(dtype);
    c.Set(out, gives_bool ? DType::kBool : dtype, c[x].shape(), x);

    return plan;
  }

  // Other types than float and double go through float, a part at a time.
  template <class T>
  void ApplyFormula(KernelContext& c, int64_t begin, int64_t end) const {
    const T* in = c.Read<T>(x);
    if constexpr (std::is_floating_point_v<T>) {
      compute::ApplyFormula(*formula, attrs.reals(), in + begin,
                            c.Write<T>(out) + begin, end - begin);
    } else {
      using Result = std::conditional_t<kIsFloat<T>, T, float>;
      std::array<float, 256> part{};
      for (; begin < end; begin += part.size()) {
        const int64_t count = std::min(end - begin, std::ssize(part));
        std::transform(in + begin, in + begin + count, part.data(),
                       ConvertElement<float, T>);
        compute::ApplyFormula(*formula, attrs.reals(), part.data(), part.data(),
                              count);
        std::transform(part.data(), part.data() + count,
                       c.Write<Result>(out) + begin,
                       ConvertElement<Result, float>);
      }
    }
  }
  void Run(KernelContext& c, const Plan& plan) const {
    c.pool().ParallelRanges(
        c[x].numel(), compute::kElementGrain / 2,
        [&](int64_t begin, int64_t end) {
          if (plan.loop != nullptr)
            return plan.loop(attrs,
                             c.ReadBytes(x) + begin * SizeOf(c[x].dtype()),
                             c.WriteBytes(out) + begin * SizeOf(c[out].dtype()),
                             end - begin);
          VisitDType(c[x].dtype(),
                     [&]<class T>(T) { ApplyFormula<T>(c, begin, end); });
        });
  }
};

struct UnaryGrad {
  const UnaryFormula* formula = nullptr;
  UnaryAttrs attrs;
  Input out_grad;
  Input at;
  Output x_grad;

  void Describe(Schema& s) {
    s.In("Out@GRAD", out_grad).Image();
    for (const auto& [slot, kind] : {std::pair("X", DerivativeOf::kArgument),
                                     {"Out", DerivativeOf::kResult}}) {
      if (formula->derivative == kind) {
        s.In(slot, at).Image();
      } else {
        s.Unused({slot});
      }
    }
    s.Out("X@GRAD", x_grad).Image().MayReuse(out_grad);
    attrs.Describe(s);
  }
  void Infer(InferContext& c) const {
    if (at) RequireGradientOf(c[out_grad], c[at]);
    c.Set(x_grad, c[at ? at : out_grad]);
  }
  template <class T>
  void Run(KernelContext& c) const {
    if (!at)
      return c.device().Fill(c.Write<T>(x_grad), c[x_grad].numel(), T{0});
    c.pool().ParallelRanges(
        c[x_grad].numel(), compute::kElementGrain / 2,
        [&, values = c.Read<T>(at), from = c.Read<T>(out_grad),
         to = c.Write<T>(x_grad)](int64_t begin, int64_t end) {
          compute::ApplyDerivative(*formula, attrs.reals(), values + begin,
                                   from + begin, to + begin, end - begin);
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

// Paddle's oneDNN kernel rounds halves to even in every release.
std::vector<OpDesc> RoundAsOneDnn(const OpDesc& op) {
  if (!UsesOneDnn(op)) return {};
  OpDesc plain = op;
  plain.attrs["half_to_even"] = true;
  return {plain};
}

// Paddle's oneDNN kernels have no threshold.
std::vector<OpDesc> SoftplusAsOneDnn(const OpDesc& op) {
  if (!UsesOneDnn(op)) return {};
  OpDesc plain = op;
  plain.attrs["threshold"] = compute::kInfinity;
  return {plain};
}

OpDef<Unary> Define(const compute::UnaryInfo& info, const UnaryFormula* formula,
                    const UnaryLoops& loops, bool gives_bool) {
  OpDef<Unary> def(info.type, StrCat("For each element: ", info.summary, "."),
                   {.type = info.type,
                    .attrs = UnaryAttrs(info),
                    .formula = formula,
                    .loops = std::make_shared<const UnaryLoops>(loops),
                    .gives_bool = gives_bool});
  for (const auto& [dtype, loop] : loops) def.SharedKernel(dtype);
  return def;
}

void AddFormula(OpRegistry& r, const UnaryFormula& formula) {
  const std::string_view type = formula.info.type;
  UnaryLoops loops = IntegerLoops(type);
  std::ranges::copy(ComplexLoops(type), std::back_inserter(loops));
  OpDef<Unary> def = Define(formula.info, &formula, loops, false);
  if (std::ranges::count(kPromoting, type) > 0) def.SharedKernel(kWideIntegers);
  def.SharedKernel(kFloatsAndHalf).InCudaModule(kDeviceFloats);
  if (AsActivation(type, UnaryAttrs(formula.info)))
    def.Trait([](const Unary& op) { return AsActivation(op.type, op.attrs); });
  if (type == "softplus" || type == "mish") def.Expands(SoftplusAsOneDnn);
  if (type == "round") def.Expands(RoundAsOneDnn);
  if (type == "scale") {
    r.Add(def.Gradient(ScaleGradient).Trait([](const Unary& op) {
      return When(op.attrs.reals()[0] == 1 && op.attrs.reals()[1] == 0,
                  traits::Copy());
    }));
  } else if (type == "increment") {
    r.Add(def.Gradient(IncrementGradient));
  } else {
    AddWithGradient(
        r, def,
        UnaryGrad{.formula = &formula, .attrs = UnaryAttrs(formula.info)});
  }
}

}  // namespace

void RegisterUnary(OpRegistry& r) {
  for (const UnaryFormula& formula : compute::UnaryFormulas())
    AddFormula(r, formula);
  for (const LogicalRule& rule : LogicalRules())
    r.Add(Define(rule.info, nullptr, rule.loops, rule.gives_bool)
              .Gradient(rule.gives_bool ? NoGradient : nullptr));

  for (const char* name : {"logical_not", "bitwise_not"})
    r.Add(PirForm{.name = name});
  for (const auto& [name, type] : {std::pair("hardswish", "hard_swish"),
                                   {"hardsigmoid", "hard_sigmoid"},
                                   {"hardshrink", "hard_shrink"},
                                   {"hardtanh", "brelu"},
                                   {"isnan", "isnan_v2"},
                                   {"isinf", "isinf_v2"},
                                   {"isfinite", "isfinite_v2"}})
    r.Add(PirForm{.name = name, .type = type});
  r.Add(PirForm{
      .name = "rint", .type = "round", .implied = {{"half_to_even", 1}}});
  r.Add(PirForm{.name = "softshrink", .renamed = {{"threshold", "lambda"}}});
  r.Add(
      PirForm{.name = "leaky_relu", .renamed = {{"negative_slope", "alpha"}}});
  r.Add(PirForm{.name = "mish", .renamed = {{"lambda", "threshold"}}});
  r.Add(PirForm{.name = "scale", .operands = {"X", "scale"}});
  r.Add(PirForm{.name = "pow", .renamed = {{"y", "factor"}}});
  r.Add(PirForm{.name = "clip", .operands = {"X", "min", "max"}});
  r.Add(PirForm{.name = "increment", .renamed = {{"value", "step"}}});
  // The other formulas have the same name and slots in PIR.
  for (const UnaryFormula& formula : compute::UnaryFormulas()) {
    if (r.FindPirForm(formula.info.type) == nullptr)
      r.Add(PirForm{.name = formula.info.type});
  }
}

}  // namespace paddle_ops
