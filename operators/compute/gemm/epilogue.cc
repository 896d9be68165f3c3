#include "paddle_ops/operators/compute/gemm/epilogue.h"

#include "paddle_ops/operators/compute/strided_loop.h"

namespace paddle_ops::compute {

void ApplyEpilogue(const Epilogue& epilogue, const AxisSplit& channels,
                   const float* sums, float* out, ThreadPool& pool) {
  pool.ParallelRanges(
      channels.outer * channels.extent * channels.inner, kElementGrain,
      [&](int64_t begin, int64_t end) {
        int64_t channel = begin / channels.inner % channels.extent;
        int64_t left = channels.inner - begin % channels.inner;
        for (int64_t i = begin; i < end; ++i) {
          float value = sums[i];
          if (epilogue.scales != nullptr) value *= epilogue.scales[channel];
          if (epilogue.bias != nullptr) value += epilogue.bias[channel];
          out[i] =
              epilogue.addend != nullptr ? value + epilogue.addend[i] : value;
          if (--left > 0) continue;
          left = channels.inner;
          if (++channel == channels.extent) channel = 0;
        }
        Activate(epilogue.activation, out + begin, out + begin, end - begin);
      });
}

}  // namespace paddle_ops::compute
