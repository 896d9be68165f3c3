#include "paddle_ops/operators/compute/resize.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>
#include <vector>

#include "paddle_ops/operators/compute/gemm/gemm_kernel.h"
#include "paddle_ops/operators/compute/strided_loop.h"
#include "paddle_ops/platform/allocator.h"
#include "paddle_ops/platform/dtype.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle_ops/operators/compute/resize.cc"
#include <hwy/foreach_target.h>  // Must precede highway.h.
#include <hwy/highway.h>

#include "paddle_ops/operators/compute/elementwise/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace paddle_ops::compute::HWY_NAMESPACE {
namespace {

void BlendRuns(const float* const* runs, const float* weights, int taps,
               int64_t count, float* out) {
  int64_t i = 0;
  for (; i + kLanes <= count; i += kLanes) {
    Floats sum = Zeros();
    for (int t = 0; t < taps; ++t)
      sum = hn::MulAdd(LoadAll(runs[t] + i), Splat(weights[t]), sum);
    StoreAll(sum, out + i);
  }
  for (; i < count; ++i) {
    out[i] = 0;
    for (int t = 0; t < taps; ++t) out[i] += runs[t][i] * weights[t];
  }
}

void StretchRow(const ResizeAxis& x, int64_t channels, const float* in,
                float* out) {
  const int64_t* indices = x.indices.data();
  const float* weights = x.weights.data();
  const int64_t count = x.out();
  for (int64_t pixel = 0; pixel < count;
       ++pixel, indices += 2, weights += 2, out += channels) {
    const float* left = in + indices[0] * channels;
    const float* right = in + indices[1] * channels;
    const float left_weight = weights[0];
    const float right_weight = weights[1];
    int64_t i = 0;
    for (; i + kLanes <= channels; i += kLanes) {
      StoreAll(hn::MulAdd(LoadAll(left + i), Splat(left_weight),
                          hn::Mul(LoadAll(right + i), Splat(right_weight))),
               out + i);
    }
    for (; i < channels; ++i)
      out[i] = left[i] * left_weight + right[i] * right_weight;
  }
}

void GatherPixels(const int64_t* indices, int64_t count, int64_t channels,
                  const float* in, float* out) {
  for (int64_t pixel = 0; pixel < count; ++pixel, out += channels) {
    const float* from = in + indices[pixel] * channels;
    for (int64_t i = 0; i + kLanes < channels; i += kLanes)
      StoreAll(LoadAll(from + i), out + i);
    StoreAll(LoadAll(from + channels - kLanes), out + channels - kLanes);
  }
}

}  // namespace
}  // namespace paddle_ops::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle_ops::compute {

HWY_EXPORT(BlendRuns);
HWY_EXPORT(StretchRow);
HWY_EXPORT(GatherPixels);

namespace {

template <class T>
void Stretch(const ResizeAxis& x, int64_t channels, const T* in, T* out) {
  if constexpr (std::is_same_v<T, float>) {
    if (x.taps == 2)
      return HWY_DYNAMIC_DISPATCH(StretchRow)(x, channels, in, out);
  }
  for (int64_t pixel = 0; pixel < x.out(); ++pixel) {
    for (int64_t i = 0; i < channels; ++i) {
      T sum = 0;
      for (int64_t t = pixel * x.taps; t < (pixel + 1) * x.taps; ++t)
        sum += in[x.indices[t] * channels + i] * x.weights[t];
      *out++ = sum;
    }
  }
}

template <class T>
void Blend(const T* const* runs, const float* weights, int taps, int64_t count,
           T* out) {
  if constexpr (std::is_same_v<T, float>) {
    HWY_DYNAMIC_DISPATCH(BlendRuns)(runs, weights, taps, count, out);
  } else {
    std::fill_n(out, count, 0);
    for (int t = 0; t < taps; ++t) {
      for (int64_t i = 0; i < count; ++i) out[i] += runs[t][i] * weights[t];
    }
  }
}

}  // namespace

void ResizeNearest(const ResizeShape& shape, const void* in, void* out,
                   size_t element_size, ThreadPool& pool) {
  const ResizeAxis& z = shape.axes[0];
  const ResizeAxis& y = shape.axes[1];
  const ResizeAxis& x = shape.axes[2];
  const int64_t channels = shape.channels;
  const int64_t row_size = x.out() * channels;
  const bool fills_vector =
      element_size == sizeof(float) && channels >= BestGemmKernels().lanes;
  VisitElementSize(element_size, [&]<class T>(T) {
    pool.ParallelRanges(
        shape.images * z.out() * y.out(), 1 + kElementGrain / (1 + row_size),
        [&](int64_t begin, int64_t end) {
          const T* previous = nullptr;
          for (int64_t i = begin; i < end; ++i) {
            const int64_t plane =
                i / y.out() / z.out() * z.in + z.indices[i / y.out() % z.out()];
            const T* from =
                static_cast<const T*>(in) +
                (plane * y.in + y.indices[i % y.out()]) * x.in * channels;
            T* to = static_cast<T*>(out) + i * row_size;
            if (std::exchange(previous, from) == from) {
              std::memcpy(to, to - row_size, row_size * sizeof(T));
            } else if (fills_vector) {
              HWY_DYNAMIC_DISPATCH(GatherPixels)
              (x.indices.data(), x.out(), channels,
               reinterpret_cast<const float*>(from),
               reinterpret_cast<float*>(to));
            } else {
              for (const int64_t index : x.indices) {
                for (int64_t c = 0; c < channels; ++c)
                  std::memcpy(to++, from + index * channels + c, sizeof(T));
              }
            }
          }
        });
  });
}

template <class T>
void Resize(const ResizeShape& shape, const T* in, T* out, ThreadPool& pool) {
  const ResizeAxis& z = shape.axes[0];
  const ResizeAxis& y = shape.axes[1];
  const ResizeAxis& x = shape.axes[2];
  const int64_t row_size = x.out() * shape.channels;
  const int taps = z.taps * y.taps;
  pool.ParallelRanges(
      shape.images * z.out() * y.out(), 1 + kElementGrain / (1 + row_size),
      [&](int64_t begin, int64_t end) {
        // Input rows, already stretched, which neighbouring output rows
        // share.
        AlignedArray<T> stretched(taps * row_size);
        std::vector<int64_t> held(taps, -1);
        std::vector<int64_t> wanted(taps);
        std::vector<float> weights(taps);
        std::vector<const T*> runs(taps);
        for (int64_t i = begin; i < end; ++i) {
          for (int t = 0; t < taps; ++t) {
            const int64_t at_z = i / y.out() % z.out() * z.taps + t / y.taps;
            const int64_t at_y = i % y.out() * y.taps + t % y.taps;
            wanted[t] =
                (i / y.out() / z.out() * z.in + z.indices[at_z]) * y.in +
                y.indices[at_y];
            weights[t] = z.weights[at_z] * y.weights[at_y];
          }
          for (int t = 0; t < taps; ++t) {
            auto slot = std::find(held.begin(), held.end(), wanted[t]);
            if (slot == held.end()) {
              slot = std::find_if(held.begin(), held.end(), [&](int64_t row) {
                return std::count(wanted.begin(), wanted.end(), row) == 0;
              });
              *slot = wanted[t];
              Stretch(x, shape.channels, in + wanted[t] * x.in * shape.channels,
                      stretched.data() + (slot - held.begin()) * row_size);
            }
            runs[t] = stretched.data() + (slot - held.begin()) * row_size;
          }
          Blend(runs.data(), weights.data(), taps, row_size,
                out + i * row_size);
        }
      });
}

template void Resize(const ResizeShape&, const float*, float*, ThreadPool&);
template void Resize(const ResizeShape&, const double*, double*, ThreadPool&);

}  // namespace paddle_ops::compute
#endif  // HWY_ONCE
