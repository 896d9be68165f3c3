#include "paddle_ops/operators/math/sum_op.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/elementwise/binary.h"
#include "paddle_ops/operators/gradient/partial_gradients.h"
#include "paddle_ops/operators/math/scalar_math.h"
#include "paddle_ops/operators/tensor/broadcast.h"

namespace paddle_ops {

namespace {

struct Sum {
  Inputs x;
  Output out;

  void Describe(Schema& s) {
    s.In("X", x).Image();
    s.Out("Out", out).Image();
  }
  void Bind(BindContext& c) const {
    for (const std::string& name : c.desc().inputs.at("X")) {
      const VarDesc* term = c.Declared(name);
      if (term != nullptr && term->kind != VarKind::kTensor) c.RunOnVariables();
    }
  }
  SumPlan Infer(InferContext& c) const {
    // Empty inputs are left out.
    const Input first = *std::max_element(
        x.begin(), x.end(),
        [&](Input a, Input b) { return c[a].numel() < c[b].numel(); });
    for (const Input term : x) {
      c.RequireSameDType(first, term);
      Require(c[term].numel() == 0 || c[term].shape() == c[first].shape() ||
                  c[first].numel() == 1,
              "the inputs must have the same shape");
    }
    c.Set(out, c[first]);
    SumPlan plan{x};
    std::erase_if(plan.terms, [&](Input term) { return c[term].numel() == 0; });
    return plan;
  }
  template <class T>
  void Run(KernelContext& c, const SumPlan& plan) const {
    const Shape flat{c[out].numel()};
    T* result = c.Write<T>(out);
    const T* total = nullptr;
    for (const Input term : plan.terms) {
      const T* more = c.Read<T>(term);
      if (total == nullptr) {
        total = more;
        continue;
      }
      if constexpr (std::is_same_v<T, float>) {
        compute::Binary(compute::BinaryKind::kAdd,
                        BroadcastLoop(flat, flat, flat), total, more, result,
                        c.pool());
      } else {
        std::transform(total, total + flat[0], more, result, Add<T>);
      }
      total = result;
    }
    if (total != nullptr) c.device().Copy(result, total, c[out].bytes());
  }
  void Run(ScopeContext& c) const {
    Variable total;
    for (const Input term : x) AddInto(total, ReadOnHost(c, term));
    c.Update(out, [&](Variable& variable) { std::swap(variable, total); });
  }
};

std::vector<OpDesc> SumGradient(const OpDesc& forward) {
  std::vector<OpDesc> backward;
  for (const std::string& term : forward.inputs.at("X"))
    backward.push_back({"assign",
                        {{"X", {GradName(forward.Output("Out"))}}},
                        {{"Out", {GradName(term)}}}});
  return backward;
}

}  // namespace

void RegisterSum(OpRegistry& r) {
  r.Add(OpDef<Sum>(
            "sum",
            "The sum of tensors of one shape, or of selected rows or arrays.")
            .Kernels(Types<int32_t, int64_t, Half, float, double>())
            .Kernels(kComplexes)
            .InCudaModule(kDeviceFloats)
            .Trait(kKeepsRange)
            .Gradient(SumGradient));

  r.Add(PirForm{.name = "add_n", .type = "sum"});
}

}  // namespace paddle_ops
