#include "paddle_ops/operators/compute/transpose2d.h"

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "paddle_ops/operators/compute/integer_math.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle_ops/operators/compute/transpose2d.cc"
#include <hwy/foreach_target.h>  // Must precede highway.h.
#include <hwy/highway.h>

#include "paddle_ops/operators/compute/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace paddle_ops::compute::HWY_NAMESPACE {
namespace {

void TransposeScalars(const float* in, int64_t in_stride, int64_t rows,
                      int64_t columns, float* out, int64_t out_stride) {
  for (int64_t r = 0; r < rows; ++r) {
    for (int64_t c = 0; c < columns; ++c) {
      std::memcpy(out + c * out_stride + r, in + r * in_stride + c,
                  sizeof(float));
    }
  }
}

#if HWY_TARGET != HWY_SCALAR
// Transposes a square as wide as D, of 4 or 8 lanes.
template <class D>
HWY_INLINE void TransposeSquare(D d, const float* in, int64_t in_stride,
                                float* out, int64_t out_stride) {
  constexpr int kSide = static_cast<int>(hn::MaxLanes(D()));
  const hn::Repartition<uint64_t, D> pairs;
  hn::Vec<D> v[kSide];
  // Each group of four rows is transposed within 128-bit blocks.
  PADDLE_OPS_UNROLL
  for (int g = 0; g < kSide; g += 4) {
    const auto r0 = hn::LoadU(d, in + g * in_stride);
    const auto r1 = hn::LoadU(d, in + (g + 1) * in_stride);
    const auto r2 = hn::LoadU(d, in + (g + 2) * in_stride);
    const auto r3 = hn::LoadU(d, in + (g + 3) * in_stride);
    const auto low01 = hn::BitCast(pairs, hn::InterleaveLower(d, r0, r1));
    const auto low23 = hn::BitCast(pairs, hn::InterleaveLower(d, r2, r3));
    const auto high01 = hn::BitCast(pairs, hn::InterleaveUpper(d, r0, r1));
    const auto high23 = hn::BitCast(pairs, hn::InterleaveUpper(d, r2, r3));
    v[g] = hn::BitCast(d, hn::InterleaveLower(pairs, low01, low23));
    v[g + 1] = hn::BitCast(d, hn::InterleaveUpper(pairs, low01, low23));
    v[g + 2] = hn::BitCast(d, hn::InterleaveLower(pairs, high01, high23));
    v[g + 3] = hn::BitCast(d, hn::InterleaveUpper(pairs, high01, high23));
  }
  PADDLE_OPS_UNROLL
  for (int i = 0; i < 4; ++i) {
    if constexpr (kSide == 4) {
      hn::StoreU(v[i], d, out + i * out_stride);
    } else {
      hn::StoreU(hn::ConcatLowerLower(d, v[i + 4], v[i]), d,
                 out + i * out_stride);
      hn::StoreU(hn::ConcatUpperUpper(d, v[i + 4], v[i]), d,
                 out + (i + 4) * out_stride);
    }
  }
}

// Both sides are at least as long as D. The last square of each overlaps its
// neighbour.
template <class D>
void TransposeSquares(D d, const float* in, int64_t in_stride, int64_t rows,
                      int64_t columns, float* out, int64_t out_stride) {
  constexpr auto kSide = static_cast<int64_t>(hn::MaxLanes(D()));
  constexpr int64_t kBlock = 32;
  for (int64_t block = 0; block < rows; block += kBlock) {
    const int64_t block_end = HWY_MIN(block + kBlock, rows);
    for (int64_t column = 0; column < columns; column += kSide) {
      const int64_t c = HWY_MIN(column, columns - kSide);
      for (int64_t row = block; row < block_end; row += kSide) {
        const int64_t r = HWY_MIN(row, rows - kSide);
        TransposeSquare(d, in + r * in_stride + c, in_stride,
                        out + c * out_stride + r, out_stride);
      }
    }
  }
}

// Two or three planes to dense pixels, such as a picture's colours.
void InterleavePlanes(const float* in, int64_t in_stride, int64_t planes,
                      int64_t pixels, float* out) {
  for (int64_t pixel = 0; pixel < pixels; pixel += kLanes) {
    const int64_t i = HWY_MIN(pixel, pixels - kLanes);
    const Floats first = LoadAll(in + i);
    const Floats second = LoadAll(in + in_stride + i);
    if (planes == 2) {
      hn::StoreInterleaved2(first, second, FloatTag(), out + 2 * i);
    } else {
      hn::StoreInterleaved3(first, second, LoadAll(in + 2 * in_stride + i),
                            FloatTag(), out + 3 * i);
    }
  }
}
#endif

void TransposeVectors(const float* in, int64_t in_stride, int64_t rows,
                      int64_t columns, float* out, int64_t out_stride) {
#if HWY_TARGET != HWY_SCALAR
  const int64_t shorter = HWY_MIN(rows, columns);
  if (shorter >= 8) {
    TransposeSquares(hn::CappedTag<float, 8>(), in, in_stride, rows, columns,
                     out, out_stride);
    return;
  }
  if (shorter >= 4) {
    TransposeSquares(hn::CappedTag<float, 4>(), in, in_stride, rows, columns,
                     out, out_stride);
    return;
  }
  if (shorter >= 2 && rows == out_stride && columns >= kLanes && rows < 4) {
    InterleavePlanes(in, in_stride, rows, columns, out);
    return;
  }
#endif
  TransposeScalars(in, in_stride, rows, columns, out, out_stride);
}

}  // namespace
}  // namespace paddle_ops::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle_ops::compute {

HWY_EXPORT(TransposeVectors);

void Transpose2D(const float* in, int64_t in_stride, int64_t rows,
                 int64_t columns, float* out, int64_t out_stride) {
  if (rows == 0 || columns == 0) return;
  if ((rows == 1 && out_stride == 1) || (columns == 1 && in_stride == 1)) {
    std::memcpy(out, in, static_cast<size_t>(rows * columns) * sizeof(float));
    return;
  }
  HWY_DYNAMIC_DISPATCH(TransposeVectors)
  (in, in_stride, rows, columns, out, out_stride);
}

void TransposeBatched(const float* in, int64_t batch, int64_t rows,
                      int64_t columns, float* out, ThreadPool& pool) {
  if (batch == 0 || rows == 0 || columns == 0) return;
  // The longer side is cut into strips that fit the first-level cache.
  constexpr int64_t kStripFloats = 4096;
  const int64_t longer = std::max(rows, columns);
  const int64_t shorter = std::min(rows, columns);
  const int64_t strip =
      std::min(longer, RoundUp(CeilDiv(kStripFloats, shorter), 32));
  const int64_t strips = CeilDiv(longer, strip);
  pool.ParallelRanges(
      batch * strips, CeilDiv(4 * kStripFloats, strip * shorter),
      [&](int64_t begin, int64_t end) {
        for (int64_t task = begin; task < end; ++task) {
          const int64_t matrix = task / strips * rows * columns;
          const int64_t first = task % strips * strip;
          const int64_t count = std::min(strip, longer - first);
          if (rows >= columns) {
            Transpose2D(in + matrix + first * columns, columns, count, columns,
                        out + matrix + first, rows);
          } else {
            Transpose2D(in + matrix + first, columns, rows, count,
                        out + matrix + first * rows, rows);
          }
        }
      });
}

}  // namespace paddle_ops::compute
#endif  // HWY_ONCE
