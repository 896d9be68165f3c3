#include "paddle_ops/operators/compute/pool.h"

#include <algorithm>
#include <cstdint>
#include <limits>

#include "paddle_ops/operators/compute/strided_loop.h"
#include "paddle_ops/platform/stop_signal.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle_ops/operators/compute/pool.cc"
#include <hwy/foreach_target.h>  // Must precede highway.h.
#include <hwy/highway.h>

#include "paddle_ops/operators/compute/elementwise/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace paddle_ops::compute::HWY_NAMESPACE {
namespace {

template <bool kMax, class In>
void PoolVectors(const PoolShape& shape, const In* image, const PoolWindow& z,
                 const PoolWindow& y, float* out) {
  const int64_t channels = shape.channels;
  StopPoller poller;
  for (const PoolWindow& x : shape.windows[2]) {
    poller.Count(Cells(z, y, x) * channels);
    const Floats divisor =
        Splat(static_cast<float>(z.divisor * y.divisor * x.divisor));
    for (int64_t channel = 0; channel < channels; channel += kLanes) {
      const LeadingLanes lanes = LanesFor(channels - channel);
      Floats result = Splat(kMax ? std::numeric_limits<float>::lowest() : 0);
      for (int64_t plane = z.begin; plane < z.end; ++plane) {
        for (int64_t row = y.begin; row < y.end; ++row) {
          const In* pixels =
              image + (plane * shape.in[1] + row) * shape.in[2] * channels +
              channel;
          for (int64_t column = x.begin; column < x.end; ++column) {
            const Floats value = lanes.Load(pixels + column * channels);
            result = kMax ? AtLeast(result, value) : hn::Add(result, value);
          }
        }
      }
      lanes.Store(kMax ? result : hn::Div(result, divisor), out + channel);
    }
    out += channels;
  }
}

void PoolRow(const PoolShape& shape, const float* image, const PoolWindow& z,
             const PoolWindow& y, float* out) {
  (shape.is_max ? PoolVectors<true, float>
                : PoolVectors<false, float>)(shape, image, z, y, out);
}

void PoolLevelRow(const PoolShape& shape, const int8_t* image,
                  const PoolWindow& z, const PoolWindow& y, float* out) {
  (shape.is_max ? PoolVectors<true, int8_t>
                : PoolVectors<false, int8_t>)(shape, image, z, y, out);
}

}  // namespace
}  // namespace paddle_ops::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle_ops::compute {

HWY_EXPORT(PoolRow);
HWY_EXPORT(PoolLevelRow);

namespace {

template <class T>
void PoolScalars(const PoolShape& shape, const T* image, const PoolWindow& z,
                 const PoolWindow& y, T* out) {
  StopPoller poller;
  for (const PoolWindow& x : shape.windows[2]) {
    poller.Count(Cells(z, y, x) * shape.channels);
    for (int64_t channel = 0; channel < shape.channels; ++channel) {
      T result = shape.is_max ? std::numeric_limits<float>::lowest() : 0;
      for (int64_t plane = z.begin; plane < z.end; ++plane) {
        for (int64_t row = y.begin; row < y.end; ++row) {
          const T* pixels =
              image +
              (plane * shape.in[1] + row) * shape.in[2] * shape.channels +
              channel;
          for (int64_t column = x.begin; column < x.end; ++column) {
            const T value = pixels[column * shape.channels];
            result = shape.is_max ? std::max(value, result) : result + value;
          }
        }
      }
      *out++ = shape.is_max
                   ? result
                   : result / static_cast<T>(z.divisor * y.divisor * x.divisor);
    }
  }
}

template <class In, class Out, class PoolOneRow>
void ForEachAlongAxis(const PoolShape& shape, const In* in, Out* out,
                      ThreadPool& pool, PoolOneRow pool_row) {
  const int64_t planes = std::ssize(shape.windows[0]);
  const int64_t rows = std::ssize(shape.windows[1]);
  const int64_t in_row_size = shape.in[2] * shape.channels;
  const int64_t out_row_size = std::ssize(shape.windows[2]) * shape.channels;
  pool.ParallelRanges(
      shape.images * planes * rows, 1 + kElementGrain / 4 / (1 + in_row_size),
      [&](int64_t begin, int64_t end) {
        for (int64_t i = begin; i < end; ++i) {
          pool_row(shape,
                   in + i / (planes * rows) * shape.in[0] * shape.in[1] *
                            in_row_size,
                   shape.windows[0][i / rows % planes],
                   shape.windows[1][i % rows], out + i * out_row_size);
        }
      });
}

}  // namespace

void Pool(const PoolShape& shape, const float* in, float* out,
          ThreadPool& pool) {
  ForEachAlongAxis(
      shape, in, out, pool,
      shape.channels > 1 ? HWY_DYNAMIC_DISPATCH(PoolRow) : PoolScalars<float>);
}

void Pool(const PoolShape& shape, const int8_t* in, float* out,
          ThreadPool& pool) {
  ForEachAlongAxis(shape, in, out, pool, HWY_DYNAMIC_DISPATCH(PoolLevelRow));
}

void Pool(const PoolShape& shape, const double* in, double* out,
          ThreadPool& pool) {
  ForEachAlongAxis(shape, in, out, pool, PoolScalars<double>);
}

}  // namespace paddle_ops::compute
#endif  // HWY_ONCE
