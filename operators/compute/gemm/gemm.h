// The matrix product. All matrices are row-major.

#ifndef PADDLE_OPS_OPERATORS_COMPUTE_GEMM_GEMM_H_
#define PADDLE_OPS_OPERATORS_COMPUTE_GEMM_GEMM_H_

#include <cstdint>
#include <span>

#include "paddle_ops/operators/compute/elementwise/activation.h"
#include "paddle_ops/operators/compute/gemm/epilogue.h"
#include "paddle_ops/operators/compute/gemm/gemm_kernel.h"
#include "paddle_ops/operators/compute/integer_math.h"
#include "paddle_ops/platform/allocator.h"
#include "paddle_ops/platform/thread_pool.h"

namespace paddle_ops::compute {

// The size of one core's second-level cache.
int64_t CacheFloats();

// No int32 sum of this many products of levels overflows, even with an offset.
inline constexpr int64_t kMostInt8Depth = 1 << 16;

// A right operand, cut into panels of columns for the SIMD target that
// was best when it was made. Immutable, so threads may share it.
class PackedMatrix {
 public:
  PackedMatrix() = default;
  // Element (k, n) is data[k * depth_stride + n * column_stride]. One of the
  // strides is 1. It keeps them in `storage` if that is given, which then holds
  // StorageFloats() and outlasts it.
  PackedMatrix(const float* data, int64_t depth, int64_t columns,
               int64_t depth_stride, int64_t column_stride,
               float* storage = nullptr);
  static int64_t StorageFloats(int64_t depth, int64_t columns,
                               const GemmKernels& kernels = BestGemmKernels());

  // Several matrices of one size, for the caller to fill in.
  PackedMatrix(int64_t layers, int64_t depth, int64_t columns,
               const GemmKernels& kernels = BestGemmKernels(),
               float* storage = nullptr);

  // `levels` is [columns, channels, taps], and channels times taps is at most
  // kMostInt8Depth. The depth is then counted in words: those of each tap's
  // channels in turn, as Int8Kernels::to_words writes them.
  PackedMatrix(const Int8Kernels& kernels, const int8_t* levels,
               int64_t columns, int64_t channels, int64_t taps);
  // The same for weights that are to be rounded, of any depth.
  PackedMatrix(const Bfloat16Kernels& kernels, const float* weights,
               int64_t columns, int64_t channels, int64_t taps);

  // Padded to whole vectors.
  IndexRange PanelColumns(int64_t panel) const {
    return {FirstColumn(panel), FirstColumn(panel + 1)};
  }
  // In the first layer. It is row-major.
  float* MutablePanel(int64_t panel) {
    return data_.data() + FirstColumn(panel) * depth_;
  }
  const float* Panel(int64_t panel) const {
    return data_.data() + FirstColumn(panel) * depth_;
  }
  int64_t layer_step() const { return layer_step_; }

  int64_t depth() const { return depth_; }
  int64_t columns() const { return columns_; }
  int64_t panel_count() const { return panel_count_; }

  // Computes, on this thread, the given panels' columns for `rows` of `a`. Row
  // `rows.begin` of the result, and of the addend, is at the pointer given.
  void Multiply(const RowSource& a, IndexRange rows, IndexRange panels,
                const Epilogue& epilogue, float* out, int64_t out_stride,
                int64_t layer = 0) const;

 private:
  int64_t FirstColumn(int64_t panel) const;
  // Element (k, n) of the panel is at from[k + n * column_stride].
  void PackColumns(int64_t panel, const float* from, int64_t column_stride);
  // Whether `multiply_row` can take the panels from this one, short of `end`.
  bool StartsRowPanels(int64_t panel, int64_t end) const;

  const GemmKernels* kernels_ = nullptr;
  int64_t depth_ = 0;
  int64_t columns_ = 0;
  int64_t panel_count_ = 0;
  bool is_vector_ = false;  // One long column, stored with no padding.
  int64_t layer_step_ = 0;
  AlignedArray<float> owned_;
  std::span<float> data_;
  // For levels, these undo the offset of the left operand. Floats have none.
  AlignedArray<float> first_sums_;
};

// How a product is shared out: a task is one block of rows by one group of
// panels.
struct GemmSplit {
  int64_t row_blocks = 1;
  int64_t panel_groups = 1;
};
// `max_row_blocks` is how finely the caller can cut its `rows`.
GemmSplit SplitGemm(int64_t rows, int64_t max_row_blocks,
                    int64_t floats_per_row, const PackedMatrix& b, int threads);

// out[rows, b.columns()] = epilogue(a[rows, b.depth()] * b). The addend may be
// `out`.
void Gemm(const float* a, int64_t rows, const PackedMatrix& b,
          const Epilogue& epilogue, float* out, ThreadPool& pool);
// The same, where read_block(rows, worker) gives some rows of `a`.
void Gemm(FunctionRef<const float*(IndexRange, int)> read_block, int64_t rows,
          const PackedMatrix& b, const Epilogue& epilogue, float* out,
          ThreadPool& pool);
// The most rows that it asks for at once.
int64_t MostBlockRows(int64_t rows, const PackedMatrix& b, int threads);

struct MatMulSize {
  int64_t rows = 0;
  int64_t depth = 0;
  int64_t columns = 0;
  bool transpose_a = false;  // It is stored as [depth, rows].
  bool transpose_b = false;  // It is stored as [columns, depth].
};

// out = a * b, for float, double, their complex types, int32_t and int64_t.
// Integers wrap.
template <class T>
void MatMul(const MatMulSize& size, const T* a, const T* b, T* out,
            ThreadPool& pool);
template <>
void MatMul(const MatMulSize& size, const float* a, const float* b, float* out,
            ThreadPool& pool);

}  // namespace paddle_ops::compute

#endif  // PADDLE_OPS_OPERATORS_COMPUTE_GEMM_GEMM_H_
