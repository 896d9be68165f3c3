#include <cstdint>
#include <memory>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/gemm/narrow_product.h"
#include "paddle_ops/operators/compute/transpose2d.h"
#include "paddle_ops/operators/math/fused_linear_op.h"

namespace paddle_ops {
namespace {

// Its weight is a constant.
struct Bfloat16Linear : FusedLinear {
  void Prepare(PrepareContext& c) {
    const Tensor* constant = c.Constant(weight);
    Require(constant != nullptr, "it needs a constant weight");
    const int64_t depth = constant->dim(transpose_weight ? 1 : 0);
    const int64_t columns = constant->dim(transpose_weight ? 0 : 1);
    const float* weights = constant->data<float>();
    AlignedArray<float> transposed(transpose_weight ? 0 : depth * columns);
    if (!transpose_weight) {
      compute::Transpose2D(weights, columns, depth, columns, transposed.data(),
                           depth);
      weights = transposed.data();
    }
    packed = std::make_shared<const compute::NarrowProduct<float>>(
        weights, columns, depth, /*taps=*/1,
        compute::SupportedBfloat16Kernels().back());
    c.Release(weight);
  }
};

}  // namespace

void RegisterBfloat16Linear(OpRegistry& r) {
  r.Add(OpDef<Bfloat16Linear>("@bfloat16_linear",
                              "@fused_linear of operands that it rounds to "
                              "bfloat16. Its sums are float32.")
            .SharedKernel(DType::kFloat32)
            .Internal());
}

}  // namespace paddle_ops
