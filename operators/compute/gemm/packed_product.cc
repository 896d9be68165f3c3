#include "paddle_ops/operators/compute/gemm/packed_product.h"

#include "paddle_ops/operators/compute/gemm/gemm.h"

namespace paddle_ops::compute {
namespace {

class FloatProduct final : public PackedProduct<float, float> {
 public:
  FloatProduct(const float* weights, int64_t depth, int64_t columns,
               bool transposed)
      : matrix_(weights, depth, columns, transposed ? 1 : columns,
                transposed ? depth : 1) {}

  void Run(const float* in, int64_t rows, const Epilogue& epilogue, float* out,
           std::byte* /*scratch*/, ThreadPool& pool) const override {
    Gemm(in, rows, matrix_, epilogue, out, pool);
  }

 private:
  PackedMatrix matrix_;
};

}  // namespace

std::unique_ptr<PackedProduct<float, float>> PackProduct(const float* weights,
                                                         int64_t depth,
                                                         int64_t columns,
                                                         bool transposed) {
  return std::make_unique<FloatProduct>(weights, depth, columns, transposed);
}

}  // namespace paddle_ops::compute
