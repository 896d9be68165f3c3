#include <cstddef>
#include <cstdint>
#include <memory>

#include "paddle_ops/operators/compute/conv/conv2d.h"
#include "paddle_ops/operators/compute/conv/window_product.h"
#include "paddle_ops/operators/compute/gemm/narrow_product.h"
#include "paddle_ops/platform/counted_vector.h"

namespace paddle_ops::compute {
namespace {

template <class In>
class NarrowConv2d final : public PackedConv2d<In, float> {
 public:
  NarrowConv2d(const ConvShape& shape, const In* filter,
               const NarrowKernels<In>& kernels)
      : kernels_(kernels),
        product_(filter, shape.out_channels, shape.in_channels, shape.taps(),
                 kernels) {}

  size_t ScratchBytes(const ConvShape& shape, bool channels_first,
                      int threads) const override {
    if (!channels_first && WindowProduct::IsPointwise(shape))
      return product_.ScratchBytes(shape.batch * shape.out_pixels(), threads);
    return CheckedMul(Plan(shape, threads).scratch_floats(), sizeof(float));
  }

  BandLimits Limits(const ConvShape& /*shape*/,
                    bool /*channels_first*/) const override {
    // Each band reads all the filters again.
    return {1, 8 * kTileRowMultiple};
  }

  void Run(const ConvShape& shape, const In* in, bool channels_first,
           const Epilogue& epilogue, float* out, std::byte* scratch,
           ThreadPool& pool) const override {
    if (!channels_first && WindowProduct::IsPointwise(shape))
      return product_.Run(in, shape.batch * shape.out_pixels(), epilogue, out,
                          scratch, pool);
    const int64_t channels = shape.in_channels;
    const auto copy_row = [&](int64_t image, int64_t row, int64_t pixels,
                              float* to) {
      const In* from = in + image * shape.in_pixels() * channels;
      if (channels_first)
        return PlanesToWords(shape, from + row * shape.width.in, pixels, to);
      kernels_.to_words(from + row * shape.width.in * channels, pixels,
                        channels, to);
    };
    constexpr In kZeros[4] = {};
    float zero = 0;
    kernels_.to_words(kZeros, 1, kernels_.values_per_word, &zero);
    Plan(shape, pool.size())
        .Run(nullptr, copy_row, zero, epilogue, out,
             reinterpret_cast<float*>(scratch), pool);
  }

 private:
  // The pixels are padded to whole words, which convert fastest.
  void PlanesToWords(const ConvShape& shape, const In* from, int64_t pixels,
                     float* to) const {
    const int64_t padded = RoundUp(shape.in_channels, kernels_.values_per_word);
    CountedVector<In> values(pixels * padded);
    for (int64_t channel = 0; channel < shape.in_channels;
         ++channel, from += shape.in_pixels()) {
      In* first = values.data() + channel;
      for (int64_t i = 0; i < pixels; ++i) first[i * padded] = from[i];
    }
    kernels_.to_words(values.data(), pixels, padded, to);
  }

  WindowProduct Plan(ConvShape shape, int threads) const {
    shape.in_channels = CeilDiv(shape.in_channels, kernels_.values_per_word);
    return {shape, {&product_.matrix(), 1}, /*is_staged=*/true, threads};
  }

  const NarrowKernels<In>& kernels_;
  NarrowProduct<In> product_;
};

}  // namespace

template <class In>
std::unique_ptr<PackedConv2d<In, float>> PackNarrowConv2d(
    const ConvShape& shape, const In* filter,
    const NarrowKernels<In>& kernels) {
  return std::make_unique<NarrowConv2d<In>>(shape, filter, kernels);
}

template std::unique_ptr<PackedConv2d<int8_t, float>> PackNarrowConv2d(
    const ConvShape&, const int8_t*, const Int8Kernels&);
template std::unique_ptr<PackedConv2d<float, float>> PackNarrowConv2d(
    const ConvShape&, const float*, const Bfloat16Kernels&);

}  // namespace paddle_ops::compute
