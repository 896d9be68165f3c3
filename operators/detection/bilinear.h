#ifndef PADDLE_OPS_OPERATORS_DETECTION_BILINEAR_H_
#define PADDLE_OPS_OPERATORS_DETECTION_BILINEAR_H_

#include <array>
#include <cmath>
#include <cstdint>

#include "paddle_ops/framework/op.h"

namespace paddle_ops {

// The four neighbours of a position in a plane. Those outside it count as zero.
// Device code uses it too.
template <class T>
class Bilinear {
 public:
  constexpr Bilinear(T y, T x, int64_t height, int64_t width, T scale = 1) {
    if (!(y > -1 && x > -1 && y < static_cast<T>(height) &&
          x < static_cast<T>(width)))
      return;
    for (int corner = 0; corner < 4; ++corner) {
      const int64_t row = static_cast<int64_t>(std::floor(y)) + corner / 2;
      const int64_t column = static_cast<int64_t>(std::floor(x)) + corner % 2;
      if (row < 0 || column < 0 || row >= height || column >= width) continue;
      offsets_[count_] = row * width + column;
      weights_[count_++] = scale * (1 - std::abs(y - static_cast<T>(row))) *
                           (1 - std::abs(x - static_cast<T>(column)));
    }
  }
  template <class Plane>
  constexpr T operator()(Plane plane) const {
    if (count_ == 4)
      return weights_[0] * plane[offsets_[0]] +
             weights_[1] * plane[offsets_[1]] +
             weights_[2] * plane[offsets_[2]] +
             weights_[3] * plane[offsets_[3]];
    T sum = 0;
    for (int i = 0; i < count_; ++i) sum += weights_[i] * plane[offsets_[i]];
    return sum;
  }

  // For a whole position, whose neighbours need not be finite.
  constexpr void DropUnweighted() {
    while (count_ > 0 && weights_[count_ - 1] == 0) --count_;
  }

 private:
  int count_ = 0;
  std::array<int64_t, 4> offsets_{};
  std::array<T, 4> weights_{};
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_OPERATORS_DETECTION_BILINEAR_H_
