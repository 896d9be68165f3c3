#include "paddle_ops/platform/half.h"

#include <Eigen/Core>

namespace paddle_ops {

Half::operator float() const {
  return static_cast<float>(Eigen::numext::bit_cast<Eigen::half>(bits));
}

uint16_t Half::Narrow(float value) {
  return Eigen::numext::bit_cast<uint16_t>(Eigen::half(value));
}

}  // namespace paddle_ops
