#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/optimizer.h"
#include "paddle_ops/operators/gradient/partial_gradients.h"

namespace paddle_ops {
namespace {

// Null for a gradient with no value, which stands for zeros.
Tensor* ElementsOf(Variable& gradient) {
  if (!gradient.has_value()) return nullptr;
  return gradient.kind() == VarKind::kSelectedRows
             ? &gradient.Mutable<SelectedRows>().value
             : &gradient.Mutable<Tensor>();
}

struct ClipByGlobalNorm {
  Inputs x;
  Outputs out;
  double max_norm = 1;

  void Describe(Schema& s) {
    s.In("X", x);
    s.Out("Out", out);
    s.Attr("max_norm", max_norm);
  }
  void Bind(BindContext& /*c*/) const {
    Require(out.size() == x.size(), "there must be an output for each input");
    Require(max_norm > 0, "max_norm must be positive");
  }
  void Run(ScopeContext& c) const {
    std::vector<Variable> gradients;
    double squares = 0;
    for (const Input input : x) {
      Variable& gradient = gradients.emplace_back(ReadOnHost(c, input));
      if (const auto* rows = gradient.GetIf<SelectedRows>())
        gradient = MergeRows(*rows);
      if (const Tensor* own = ElementsOf(gradient))
        squares +=
            own->dtype() == DType::kFloat64
                ? compute::SumOfSquares(own->data<double>(), own->numel())
                : compute::SumOfSquares(own->data<float>(), own->numel());
    }
    const double factor = max_norm / std::sqrt(squares);
    for (size_t i = 0; i < gradients.size(); ++i) {
      if (Tensor* own = factor < 1 ? ElementsOf(gradients[i]) : nullptr) {
        if (own->dtype() == DType::kFloat64) {
          compute::Scale(factor, own->mutable_data<double>(), own->numel());
        } else {
          compute::Scale(factor, own->mutable_data<float>(), own->numel());
        }
      }
      c.Update(out[i],
               [&](Variable& variable) { variable = std::move(gradients[i]); });
    }
  }
};

}  // namespace

void RegisterClipByGlobalNorm(OpRegistry& r) {
  r.Add(OpDef<ClipByGlobalNorm>(
      "clip_by_global_norm",
      "Scales gradients, dense or sparse, by one factor, so that the L2 norm "
      "of them all is at most max_norm."));
}

}  // namespace paddle_ops
