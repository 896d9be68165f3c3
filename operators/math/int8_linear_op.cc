#include <cstddef>
#include <cstdint>
#include <memory>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/gemm/narrow_product.h"
#include "paddle_ops/operators/math/fused_linear_op.h"

namespace paddle_ops {
namespace {

// Its weight is a constant, and is transposed.
struct Int8Linear : FusedLinear {
  Input scales;
  bool has_negatives = true;  // Whether a level of the input may be negative.
  std::shared_ptr<const compute::NarrowProduct<int8_t>> levels;

  void Describe(Schema& s) {
    FusedLinear::Describe(s);
    s.In("Scales", scales);
    s.Attr("has_negatives", has_negatives);
  }
  void Prepare(PrepareContext& c) {
    const Tensor* constant = c.Constant(weight);
    Require(constant != nullptr && transpose_weight,
            "it needs a constant, transposed weight");
    levels = std::make_shared<const compute::NarrowProduct<int8_t>>(
        constant->data<int8_t>(), constant->dim(0), constant->dim(1),
        /*taps=*/1, compute::BestInt8Kernels(has_negatives));
    c.Release(weight);
  }
  Plan Infer(InferContext& c) const {
    const Plan plan = FusedLinear::Infer(c);
    Require(c[scales].numel() == plan.size.columns,
            "Scales must have one value for each column");
    return plan;
  }
  void Run(KernelContext& c, const Plan& plan) const {
    RunWithResidual(c, plan.residual,
                    {c.Read<float>(bias), c.Read<float>(residual), activation,
                     c.Read<float>(scales)},
                    out, [&](const compute::Epilogue& epilogue, float* to) {
                      const size_t bytes =
                          levels->ScratchBytes(plan.size.rows, c.pool().size());
                      levels->Run(
                          c.Read<int8_t>(x), plan.size.rows, epilogue, to,
                          c.Scratch<std::byte>(static_cast<int64_t>(bytes)),
                          c.pool());
                    });
  }
};

}  // namespace

void RegisterInt8Linear(OpRegistry& r) {
  r.Add(OpDef<Int8Linear>("@int8_linear",
                          "@fused_linear of int8 levels, whose exact sums are "
                          "multiplied by Scales.")
            .SharedKernel(DType::kInt8)
            .Internal());
}

}  // namespace paddle_ops
