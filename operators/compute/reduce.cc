#include "paddle_ops/operators/compute/reduce.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "paddle_ops/operators/compute/integer_math.h"
#include "paddle_ops/operators/compute/strided_loop.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle_ops/operators/compute/reduce.cc"
#include <hwy/foreach_target.h>  // Must precede highway.h.
#include <hwy/highway.h>

#include "paddle_ops/operators/compute/elementwise/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace paddle_ops::compute::HWY_NAMESPACE {
namespace {

HWY_INLINE float SumLanes(Floats v) {
  return hn::GetLane(hn::SumOfLanes(FloatTag(), v));
}

// The sum of map(x) over a row.
template <class Map>
HWY_INLINE float SumRow(const float* row, int64_t count, const Map& map) {
  Floats even = Zeros();
  Floats odd = Zeros();
  int64_t i = 0;
  for (; i + int64_t{2} * kLanes <= count; i += int64_t{2} * kLanes) {
    even = hn::Add(even, map(LoadAll(row + i)));
    odd = hn::Add(odd, map(LoadAll(row + i + kLanes)));
  }
  for (; i < count; i += kLanes) {
    const auto present =
        hn::FirstN(FloatTag(), static_cast<size_t>(HWY_MIN(count - i, kLanes)));
    even = hn::Add(even, hn::IfThenElseZero(
                             present, map(LanesFor(count - i).Load(row + i))));
  }
  return SumLanes(hn::Add(even, odd));
}

struct Identity {
  HWY_INLINE Floats operator()(Floats x) const { return x; }
};
struct SquaredDistance {
  HWY_INLINE Floats operator()(Floats x) const {
    return hn::Mul(hn::Sub(x, centre), hn::Sub(x, centre));
  }
  Floats centre;
};

void SumBlock(const float* in, int64_t extent, int64_t inner, float divisor,
              float* out) {
  if (inner == 1) {
    *out = SumRow(in, extent, Identity()) / divisor;
    return;
  }
  // A few rows at a time, so that memory is read nearly in order.
  constexpr int64_t kRows = 8;
  int64_t first = 0;
  do {
    const int64_t last = HWY_MIN(first + kRows, extent);

    for (int64_t i = 0; i < inner; i += kLanes) {
      const LeadingLanes lanes = LanesFor(inner - i);
      Floats sum = Zeros();
      for (int64_t row = first; row < last; ++row)
        sum = hn::Add(sum, lanes.Load(in + row * inner + i));
      if (first > 0) sum = hn::Add(sum, lanes.Load(out + i));
      lanes.Store(last == extent ? hn::Div(sum, Splat(divisor)) : sum, out + i);
    }
    first = last;
  } while (first < extent);
}

void SoftmaxRow(const float* in, int64_t count, float* out) {
  Floats tops = Splat(in[0]);
  int64_t i = 0;
  for (; i + kLanes <= count; i += kLanes)
    tops = hn::Max(tops, LoadAll(in + i));
  for (; i < count; ++i) tops = hn::Max(tops, Splat(in[i]));
  const Floats top = hn::MaxOfLanes(FloatTag(), tops);
  for (i = 0; i < count; i += kLanes) {
    const LeadingLanes lanes = LanesFor(count - i);
    lanes.Store(SoftmaxPower(hn::Sub(lanes.Load(in + i), top)), out + i);
  }
  const Floats scale = Splat(1 / SumRow(out, count, Identity()));
  for (i = 0; i < count; i += kLanes) {
    const LeadingLanes lanes = LanesFor(count - i);
    lanes.Store(hn::Mul(lanes.Load(out + i), scale), out + i);
  }
}

void SoftmaxColumns(const float* in, int64_t extent, int64_t stride,
                    int64_t columns, float* out) {
  if (stride == 1) {
    SoftmaxRow(in, extent, out);
    return;
  }
  for (int64_t i = 0; i < columns; i += kLanes) {
    const LeadingLanes lanes = LanesFor(columns - i);
    const int64_t end = i + extent * stride;
    Floats top = lanes.Load(in + i);
    for (int64_t at = i; at < end; at += stride)
      top = hn::Max(top, lanes.Load(in + at));
    Floats sum = Zeros();
    for (int64_t at = i; at < end; at += stride) {
      const Floats power = SoftmaxPower(hn::Sub(lanes.Load(in + at), top));
      sum = hn::Add(sum, power);
      lanes.Store(power, out + at);
    }
    const Floats scale = hn::Div(Splat(1), sum);
    for (int64_t at = i; at < end; at += stride)
      lanes.Store(hn::Mul(lanes.Load(out + at), scale), out + at);
  }
}

void LayerNormRow(const float* in, int64_t count, const float* scale,
                  const float* bias, float epsilon, float* out) {
  const Floats mean =
      Splat(SumRow(in, count, Identity()) / static_cast<float>(count));
  const float variance =
      SumRow(in, count, SquaredDistance{mean}) / static_cast<float>(count);
  const Floats inverse = Splat(1 / std::sqrt(variance + epsilon));
  for (int64_t i = 0; i < count; i += kLanes) {
    const LeadingLanes lanes = LanesFor(count - i);
    Floats y = hn::Mul(hn::Sub(lanes.Load(in + i), mean), inverse);
    if (scale != nullptr) y = hn::Mul(y, lanes.Load(scale + i));
    if (bias != nullptr) y = hn::Add(y, lanes.Load(bias + i));
    lanes.Store(y, out + i);
  }
}

void AddRows(const float* a, const float* b, int64_t count, float* sum) {
  for (int64_t i = 0; i < count; i += kLanes) {
    const LeadingLanes lanes = LanesFor(count - i);
    lanes.Store(hn::Add(lanes.Load(a + i), lanes.Load(b + i)), sum + i);
  }
}

// A number less itself is zero, unless it is infinite or NaN.
bool AreFiniteVectors(const float* values, int64_t count) {
  Floats bits = Zeros();
  for (int64_t i = 0; i < count; i += kLanes) {
    const Floats x = LanesFor(count - i).Load(values + i);
    bits = hn::Or(bits, hn::Sub(x, x));
  }
  return hn::AllTrue(FloatTag(), hn::Eq(bits, Zeros()));
}

}  // namespace
}  // namespace paddle_ops::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle_ops::compute {

HWY_EXPORT(SumBlock);
HWY_EXPORT(SoftmaxColumns);
HWY_EXPORT(LayerNormRow);
HWY_EXPORT(AddRows);

namespace {

// Long sums are cut into chunks, for threads and for accuracy.
int64_t ChunkExtent(const AxisSplit& split) {
  return std::max<int64_t>(
      64, kElementGrain / 2 / std::max<int64_t>(split.inner, 1));
}

int64_t RowGrain(int64_t row_size) {
  return 1 + kElementGrain / 4 / std::max<int64_t>(row_size, 1);
}

}  // namespace

int64_t DividedSumScratch(const AxisSplit& split) {
  const int64_t chunks = CeilDiv(split.extent, ChunkExtent(split));
  return chunks > 1 ? split.outer * chunks * split.inner : 0;
}

void DividedSum(const AxisSplit& split, const float* in, float divisor,
                float* out, float* scratch, ThreadPool& pool) {
  const int64_t chunk = std::min(split.extent, ChunkExtent(split));
  const int64_t chunks = chunk == 0 ? 1 : CeilDiv(split.extent, chunk);
  const auto sum_block = HWY_DYNAMIC_DISPATCH(SumBlock);
  pool.ParallelRanges(
      split.outer * chunks, 2 * RowGrain(chunk * split.inner),
      [&](int64_t begin, int64_t end) {
        for (int64_t i = begin; i < end; ++i) {
          const int64_t first = i % chunks * chunk;
          sum_block(in + (i / chunks * split.extent + first) * split.inner,
                    std::min(chunk, split.extent - first), split.inner,
                    chunks > 1 ? 1 : divisor,
                    (chunks > 1 ? scratch : out) + i * split.inner);
        }
      });
  for (int64_t i = 0; chunks > 1 && i < split.outer; ++i) {
    sum_block(scratch + i * chunks * split.inner, chunks, split.inner, divisor,
              out + i * split.inner);
  }
}

void Softmax(const AxisSplit& split, const float* in, float* out,
             ThreadPool& pool) {
  if (split.extent == 0) return;
  constexpr int64_t kColumns = 512;
  const int64_t strips = CeilDiv(split.inner, kColumns);
  pool.ParallelRanges(split.outer * strips,
                      RowGrain(split.extent * std::min(split.inner, kColumns)),
                      [&](int64_t begin, int64_t end) {
                        for (int64_t i = begin; i < end; ++i) {
                          const int64_t column = i % strips * kColumns;
                          const int64_t at =
                              i / strips * split.extent * split.inner + column;
                          HWY_DYNAMIC_DISPATCH(SoftmaxColumns)
                          (in + at, split.extent, split.inner,
                           std::min(kColumns, split.inner - column), out + at);
                        }
                      });
}

void LayerNorm(int64_t rows, int64_t extent, const float* in,
               const float* scale, const float* bias, float epsilon, float* out,
               ThreadPool& pool) {
  pool.ParallelRanges(rows, RowGrain(extent), [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row) {
      HWY_DYNAMIC_DISPATCH(LayerNormRow)
      (in + row * extent, extent, scale, bias, epsilon, out + row * extent);
    }
  });
}

void AddAndLayerNorm(int64_t rows, int64_t extent, const float* a,
                     const float* b, const float* scale, const float* bias,
                     float epsilon, float* sum, float* out, ThreadPool& pool) {
  const auto add = HWY_DYNAMIC_DISPATCH(AddRows);
  const auto normalize = HWY_DYNAMIC_DISPATCH(LayerNormRow);
  pool.ParallelRanges(rows, RowGrain(extent), [&](int64_t begin, int64_t end) {
    for (int64_t at = begin * extent; at < end * extent; at += extent) {
      add(a + at, b + at, extent, sum + at);
      normalize(sum + at, extent, scale, bias, epsilon, out + at);
    }
  });
}

HWY_EXPORT(AreFiniteVectors);

bool AreFinite(const float* values, int64_t count) {
  return HWY_DYNAMIC_DISPATCH(AreFiniteVectors)(values, count);
}

}  // namespace paddle_ops::compute
#endif  // HWY_ONCE
