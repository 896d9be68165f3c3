#include "paddle_ops/operators/math/reduce_ops.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/reduce.h"
#include "paddle_ops/operators/gradient/grad_of.h"
#include "paddle_ops/operators/math/reduce_grad.h"
#include "paddle_ops/operators/math/reduction.h"
#include "paddle_ops/operators/math/scalar_math.h"

namespace paddle_ops {

void Reduce::Describe(Schema& s) {
  Reduction::Describe(s);
  s.Attr("out_dtype", out_dtype);
  s.input("X").Image(keep_dim).PerSample(keep_dim && !reduce_all);
  s.output("Out").Image(keep_dim);
}

void Reduce::Bind(BindContext& c) {
  Reduction::Bind(c);
  const VarDesc* result = c.Declared(c.desc().Output("Out"));
  is_old = c.IsOlderThan(3, 0);
  widens = kind == Kind::kSum &&
           (result == nullptr || result->dtype != DType::kInt32);
}

Reduce::Plan Reduce::Infer(InferContext& c) const {
  DType dtype = c[x].dtype();
  if (kind == Kind::kAny || kind == Kind::kAll) {
    dtype = DType::kBool;
  } else if (out_dtype != DType::kUndefined) {
    dtype = out_dtype;
  } else if (widens && (dtype == DType::kBool || dtype == DType::kInt32)) {
    dtype = DType::kInt64;
  }
  if (dtype == DType::kBFloat16 && c[x].dtype() != dtype)
    Fail(ErrorCode::kUnsupported, "a result of bfloat16 is not supported");
  const Plan plan = InferAs(c, dtype);
  Require(plan.count > 0 || (kind != Kind::kMax && kind != Kind::kMin),
          "there is no element to choose from");

  return plan;
}

template <class T>
void Reduce::Run(KernelContext& c, const Plan& plan) const {
  if constexpr (std::is_same_v<T, float>) {
    if (plan.split && kind <= Kind::kMean &&
        c[out].dtype() == DType::kFloat32) {
      const float divisor =
          kind == Kind::kMean ? static_cast<float>(plan.count) : 1;

      compute::DividedSum(*plan.split, c.Read<T>(x), divisor, c.Write<T>(out),
                          c.Scratch<T>(compute::DividedSumScratch(*plan.split)),
                          c.pool());
      return;
    }
  }
  using Total = std::conditional_t<kIsFloat<T>, double, int64_t>;
  using Limits = std::numeric_limits<Total>;
  constexpr Total kTop = kIsFloat<T> ? Limits::infinity() : Limits::max();
  constexpr Total kBottom = kIsFloat<T> ? -Limits::infinity() : Limits::min();
  // Summing floats into an integer truncates each of them first.
  const bool truncates = kIsFloat<T> && IsInteger(c[out].dtype());
  const Total first = kind == Kind::kMax                             ? kBottom
                      : kind == Kind::kMin                           ? kTop
                      : kind == Kind::kProduct || kind == Kind::kAll ? 1
                                                                     : 0;
  const bool forgets_nan = ForgetsNan(plan);
  Total* totals =
      Accumulate<T>(c, plan, first, [&](Total total, Total value) -> Total {
        switch (kind) {
          case Kind::kProduct:
            return Multiply(total, value);
          case Kind::kMax:
            return forgets_nan && std::isnan(total) ? value
                                                    : Maximum(total, value);
          case Kind::kMin:
            return forgets_nan && std::isnan(total) ? value
                                                    : Minimum(total, value);
          case Kind::kAny:
            return total != 0 || value != 0;
          case Kind::kAll:
            return total != 0 && value != 0;
          default:
            return Add(total, truncates ? static_cast<Total>(std::trunc(value))
                                        : value);
        }
      });
  for (int64_t i = 0; kind == Kind::kMean && i < c[out].numel(); ++i)
    totals[i] = Divide(totals[i], static_cast<Total>(plan.count));
  Store(c, totals);
}

template <class T>
requires kIsComplex<T>
void Reduce::Run(KernelContext& c, const Plan& plan) const {
  if (kind == Kind::kAny || kind == Kind::kAll) {
    const bool needs_all = kind == Kind::kAll;
    return Store(c, Accumulate<T>(c, plan, Complex128(needs_all ? 1 : 0),
                                  [&](Complex128 total, Complex128 value) {
                                    return (value != 0.0) == needs_all ? total
                                                                       : value;
                                  }));
  }
  const bool multiplies = kind == Kind::kProduct;
  const Complex128* totals =
      Accumulate<T>(c, plan, Complex128(multiplies ? 1 : 0),
                    [&](Complex128 total, Complex128 value) {
                      return multiplies ? total * value : total + value;
                    });
  const auto divisor =
      static_cast<double>(kind == Kind::kMean ? plan.count : 1);
  std::transform(
      totals, totals + c[out].numel(), c.Write<T>(out),
      [&](Complex128 total) { return static_cast<T>(total / divisor); });
}

template <class Total>
void Reduce::Store(KernelContext& c, const Total* totals) const {
  VisitDType(c[out].dtype(), [&]<class To>(To) {
    std::transform(totals, totals + c[out].numel(), c.Write<To>(out),
                   ConvertElement<To, Total>);
  });
}

void RegisterReduce(OpRegistry& r) {
  using enum Reduce::Kind;
  const auto add = [&](const char* type, const char* what, const Reduce& op) {
    OpDef<Reduce> def(type,
                      StrCat(what,
                             " over the axes in dim, or over all. A full "
                             "reduction has the declared rank, 0 or 1."),
                      op);
    def.Kernels(kEveryType)
        .Gradient(op.kind < kAny ? ByGradOperator : NoGradient);
    if (op.kind != kMax && op.kind != kMin) def.Kernels(kComplexes);
    if (op.kind != kProduct && op.kind < kAny) def.InCudaModule(kDeviceFloats);
    r.Add(def.Trait([](const Reduce& bound) {
      return When(bound.kind == kMean && bound.out_dtype == DType::kUndefined,
                  traits::KeepsRange());
    }));
  };
  add("reduce_sum", "The sum", Reduce(kSum));
  add("reduce_mean", "The mean", Reduce(kMean));
  add("mean", "The mean", Reduce(kMean, /*all=*/true));
  add("reduce_prod", "The product", Reduce(kProduct));
  add("reduce_max", "The maximum", Reduce(kMax));
  add("reduce_min", "The minimum", Reduce(kMin));
  add("reduce_amax", "The maximum", Reduce(kMax));
  add("reduce_amin", "The minimum", Reduce(kMin));
  add("reduce_any", "Whether any is true", Reduce(kAny));
  add("reduce_all", "Whether each is true", Reduce(kAll));
  using GradKind = ReduceGrad::Kind;
  r.Add(GradDef("mean", ReduceGrad(GradKind::kMean, /*all=*/true))
            .Kernels(kFloats));
  for (const auto& [type, kind] : {std::pair("reduce_sum", GradKind::kSum),
                                   {"reduce_mean", GradKind::kMean},
                                   {"reduce_prod", GradKind::kProduct},
                                   {"reduce_max", GradKind::kExtreme},
                                   {"reduce_min", GradKind::kExtreme},
                                   {"reduce_amax", GradKind::kSharedExtreme},
                                   {"reduce_amin", GradKind::kSharedExtreme}})
    r.Add(GradDef(type, ReduceGrad(kind)).Kernels(kFloats));

  r.Add(PirForm{.name = "mean_all", .type = "mean"});
  r.Add(PirForm{
      .name = "sum",
      .type = "reduce_sum",
      .operands = {"X", "dim"},
      .renamed = {
          {"axis", "dim"}, {"dtype", "out_dtype"}, {"keepdim", "keep_dim"}}});
  for (const auto& [name, type] : {std::pair("mean", "reduce_mean"),
                                   {"max", "reduce_max"},
                                   {"min", "reduce_min"},
                                   {"prod", "reduce_prod"}})
    r.Add(PirForm{.name = name,
                  .type = type,
                  .operands = {"X", "dim"},
                  .renamed = {{"axis", "dim"}, {"keepdim", "keep_dim"}}});
  for (const auto& [name, type] : {std::pair("any", "reduce_any"),
                                   {"all", "reduce_all"},
                                   {"amax", "reduce_amax"},
                                   {"amin", "reduce_amin"}})
    r.Add(PirForm{.name = name,
                  .type = type,
                  .renamed = {{"axis", "dim"}, {"keepdim", "keep_dim"}}});
}

}  // namespace paddle_ops
