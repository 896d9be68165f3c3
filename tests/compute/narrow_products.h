// What the tests of int8 and of bfloat16 products share.

#ifndef PADDLE_OPS_TESTS_COMPUTE_NARROW_PRODUCTS_H_
#define PADDLE_OPS_TESTS_COMPUTE_NARROW_PRODUCTS_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <random>
#include <vector>

#include "paddle_ops/operators/compute/conv/conv2d.h"

namespace paddle_ops::compute {

// A third of these are pointwise. A fifth have whole vectors of words in a
// pixel and wide rows, which AMX reads in place.
inline ConvShape NarrowShape(int seed, std::mt19937& random) {
  const auto between = [&](int64_t low, int64_t high) {
    return low + static_cast<int64_t>(random() % (high - low + 1));
  };
  const auto axis = [&](int64_t extent) {
    ConvAxis made{extent};
    if (seed % 3 != 0)
      made = {extent,       0, between(1, 3), between(1, 3), between(1, 2),
              between(0, 2)};
    made.in = std::max(made.in, made.span());
    made.out = (made.in + 2 * made.pad - made.span()) / made.stride + 1;
    return made;
  };
  const bool is_aligned = seed % 5 == 0;
  return {between(1, 2),
          is_aligned ? 64 * between(1, 2) : between(1, 37),
          between(1, 90),
          1,
          {},
          axis(between(1, is_aligned ? 2 : 7)),
          axis(is_aligned ? between(30, 52) : between(1, 7))};
}

// The scratch starts as NaNs, in either kind of float.
template <class In>
std::vector<float> Convolve(const NarrowKernels<In>& kernels,
                            const ConvShape& shape, const std::vector<In>& in,
                            const std::vector<In>& filter,
                            const Epilogue& epilogue, ThreadPool& pool) {
  const auto conv = PackNarrowConv2d(shape, filter.data(), kernels);
  AlignedArray<std::byte> scratch(
      conv->ScratchBytes(shape, false, pool.size()));
  std::fill_n(scratch.data(), scratch.size(), std::byte{0xFF});
  std::vector<float> out(shape.batch * shape.out_pixels() * shape.out_channels,
                         std::numeric_limits<float>::quiet_NaN());
  conv->Run(shape, in.data(), false, epilogue, out.data(), scratch.data(),
            pool);
  return out;
}

}  // namespace paddle_ops::compute

#endif  // PADDLE_OPS_TESTS_COMPUTE_NARROW_PRODUCTS_H_
