#include "paddle_ops/operators/compute/gemm/gemm.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <numeric>

#include "paddle_ops/operators/compute/denormals.h"
#include "paddle_ops/operators/compute/transpose2d.h"
#include "paddle_ops/platform/cpus.h"
#include "paddle_ops/platform/stop_signal.h"

namespace paddle_ops::compute {
namespace {

// The rows of a block, with their results, stay in the second-level cache while
// every panel passes over them.
constexpr int64_t kBlockFloats = 32 << 10;
// Multiply-adds that are worth a task.
constexpr int64_t kTaskWork = 100'000;

// A deeper product is summed in slices, so that a panel's slice stays in the
// cache beside many rows.
constexpr int64_t kMostDepth = 384;

// How the depth of a product is cut. A slice is part of one segment, unless the
// segments are too short for that.
class DepthSlices {
 public:
  DepthSlices(const RowSource& a, int64_t depth, bool may_cut)
      : a_(a),
        length_(depth / a.segments),
        per_segment_(may_cut && depth > kMostDepth && length_ >= kMostDepth / 2
                         ? CeilDiv(length_, kMostDepth)
                         : 0) {}

  int64_t count() const {
    return per_segment_ > 0 ? a_.segments * per_segment_ : 1;
  }
  // Points the product's rows at a slice, and returns its part of the depth.
  IndexRange Select(int64_t slice, PanelProduct& product) const {
    product.segment_length = length_;
    if (per_segment_ == 0) return {0, a_.segments * length_};
    const int64_t segment = slice / per_segment_;
    const IndexRange own =
        EvenPart(length_, per_segment_, slice % per_segment_, 16);
    product.a.data = a_.data + own.begin;
    product.a.segment_offsets = a_.segment_offsets + segment;
    product.a.segments = 1;
    product.segment_length = own.size();
    return {segment * length_ + own.begin, segment * length_ + own.end};
  }

 private:
  const RowSource& a_;
  int64_t length_;
  int64_t per_segment_;  // 0 if the depth stays whole.
};

template <class Level>
void ColumnToWords(const int8_t* levels, int64_t channels, int64_t taps,
                   float* words) {
  const int64_t tap_words = CeilDiv(channels, sizeof(float) / sizeof(Level));
  for (int64_t tap = 0; tap < taps; ++tap, words += tap_words) {
    words[tap_words - 1] = 0;
    for (int64_t i = 0; i < channels; ++i) {
      const Level level = levels[i * taps + tap];
      std::memcpy(reinterpret_cast<std::byte*>(words) + i * sizeof(Level),
                  &level, sizeof(Level));
    }
  }
}

}  // namespace

int64_t CacheFloats() {
  // Some systems do not say, and some give a cache that many cores share.
  static const int64_t bytes =
      std::clamp<int64_t>(Level2CacheBytes(), 512 << 10, 2 << 20);
  return bytes / 4;
}

int64_t PackedMatrix::StorageFloats(int64_t depth, int64_t columns,
                                    const GemmKernels& kernels) {
  // An odd count of cache lines, so that layers fall in different cache sets.
  return WholeCacheLines(depth * RoundUp(columns, kernels.lanes)) | 16;
}

PackedMatrix::PackedMatrix(int64_t layers, int64_t depth, int64_t columns,
                           const GemmKernels& kernels, float* storage)
    : kernels_(&kernels),
      depth_(depth),
      columns_(columns),
      layer_step_(StorageFloats(depth, columns, kernels)),
      owned_(storage == nullptr ? layers * layer_step_ : 0),
      data_(storage == nullptr ? owned_.data() : storage,
            layers * layer_step_) {
  const int64_t vectors = CeilDiv(columns, kernels_->lanes);
  // A last panel of one vector would be slow; with few registers it joins its
  // neighbour, and with many the two share their vectors out.
  panel_count_ = kernels_->panel_vectors == 2 && vectors > 1
                     ? vectors / 2
                     : CeilDiv(vectors, kernels_->panel_vectors);
}

PackedMatrix::PackedMatrix(const float* data, int64_t depth, int64_t columns,
                           int64_t depth_stride, int64_t column_stride,
                           float* storage)
    : PackedMatrix(1, depth, columns, BestGemmKernels(), storage) {
  is_vector_ = columns == 1 && depth >= 4 * kernels_->lanes;
  if (is_vector_) {
    for (int64_t k = 0; k < depth; ++k) data_[k] = data[k * depth_stride];
    return;
  }
  for (int64_t panel = 0; panel < panel_count_ && depth > 0; ++panel) {
    const int64_t first = FirstColumn(panel);
    if (column_stride == 1) {
      kernels_->pack(data + first, depth_stride, depth,
                     std::min(FirstColumn(panel + 1), columns) - first,
                     MutablePanel(panel));
    } else {
      PackColumns(panel, data + first * column_stride, column_stride);
    }
  }
}

PackedMatrix::PackedMatrix(const Int8Kernels& kernels, const int8_t* levels,
                           int64_t columns, int64_t channels, int64_t taps)
    : PackedMatrix(1, taps * CeilDiv(channels, kernels.values_per_word),
                   columns, kernels.words) {
  first_sums_ = AlignedArray<float>(RoundUp(columns, kernels_->lanes));
  std::fill_n(first_sums_.data(), first_sums_.size(), 0.0F);
  const auto to_words = kernels.values_per_word == 2 ? ColumnToWords<int16_t>
                                                     : ColumnToWords<int8_t>;
  for (int64_t panel = 0; panel < panel_count_; ++panel) {
    const IndexRange own = PanelColumns(panel);
    AlignedArray<float> words(own.size() * depth_);
    for (int64_t column = own.begin; column < std::min(own.end, columns);
         ++column, levels += channels * taps) {
      to_words(levels, channels, taps,
               words.data() + (column - own.begin) * depth_);
      first_sums_[column] = std::bit_cast<float>(
          -kernels.offset *
          std::accumulate(levels, levels + channels * taps, 0));
    }
    PackColumns(panel, words.data(), depth_);
  }
}

PackedMatrix::PackedMatrix(const Bfloat16Kernels& kernels, const float* weights,
                           int64_t columns, int64_t channels, int64_t taps)
    : PackedMatrix(1, taps * CeilDiv(channels, kernels.values_per_word),
                   columns, kernels.words) {
  AlignedArray<float> by_tap(taps > 1 ? channels * taps : 0);
  for (int64_t panel = 0; panel < panel_count_; ++panel) {
    const IndexRange own = PanelColumns(panel);
    AlignedArray<float> words(own.size() * depth_);
    for (int64_t column = own.begin; column < std::min(own.end, columns);
         ++column, weights += channels * taps) {
      if (taps > 1)
        Transpose2D(weights, taps, channels, taps, by_tap.data(), channels);
      kernels.to_words(taps > 1 ? by_tap.data() : weights, taps, channels,
                       words.data() + (column - own.begin) * depth_);
    }
    PackColumns(panel, words.data(), depth_);
  }
}

void PackedMatrix::PackColumns(int64_t panel, const float* from,
                               int64_t column_stride) {
  const IndexRange own = PanelColumns(panel);
  const int64_t count = std::min(own.end, columns_) - own.begin;
  float* to = MutablePanel(panel);
  if (count < own.size()) std::fill_n(to, own.size() * depth_, 0.0F);
  Transpose2D(from, column_stride, count, depth_, to, own.size());
}

int64_t PackedMatrix::FirstColumn(int64_t panel) const {
  return CeilDiv(columns_, kernels_->lanes) * panel / panel_count_ *
         kernels_->lanes;
}

bool PackedMatrix::StartsRowPanels(int64_t panel, int64_t end) const {
  // Only the last panel may then be wider.
  if (kernels_->multiply_row == nullptr || kernels_->panel_vectors != 2 ||
      panel + kRowPanels > end)
    return false;
  return panel + kRowPanels < panel_count_ ||
         columns_ == panel_count_ * 2 * kernels_->lanes;
}

void PackedMatrix::Multiply(const RowSource& a, IndexRange rows,
                            IndexRange panels, const Epilogue& epilogue,
                            float* out, int64_t out_stride,
                            int64_t layer) const {
  if (panels.size() == 0) return;
  const FlushDenormals flush;
  const bool in_registers = epilogue.activation.IsPiecewise();
  const bool weights_leave_cache =
      static_cast<int64_t>(data_.size()) > kBlockFloats;
  const float* weights = data_.data() + layer * layer_step_;
  // Levels are summed whole, since slices would be added as floats.
  const bool has_levels = !first_sums_.empty();
  const DepthSlices slices(a, depth_, !is_vector_ && !has_levels);
  const int64_t first_column = FirstColumn(panels.begin);
  const int64_t first_width = FirstColumn(panels.begin + 1) - first_column;
  PanelProduct product{.a = a,
                       .first_row = rows.begin,
                       .rows = rows.size(),
                       .addend_stride = out_stride,
                       .out_stride = out_stride};
  for (int64_t slice = 0; slice < slices.count(); ++slice) {
    ThrowIfStopping();
    const IndexRange part = slices.Select(slice, product);
    const bool is_last = slice + 1 == slices.count();
    const float* bias = slice == 0 ? epilogue.bias : nullptr;
    const float* addend = slice == 0 ? epilogue.addend : out;

    if (is_last && in_registers) product.activation = epilogue.activation;
    int64_t first = first_column;
    for (int64_t panel = panels.begin; panel < panels.end; ++panel) {
      const int64_t next = FirstColumn(panel + 1);
      const int64_t width = next - first;
      product.panel = weights + first * depth_ + part.begin * width;
      product.columns = std::min(next, columns_) - first;
      product.bias = bias != nullptr ? bias + first : nullptr;
      product.addend = addend != nullptr ? addend + first : nullptr;
      product.out = out + first;
      if (has_levels) {
        product.first_sums = first_sums_.data() + first;
        product.scales =
            epilogue.scales != nullptr ? epilogue.scales + first : nullptr;
      }
      if (rows.size() == 1 && product.a.segments == 1 &&
          StartsRowPanels(panel, panels.end)) {
        kernels_->multiply_row(product, width * depth_);
        first += kRowPanels * width;
        panel += kRowPanels - 1;
        continue;
      }
      // The next panel, or else the next slice, or else the next layer.
      const int64_t upcoming =
          panel + 1 < panels.end ? next * depth_ + part.begin * width
          : is_last              ? layer_step_ + first_column * depth_
                    : first_column * depth_ + part.end * first_width;
      const int64_t left = data_.data() + data_.size() - weights - upcoming;
      product.upcoming_floats =
          weights_leave_cache ? std::min(left, width * part.size()) : 0;
      product.upcoming =
          product.upcoming_floats > 0 ? weights + upcoming : nullptr;
      (is_vector_ ? kernels_->multiply_vector
                  : kernels_->multiply[width / kernels_->lanes - 1])(product);
      first = next;
    }
  }
  if (!in_registers)
    ActivateRows(epilogue.activation, out + first_column, rows.size(),
                 std::min(FirstColumn(panels.end), columns_) - first_column,
                 out_stride);
}

GemmSplit SplitGemm(int64_t rows, int64_t max_row_blocks,
                    int64_t floats_per_row, const PackedMatrix& b,
                    int threads) {
  constexpr int64_t kFewestRows = 2 * kTileRowMultiple;
  // Each block reads all the weights. If they cannot stay in the cache, blocks
  // are as large as lets one slice of their rows stay.
  const int64_t block_rows = std::max(
      kFewestRows, b.depth() * b.columns() > CacheFloats() / 2
                       ? CacheFloats() / 4 / std::min(b.depth(), kMostDepth)
                       : kBlockFloats / std::max<int64_t>(floats_per_row, 1));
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

namespace {

constexpr int64_t kRowStep = kTileRowMultiple / 2;

GemmSplit SplitRows(int64_t rows, const PackedMatrix& b, int threads) {
  return SplitGemm(rows, CeilDiv(rows, kRowStep), b.depth() + b.columns(), b,
                   threads);
}

}  // namespace

int64_t MostBlockRows(int64_t rows, const PackedMatrix& b, int threads) {
  if (rows == 0) return 0;
  return kRowStep * CeilDiv(CeilDiv(rows, kRowStep),
                            SplitRows(rows, b, threads).row_blocks);
}

void Gemm(FunctionRef<const float*(IndexRange, int)> read_block, int64_t rows,
          const PackedMatrix& b, const Epilogue& epilogue, float* out,
          ThreadPool& pool) {
  if (rows == 0) return;
  const int64_t columns = b.columns();
  const GemmSplit split = SplitRows(rows, b, pool.size());
  pool.ParallelFor(
      split.row_blocks * split.panel_groups, [&](int64_t task, int worker) {
        const IndexRange block =
            EvenPart(rows, split.row_blocks, task % split.row_blocks, kRowStep);
        b.Multiply({.data = read_block(block, worker), .stride = b.depth()},
                   {0, block.size()},
                   EvenPart(b.panel_count(), split.panel_groups,
                            task / split.row_blocks),
                   epilogue.From(0, block.begin * columns),
                   out + block.begin * columns, columns);
      });
}

void Gemm(const float* a, int64_t rows, const PackedMatrix& b,
          const Epilogue& epilogue, float* out, ThreadPool& pool) {
  Gemm([&](IndexRange block,
           int /*worker*/) { return a + block.begin * b.depth(); },
       rows, b, epilogue, out, pool);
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
