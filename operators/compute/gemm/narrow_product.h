#ifndef PADDLE_OPS_OPERATORS_COMPUTE_GEMM_NARROW_PRODUCT_H_
#define PADDLE_OPS_OPERATORS_COMPUTE_GEMM_NARROW_PRODUCT_H_

#include <cstddef>
#include <cstdint>

#include "paddle_ops/operators/compute/gemm/gemm.h"
#include "paddle_ops/operators/compute/gemm/packed_product.h"

namespace paddle_ops::compute {

// A product of int8 levels, or of floats that it rounds to bfloat16. Immutable,
// so threads may share one.
template <class In>
class NarrowProduct final : public PackedProduct<In, float> {
 public:
  // `weights` is as for PackedMatrix, and is copied. No extent is zero. Run()
  // needs one tap.
  NarrowProduct(const In* weights, int64_t columns, int64_t channels,
                int64_t taps, const NarrowKernels<In>& kernels);

  size_t ScratchBytes(int64_t rows, int threads) const override;
  void Run(const In* in, int64_t rows, const Epilogue& epilogue, float* out,
           std::byte* scratch, ThreadPool& pool) const override;

  const PackedMatrix& matrix() const { return matrix_; }

 private:
  int64_t BlockWords(int64_t rows, int threads) const;

  const NarrowKernels<In>& kernels_;
  int64_t depth_;
  PackedMatrix matrix_;
};

}  // namespace paddle_ops::compute

#endif  // PADDLE_OPS_OPERATORS_COMPUTE_GEMM_NARROW_PRODUCT_H_
