#include "paddle_ops/operators/compute/gemm/narrow_product.h"

#include "paddle_ops/platform/error.h"

namespace paddle_ops::compute {

template <class In>
NarrowProduct<In>::NarrowProduct(const In* weights, int64_t columns,
                                 int64_t channels, int64_t taps,
                                 const NarrowKernels<In>& kernels)
    : kernels_(kernels),
      depth_(channels),
      matrix_(kernels, weights, columns, channels, taps) {}

template <class In>
int64_t NarrowProduct<In>::BlockWords(int64_t rows, int threads) const {
  return WholeCacheLines(
      CheckedMul(MostBlockRows(rows, matrix_, threads), matrix_.depth()));
}

template <class In>
size_t NarrowProduct<In>::ScratchBytes(int64_t rows, int threads) const {
  return CheckedMul(BlockWords(rows, threads), threads * sizeof(float));
}

template <class In>
void NarrowProduct<In>::Run(const In* in, int64_t rows,
                            const Epilogue& epilogue, float* out,
                            std::byte* scratch, ThreadPool& pool) const {
  const int64_t block_words = BlockWords(rows, pool.size());
  const auto read_block = [&](IndexRange block, int worker) -> const float* {
    float* words = reinterpret_cast<float*>(scratch) + worker * block_words;
    kernels_.to_words(in + block.begin * depth_, block.size(), depth_, words);
    return words;
  };
  Gemm(read_block, rows, matrix_, epilogue, out, pool);
}

template class NarrowProduct<int8_t>;
template class NarrowProduct<float>;

}  // namespace paddle_ops::compute
