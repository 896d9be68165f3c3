#ifndef PADDLE_OPS_OPERATORS_RANDOM_ENGINE_H_
#define PADDLE_OPS_OPERATORS_RANDOM_ENGINE_H_

#include <cstdint>
#include <random>

#include "paddle_ops/framework/op.h"

namespace paddle_ops {

// An engine for one run of one operator, which may have a seed of its own.
inline std::mt19937_64 MakeEngine(const KernelContext& c, int64_t seed = 0) {
  return std::mt19937_64(seed != 0 ? seed : c.DrawSeed());
}

}  // namespace paddle_ops

#endif  // PADDLE_OPS_OPERATORS_RANDOM_ENGINE_H_
