#ifndef PADDLE_OPS_OPERATORS_MATH_REDUCE_OPS_H_
#define PADDLE_OPS_OPERATORS_MATH_REDUCE_OPS_H_

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/math/reduction.h"

namespace paddle_ops {

struct Reduce : Reduction {
  enum class Kind { kSum, kMean, kProduct, kMax, kMin, kAny, kAll };

  explicit Reduce(Kind kind, bool all = false) : kind(kind) {
    reduce_all = all;
  }

  Kind kind;
  DType out_dtype = DType::kUndefined;
  bool widens = false;
  bool is_old = false;

  void Describe(Schema& s);
  void Bind(BindContext& c);
  Plan Infer(InferContext& c) const;
  // Where old releases take one element after another, the next one replaces
  // a NaN. Along a long last axis their result depends on the vector width.
  bool ForgetsNan(const Plan& plan) const {
    return is_old && plan.split && (plan.split->inner > 1 || plan.count < 8);
  }
  template <class T>
  void Run(KernelContext& c, const Plan& plan) const;
  template <class T>
  requires kIsComplex<T>
  void Run(KernelContext& c, const Plan& plan) const;
  template <class Total>
  void Store(KernelContext& c, const Total* totals) const;
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_OPERATORS_MATH_REDUCE_OPS_H_
