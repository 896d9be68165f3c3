#include "paddle_ops/operators/compute/gemm/levels.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace paddle_ops::compute {
namespace {

bool RoundsToLevels(const float* weights, int64_t count, float factor,
                    int8_t* levels) {
  // Adding this rounds a small number into the low bits of the mantissa.
  constexpr float kRounder = 12582912.0F;
  // It is relative, so that a small weight never passes for the level 0.
  constexpr float kTolerance = 1.5e-6F;
  // A wrong factor fails within the first few weights.
  for (int64_t begin = 0, end = std::min<int64_t>(count, 16); begin < count;
       begin = end, end = std::min(count, 8 * end)) {
    int misses = 0;
    for (int64_t i = begin; i < end; ++i) {
      const float exact = weights[i] * factor;
      const float shifted = exact + kRounder;
      misses += !(std::abs(shifted - kRounder - exact) <=
                  kTolerance * std::abs(exact)) |
                (exact > 127.5F);
      levels[i] = static_cast<int8_t>(std::bit_cast<int32_t>(shifted));
    }
    if (misses > 0) return false;
  }
  return true;
}

}  // namespace

bool FindLevels(const float* weights, int64_t count, int8_t* levels,
                float& step) {
  // The bits of magnitudes are in their order, and compare as vectors.
  int32_t most_bits = 0;
  for (int64_t i = 0; i < count; ++i)
    most_bits =
        std::max(most_bits, std::bit_cast<int32_t>(std::abs(weights[i])));
  const auto most = std::bit_cast<float>(most_bits);
  const auto fits = [&](float its_level) {
    step = most / its_level;
    return RoundsToLevels(weights, count, most == 0 ? 0 : its_level / most,
                          levels);
  };
  // A negative factor of a batch norm may have turned the level -128 over.
  if (fits(127) || fits(128) || fits(-128)) return true;
  for (int level = 126; level > 0; --level) {
    if (fits(static_cast<float>(level))) return true;
  }
  return false;
}

}  // namespace paddle_ops::compute
