// Pooling of [images, depth, height, width, channels]. Channels-first data is
// the case of one channel in each of batch * channels images.

#ifndef PADDLE_OPS_OPERATORS_COMPUTE_POOL_H_
#define PADDLE_OPS_OPERATORS_COMPUTE_POOL_H_

#include <array>
#include <cstdint>

#include "paddle_ops/platform/counted_vector.h"
#include "paddle_ops/platform/thread_pool.h"

namespace paddle_ops::compute {

struct PoolWindow {
  int64_t begin = 0;  // Inside the input; the range may be empty.
  int64_t end = 0;
  int64_t divisor = 1;  // This axis's factor in the divisor of an average.
};

inline int64_t Cells(const PoolWindow& z, const PoolWindow& y,
                     const PoolWindow& x) {
  return (z.end - z.begin) * (y.end - y.begin) * (x.end - x.begin);
}

struct PoolShape {
  int64_t images = 1;
  int64_t channels = 1;
  std::array<int64_t, 3> in = {1, 1, 1};
  std::array<CountedVector<PoolWindow>, 3> windows;  // One for each output.
  bool is_max = false;
};

// The maximum of an empty window is the lowest float.
void Pool(const PoolShape& shape, const float* in, float* out,
          ThreadPool& pool);
void Pool(const PoolShape& shape, const int8_t* in, float* out,
          ThreadPool& pool);
void Pool(const PoolShape& shape, const double* in, double* out,
          ThreadPool& pool);

// For float and double. A maximum's gradient goes to the first cell that has
// it.
template <class T>
void PoolGrad(const PoolShape& shape, const T* in, const T* out,
              const T* out_grad, T* in_grad, ThreadPool& pool);

}  // namespace paddle_ops::compute

#endif  // PADDLE_OPS_OPERATORS_COMPUTE_POOL_H_
