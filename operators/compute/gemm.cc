#include "paddle_ops/operators/compute/gemm.h"

#include <algorithm>
#include <cstdint>

#include "paddle_ops/operators/compute/transpose2d.h"

namespace paddle_ops::compute {
namespace {

// The rows of a block, with their results, stay in the second-level cache while
// every panel passes over them.
constexpr int64_t kBlockFloats = 32 << 10;
// Multiply-adds that are worth a task.
constexpr int64_t kTaskWork = 100'000;

}  // namespace

PackedMatrix::PackedMatrix(const float* data, int64_t depth, int64_t columns,
                           int64_t depth_stride, int64_t column_stride)
    : kernels_(&BestGemmKernels()),
      depth_(depth),
      columns_(columns),
      data_(depth * RoundUp(columns, kernels_->lanes)) {
  const int64_t vectors = CeilDiv(columns, kernels_->lanes);
  // A last panel of one vector would be slow; with few registers it joins its
  // neighbour, and with many the two share their vectors out.
  panel_count_ = kernels_->panel_vectors == 2 && vectors > 1
                     ? vectors / 2
                     : CeilDiv(vectors, kernels_->panel_vectors);
  for (int64_t panel = 0; panel < panel_count_ && depth > 0; ++panel) {
    const int64_t first = FirstColumn(panel);
    const int64_t width = FirstColumn(panel + 1) - first;
    const int64_t count = std::min(width, columns - first);
    float* to = data_.data() + first * depth;
    if (column_stride == 1) {
      kernels_->pack(data + first, depth_stride, depth, count, to);
    } else {
      if (count < width) std::fill_n(to, width * depth, 0.0F);
      Transpose2D(data + first * column_stride, column_stride, count, depth, to,
                  width);
    }
  }
}

int64_t PackedMatrix::FirstColumn(int64_t panel) const {
  return CeilDiv(columns_, kernels_->lanes) * panel / panel_count_ *
         kernels_->lanes;
}

void PackedMatrix::Multiply(const RowSource& a, IndexRange rows,
                            IndexRange panels, const Epilogue& epilogue,
                            float* out, int64_t out_stride) const {
  if (panels.size() == 0) return;
  const bool in_registers = epilogue.activation.IsPiecewise();
  PanelProduct product{
      .a = a,
      .first_row = rows.begin,
      .rows = rows.size(),
      .segment_length = depth_ / a.segments,
      .addend_stride = out_stride,
      .out_stride = out_stride,
      .activation = in_registers ? epilogue.activation : Activation()};
  const int64_t first_column = FirstColumn(panels.begin);
  int64_t first = first_column;
  for (int64_t panel = panels.begin; panel < panels.end; ++panel) {
    const int64_t next = FirstColumn(panel + 1);
    product.panel = data_.data() + first * depth_;
    product.columns = std::min(next, columns_) - first;
    product.bias = epilogue.bias != nullptr ? epilogue.bias + first : nullptr;
    product.addend =
        epilogue.addend != nullptr ? epilogue.addend + first : nullptr;
    product.out = out + first;
    product.upcoming = data_.data() + next * depth_;
    const bool weights_leave_cache = depth_ * columns_ > kBlockFloats;
    product.upcoming_floats = weights_leave_cache && panel + 1 < panels.end
                                  ? (next - first) * depth_
                                  : 0;
    kernels_->multiply[(next - first) / kernels_->lanes - 1](product);
    first = next;
  }
  if (!in_registers)
    ActivateRows(epilogue.activation, out + first_column, rows.size(),
                 std::min(first, columns_) - first_column, out_stride);
}

GemmSplit SplitGemm(int64_t rows, int64_t max_row_blocks,
                    int64_t floats_per_row, const PackedMatrix& b,
                    int threads) {
  constexpr int64_t kFewestRows = 2 * kTileRowMultiple;
  const int64_t block_rows = std::max(
      kFewestRows, kBlockFloats / std::max<int64_t>(floats_per_row, 1));
  const int64_t for_cache =
      std::clamp<int64_t>(rows / block_rows, 1, max_row_blocks);
  const double worth = static_cast<double>(rows) *
                       static_cast<double>(b.depth() * b.columns()) / kTaskWork;
  const auto wanted = static_cast<int64_t>(
      std::min<double>(worth, threads > 1 ? 4 * threads : 1));
  if (wanted <= 1) return {for_cache, 1};
  // Cutting the larger operand keeps each core from reading all of it.
  const int64_t for_threads =
      rows >= b.columns() ? std::min(wanted, rows / kTileRowMultiple) : 1;
  int64_t row_blocks = std::max(for_cache, for_threads);
  if (row_blocks > 1)
    row_blocks = std::min(RoundUp(row_blocks, threads), max_row_blocks);
  const bool rows_suffice = row_blocks >= wanted ||
                            (row_blocks % threads == 0 && rows >= b.columns());
  const int64_t groups =
      rows_suffice ? 1 : RoundUp(CeilDiv(wanted, row_blocks), threads);
  return {row_blocks, std::clamp<int64_t>(
                          groups, 1, std::max<int64_t>(b.panel_count(), 1))};
}

void Gemm(const float* a, int64_t rows, const PackedMatrix& b,
          const Epilogue& epilogue, float* out, ThreadPool& pool) {
  if (rows == 0) return;
  constexpr int64_t kRowStep = kTileRowMultiple / 2;
  const int64_t columns = b.columns();
  const GemmSplit split = SplitGemm(rows, CeilDiv(rows, kRowStep),
                                    b.depth() + columns, b, pool.size());
  pool.ParallelFor(
      split.row_blocks * split.panel_groups, [&](int64_t task, int /*worker*/) {
        const IndexRange block =
            EvenPart(rows, split.row_blocks, task % split.row_blocks, kRowStep);
        Epilogue own = epilogue;
        if (own.addend != nullptr) own.addend += block.begin * columns;
        b.Multiply({.data = a, .stride = b.depth()}, block,
                   EvenPart(b.panel_count(), split.panel_groups,
                            task / split.row_blocks),
                   own, out + block.begin * columns, columns);
      });
}

template <>
void MatMul(const MatMulSize& size, const float* a, const float* b, float* out,
            ThreadPool& pool) {
  AlignedArray<float> upright;
  if (size.transpose_a) {
    upright = AlignedArray<float>(size.rows * size.depth);
    TransposeBatched(a, 1, size.depth, size.rows, upright.data(), pool);
    a = upright.data();
  }
  const PackedMatrix packed(b, size.depth, size.columns,
                            size.transpose_b ? 1 : size.columns,
                            size.transpose_b ? size.depth : 1);
  Gemm(a, size.rows, packed, {}, out, pool);
}

}  // namespace paddle_ops::compute
