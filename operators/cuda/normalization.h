// What the kernels of the normalisations share.

#ifndef PADDLE_OPS_OPERATORS_CUDA_NORMALIZATION_H_
#define PADDLE_OPS_OPERATORS_CUDA_NORMALIZATION_H_

#include <cmath>
#include <cstdint>

#include "paddle_ops/operators/cuda/floats.h"
#include "paddle_ops/operators/cuda/teams.h"

namespace paddle_ops::cuda {

// What turns the values of a run into ones of mean 0 and variance 1.
struct Standardizer {
  // value_of() takes a position and its offset.
  template <class Team, class ValueOf>
  PADDLE_OPS_ON_DEVICE Standardizer(const AxisRun<Team>& run, float epsilon,
                                    const ValueOf& value_of) {
    const auto count = static_cast<double>(run.split.extent);
    const float centre = mean = static_cast<float>(run.Sum(value_of) / count);
    const double squares = run.Sum([&](int64_t k, int64_t at) {
      const double distance = value_of(k, at) - centre;
      return distance * distance;
    });
    deviation = static_cast<float>(sqrt(squares / count + epsilon));
  }
  PADDLE_OPS_ON_DEVICE float operator()(float value) const {
    return (value - mean) / deviation;
  }

  float mean;
  float deviation;
};

// Either list may be null.
struct ScaleAndBias {
  PADDLE_OPS_ON_DEVICE float operator()(float value, int64_t k) const {
    return value * (scale ? scale[k] : 1) + (bias ? bias[k] : 0);
  }

  FloatReader scale;
  FloatReader bias;
};

}  // namespace paddle_ops::cuda

#endif  // PADDLE_OPS_OPERATORS_CUDA_NORMALIZATION_H_
