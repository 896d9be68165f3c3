// Operators on two tensors that broadcast: each is a row of the table below.
// Their formulas on floats are in compute/elementwise/binary_formulas-inl.h.

#include "paddle_ops/operators/math/binary_ops.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/conv/conv2d_grad.h"
#include "paddle_ops/operators/compute/elementwise/binary.h"
#include "paddle_ops/operators/compute/elementwise/scalar_formulas.h"
#include "paddle_ops/operators/gradient/grad_of.h"
#include "paddle_ops/operators/gradient/sums.h"
#include "paddle_ops/operators/math/scalar_math.h"
#include "paddle_ops/operators/schedule/rows.h"
#include "paddle_ops/operators/tensor/broadcast.h"
#include "paddle_ops/operators/traits.h"

namespace paddle_ops {
namespace {

using compute::BinaryKind;
using Walk = compute::StridedLoop<3>;
using Loop = BinaryPlan::Loop;

struct Rule {
  struct Loops {
    std::vector<std::pair<DType, Loop>> by_dtype;
    bool gives_bool = false;
    bool gives_float64 = false;

    Loops With(const Loops& more) && {
      by_dtype.insert(by_dtype.end(), more.by_dtype.begin(),
                      more.by_dtype.end());
      return std::move(*this);
    }
  };

  std::string_view type;
  std::string_view summary;
  // These are for the dtypes that `formula` does not serve.
  Loops loops;
  std::optional<BinaryKind> formula;
  // What some dtypes did in programs from before release {major, minor}.
  std::pair<int, int> changed_in;
  Loops old_loops;
  std::optional<BinaryKind> old_formula;
};

template <class F, class T>
void Map(void* out, const void* a, int64_t a_step, const void* b,
         int64_t b_step, int64_t count) {
  for (int64_t i = 0; i < count; ++i) {
    const auto z =
        F()(static_cast<MathType<T>>(static_cast<const T*>(a)[i * a_step]),
            static_cast<MathType<T>>(static_cast<const T*>(b)[i * b_step]));
    using Result =
        std::conditional_t<std::is_same_v<decltype(z), const bool>, bool, T>;
    static_cast<Result*>(out)[i] = static_cast<Result>(z);
  }
}

template <class F, class... T>
Rule::Loops For(Types<T...> /*types*/, F /*function*/) {
  return {{{kDTypeOf<T>, Map<F, T>}...},
          std::is_same_v<decltype(F()(int32_t{}, int32_t{})), bool>};
}

template <class Formula>
struct ValueOf {
  auto operator()(auto x, auto y) const { return Formula::Value(x, y); }
};

Loop FormulaLoop(BinaryKind kind, DType dtype) {
  Loop loop = nullptr;
  if (dtype == DType::kFloat64) {
    VisitFormula(
        compute::float64::BinaryFormulas(), static_cast<int>(kind),
        [&]<class Formula>() { loop = Map<ValueOf<Formula>, double>; });
  } else {
    VisitFormula(compute::float32::BinaryFormulas(), static_cast<int>(kind),
                 [&]<class Formula>() {
                   loop = dtype == DType::kFloat32
                              ? Map<ValueOf<Formula>, float>
                              : Map<ValueOf<Formula>, Half>;
                 });
  }
  return loop;
}

template <class T>
void IntegerAngles(void* out, const void* a, int64_t a_step, const void* b,
                   int64_t b_step, int64_t count) {
  for (int64_t i = 0; i < count; ++i)
    static_cast<double*>(out)[i] =
        std::atan2(static_cast<const T*>(a)[i * a_step],
                   static_cast<const T*>(b)[i * b_step]);
}

// Complex numbers are ordered by their real parts first.
std::pair<double, double> Parts(Complex128 x) { return {x.real(), x.imag()}; }

Complex128 NearestRemainder(Complex128 x, Complex128 y) {
  const Complex128 quotient = x / y;
  return x - y * Complex128(std::round(quotient.real()),
                            std::round(quotient.imag()));
}

Complex128 ComplexPower(Complex128 x, Complex128 y) {
  return y == 0.0 ? 1 : std::pow(x, y);
}

bool IsNear(double x, double y) { return x == y || std::abs(x - y) < 1e-8; }

// Paddle raises integers in double. A power that does not fit wraps.
template <class T>
T RoundedPower(T x, T y) {
  if constexpr (std::is_same_v<T, int64_t>) {
    if (const double real = std::pow(x, y); std::abs(real) < 0x1p63)
      return static_cast<T>(real);
  }
  return Power(x, y);
}

#define F(expression) [](auto x, auto y) { return expression; }

const std::vector<Rule>& Rules() {
  using enum BinaryKind;
  constexpr Types<uint8_t, int8_t, int16_t, int32_t, int64_t> kIntegers;
  constexpr Types<bool, uint8_t, int8_t, int16_t, int32_t, int64_t> kBits;
  constexpr Types<int32_t, int64_t> kWide;
  // clang-format off
  static const std::vector<Rule> rules = {
      {"elementwise_add", "x + y", For(kBits, F(Add(x, y))).With(For(kComplexes, F(x + y))), kAdd},
      {"elementwise_sub", "x - y", For(kIntegers, F(Subtract(x, y))).With(For(kComplexes, F(x - y))), kSubtract},
      {"elementwise_mul", "x y", For(kBits, F(Multiply(x, y))).With(For(kComplexes, F(x * y))), kMultiply},
      {"elementwise_div", "x / y; integers truncate",
       For(kBits, F(Divide(x, y))).With(For(kComplexes, F(x / y))), kDivide},
      {.type = "elementwise_floordiv",
       .summary = "x / y rounded down; integers truncate in programs from before 2.5",
       .loops = For(kIntegers, F(FloorDivide(x, y))), .formula = kFloorDivide,
       .changed_in = {2, 5}, .old_loops = For(kWide, F(Divide(x, y)))},
      {.type = "elementwise_mod",
       .summary = "the remainder with the sign of y; for integers, that of x in programs from before 2.0",
       .loops = For(kWide, F(Modulo(x, y))).With(For(kComplexes, F(NearestRemainder(x, y)))),
       .formula = kModulus,
       .changed_in = {2, 0}, .old_loops = For(kWide, F(Remainder(x, y)))},
      {"elementwise_pow", "x to the power y; integers are rounded to float64's precision",
       For(kWide, F(RoundedPower(x, y))).With(For(kComplexes, F(ComplexPower(x, y)))), kPower},
      {.type = "elementwise_max",
       .summary = "max(x, y); in programs from before 3.1, a NaN in x gives y",
       .loops = For(kWide, F(std::max(x, y))), .formula = kLargerOrNan,
       .changed_in = {3, 1}, .old_formula = kLarger},
      {.type = "elementwise_min",
       .summary = "min(x, y); in programs from before 3.1, a NaN in x gives y",
       .loops = For(kWide, F(std::min(x, y))), .formula = kSmallerOrNan,
       .changed_in = {3, 1}, .old_formula = kSmaller},
      {"elementwise_fmax", "max(x, y), ignoring NaN", For(kWide, F(std::max(x, y))), kLargerNumber},
      {"elementwise_fmin", "min(x, y), ignoring NaN", For(kWide, F(std::min(x, y))), kSmallerNumber},
      {"atan2", "atan2(x, y); integers give float64",
       {.by_dtype = {{DType::kInt32, IntegerAngles<int32_t>}, {DType::kInt64, IntegerAngles<int64_t>}},
        .gives_float64 = true}, kAngle},
      {.type = "equal", .summary = "x == y; in programs from before 3.1, floats may be 1e-8 apart",
       .loops = For(kEveryType, F(x == y)).With(For(kComplexes, F(x == y))),
       .changed_in = {3, 1}, .old_loops = For(kFloats, F(IsNear(x, y)))},
      {.type = "not_equal", .summary = "the opposite of equal",
       .loops = For(kEveryType, F(x != y)).With(For(kComplexes, F(x != y))),
       .changed_in = {3, 1}, .old_loops = For(kFloats, F(!IsNear(x, y)))},
      {"less_than", "x < y", For(kEveryType, F(x < y)).With(For(kComplexes, F(Parts(x) < Parts(y))))},
      {"less_equal", "x <= y", For(kEveryType, F(x <= y)).With(For(kComplexes, F(Parts(x) <= Parts(y))))},
      {"greater_than", "x > y", For(kEveryType, F(x > y)).With(For(kComplexes, F(Parts(x) > Parts(y))))},
      {"greater_equal", "x >= y", For(kEveryType, F(x >= y)).With(For(kComplexes, F(Parts(x) >= Parts(y))))},
      {"logical_and", "whether neither is 0",
       For(kEveryType, F(x != 0 && y != 0)).With(For(kComplexes, F(x != decltype(x){} && y != decltype(y){})))},
      {"logical_or", "whether either is not 0",
       For(kEveryType, F(x != 0 || y != 0)).With(For(kComplexes, F(x != decltype(x){} || y != decltype(y){})))},
      {"logical_xor", "whether exactly one is 0",
       For(kEveryType, F((x != 0) != (y != 0))).With(For(kComplexes, F((x != decltype(x){}) != (y != decltype(y){}))))},
      {"bitwise_and", "the bits of both", For(kBits, F(x & y))},
      {"bitwise_or", "the bits of either", For(kBits, F(x | y))},
      {"bitwise_xor", "the bits of exactly one", For(kBits, F(x ^ y))},
  };
  // clang-format on
  return rules;
}

#undef F

struct Binary {
  using Plan = BinaryPlan;

  const Rule* rule = nullptr;
  Input x;
  Input y;
  Output out;
  int axis = -1;
  bool is_old = false;

  void Describe(Schema& s) {
    s.In("X", x).Alias("X1").Elementwise().Broadcasts();
    s.In("Y", y).Alias("X2").Elementwise().Broadcasts();
    s.Out("Out", out).Image().MayReuse(x).MayReuse(y);
    s.Attr("axis", axis).As(Schema::AttrField::Role::kBroadcastAxis);
  }
  void Bind(BindContext& c) {
    is_old = c.IsOlderThan(rule->changed_in.first, rule->changed_in.second);
  }
  Plan Infer(InferContext& c) const {
    c.RequireSameDType(x, y);
    Shape a = c[x].shape();
    Shape b = c[y].shape();
    AlignOperands(a, b, axis);
    const Shape shape = BroadcastShapes(a, b);
    DType dtype = rule->loops.gives_bool ? DType::kBool : c[x].dtype();
    if (rule->loops.gives_float64 && IsInteger(dtype)) dtype = DType::kFloat64;
    c.Set(out, dtype, shape, x);
    Plan plan{nullptr, BroadcastLoop(shape, a, b)};
    for (const Rule::Loops* loops :
         {&rule->loops, is_old ? &rule->old_loops : &rule->loops}) {
      for (const auto& [dtype, loop] : loops->by_dtype) {
        if (dtype == c[x].dtype()) plan.loop = loop;
      }
    }
    if (rule->formula && IsFloat(c[x].dtype())) {
      plan.formula =
          is_old && rule->old_formula ? rule->old_formula : rule->formula;
      plan.loop = FormulaLoop(*plan.formula, c[x].dtype());
    }
    return plan;
  }
  bool UseRows(const InferContext& c, const Plan& /*plan*/, RowUse& use) const {
    if (c[x].rank() != 4 || c[y].rank() != 4) return false;
    for (const Input operand : {x, y}) {
      if (c[operand].dim(1) == 1) {
        use.ReadAll(operand, 1);
      } else {
        use.ReadSameRows(operand);
      }
    }
    return true;
  }
  void Run(KernelContext& c, const Plan& plan) const {
    const Walk& walk = plan.walk;

    if (walk.size() == 1) {
      plan.loop(c.WriteBytes(out), c.ReadBytes(x), 0, c.ReadBytes(y), 0, 1);
      return;
    }
    if (plan.formula && compute::IsVectorised(*plan.formula) &&
        c[x].dtype() == DType::kFloat32) {
      compute::Binary(*plan.formula, walk, c.Read<float>(x), c.Read<float>(y),
                      c.Write<float>(out), c.pool());
      return;
    }
    const size_t size = SizeOf(c[x].dtype());
    c.pool().ParallelRanges(
        walk.size(), compute::kElementGrain, [&](int64_t begin, int64_t end) {
          walk.ForEachTile(
              begin, end,
              [&](const Walk::Offsets& first, int64_t rows, int64_t count) {
                for (int64_t row = 0; row < rows; ++row) {
                  const auto at = [&](int k) {
                    return first[k] + row * walk.row_steps()[k];
                  };
                  plan.loop(c.WriteBytes(out) + at(0) * SizeOf(c[out].dtype()),
                            c.ReadBytes(x) + at(1) * size, walk.steps()[1],
                            c.ReadBytes(y) + at(2) * size, walk.steps()[2],
                            count);
                }
              });
        });
  }
};

struct BinaryGrad {
  struct Plan {
    Shape whole;
    std::array<Shape, 2> parts;
  };

  BinaryKind formula = BinaryKind::kAdd;
  std::array<Input, 2> operands;
  Input out_grad;
  std::array<Output, 2> grads;

  int axis = -1;

  void Describe(Schema& s) {
    const bool is_linear = formula <= BinaryKind::kSubtract;
    s.In("X", operands[0]).Alias("X1").Image().Broadcasts().meta_only =
        is_linear;
    s.In("Y", operands[1]).Alias("X2").Image().Broadcasts().meta_only =
        is_linear;
    s.In("Out@GRAD", out_grad).Image();
    s.Unused({"Out"});
    s.Out("X@GRAD", grads[0])
        .Alias("X1@GRAD")
        .Optional()
        .Image()
        .MayReuse(out_grad);
    s.Out("Y@GRAD", grads[1]).Alias("X2@GRAD").Optional().Image();
    s.Attr("axis", axis).As(Schema::AttrField::Role::kBroadcastAxis);
  }
  Plan Infer(InferContext& c) const {
    Plan plan{{}, {c[operands[0]].shape(), c[operands[1]].shape()}};
    AlignOperands(plan.parts[0], plan.parts[1], axis);
    plan.whole = BroadcastShapes(plan.parts[0], plan.parts[1]);
    RequireGradientOf(c[out_grad], {c[out_grad].dtype(), plan.whole});
    for (int i = 0; i < 2; ++i) c.Set(grads[i], c[operands[i]]);
    return plan;
  }

  // The gradient of operand `i`, before it is summed over what it broadcasts
  // to.
  template <class T>
  void Spread(KernelContext& c, const Plan& plan, int i, T* to) const {
    const T* from = c.Read<T>(out_grad);
    if constexpr (std::is_same_v<T, float>) {
      if (formula == BinaryKind::kMultiply)
        return compute::Binary(
            compute::BinaryKind::kMultiply,
            BroadcastLoop(plan.whole, plan.whole, plan.parts[1 - i]), from,
            c.Read<T>(operands[1 - i]), to, c.pool());
    }
    double (*derivative)(double, double) = nullptr;
    VisitFormula(compute::float64::BinaryFormulas(), static_cast<int>(formula),
                 [&]<class Formula>() {
                   derivative = i == 0 ? Formula::ByX : Formula::ByY;
                 });
    BroadcastLoop(plan.whole, plan.parts[0], plan.parts[1])
        .ParallelForEach(
            c.pool(), [=, x = c.Read<T>(operands[0]),
                       y = c.Read<T>(operands[1])](const auto& at) {
              to[at[0]] =
                  static_cast<T>(from[at[0]] * derivative(x[at[1]], y[at[2]]));
            });
  }
  // If operand `i` is a gate for each channel of each NHWC image, it sums the
  // gate's gradient without storing the products, and returns true.
  bool SumForGate(KernelContext& c, const Plan& plan, int i) const {
    const Shape& whole = plan.whole;
    if (formula != BinaryKind::kMultiply || whole.rank() != 4 ||
        whole[3] == 1 || c[out_grad].dtype() != DType::kFloat32 ||
        plan.parts[1 - i] != whole ||
        plan.parts[i] != Shape{whole[0], 1, 1, whole[3]})
      return false;
    const int64_t pixels = whole[1] * whole[2];
    c.pool().ParallelFor(whole[0], [&](int64_t image, int /*worker*/) {
      const int64_t at = image * pixels * whole[3];
      compute::SumProducts(pixels, whole[3], c.Read<float>(out_grad) + at,
                           c.Read<float>(operands[1 - i]) + at,
                           c.Write<float>(grads[i]) + image * whole[3]);
    });
    return true;
  }
  template <class T>
  void Run(KernelContext& c, const Plan& plan) const {
    // The first may overwrite Out@GRAD.
    for (const int i : {1, 0}) {
      if (!grads[i]) continue;
      T* to = c.Write<T>(grads[i]);
      if (formula <= BinaryKind::kSubtract) {
        SumTo(c, c.Read<T>(out_grad), plan.whole, plan.parts[i], to);
        if (formula == BinaryKind::kSubtract && i == 1)
          std::transform(to, to + c[grads[i]].numel(), to, std::negate<>());
      } else if (plan.parts[i] == plan.whole) {
        Spread(c, plan, i, to);
      } else if (!SumForGate(c, plan, i)) {
        AlignedArray<T> spread(plan.whole.NumElements());
        Spread(c, plan, i, spread.data());
        SumTo(c, spread.data(), plan.whole, plan.parts[i], to);
      }
    }
  }
};

}  // namespace

void RegisterBinary(OpRegistry& r) {
  for (const Rule& rule : Rules()) {
    OpDef<Binary> def(rule.type,
                      StrCat("For each pair of elements: ", rule.summary, "."),
                      {.rule = &rule});
    for (const auto& [dtype, loop] : rule.loops.by_dtype)
      def.SharedKernel(dtype);
    def.Trait(kByRows);
    if (!rule.formula) {
      if (rule.type.starts_with("less_") || rule.type.starts_with("greater_"))
        def.InCudaModule(kDeviceFloats);
      r.Add(def.Gradient(rule.loops.gives_bool ? NoGradient : nullptr));
      continue;
    }
    if (*rule.formula <= BinaryKind::kDivide)
      def.Trait([](const Binary& op) {
        return std::optional(traits::Arithmetic{*op.rule->formula, op.axis});
      });
    AddWithGradient(
        r, def.SharedKernel(kFloatsAndHalf).InCudaModule(kDeviceFloats),
        BinaryGrad{.formula = *rule.formula});
  }

  for (const char* name :
       {"elementwise_pow", "atan2", "equal", "not_equal", "less_than",
        "less_equal", "greater_than", "greater_equal", "logical_and",
        "logical_or", "logical_xor", "bitwise_and", "bitwise_or",
        "bitwise_xor"})
    r.Add(PirForm{.name = name, .operands = {"X", "Y"}});
  for (const auto& [name, type] : {std::pair("add", "elementwise_add"),
                                   {"subtract", "elementwise_sub"},
                                   {"multiply", "elementwise_mul"},
                                   {"divide", "elementwise_div"},
                                   {"maximum", "elementwise_max"},
                                   {"minimum", "elementwise_min"},
                                   {"remainder", "elementwise_mod"},
                                   {"floor_divide", "elementwise_floordiv"},
                                   {"fmax", "elementwise_fmax"},
                                   {"fmin", "elementwise_fmin"}})
    r.Add(PirForm{.name = name, .type = type, .operands = {"X", "Y"}});
}

}  // namespace paddle_ops
