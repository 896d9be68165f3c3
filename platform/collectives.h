#ifndef PADDLE_OPS_PLATFORM_COLLECTIVES_H_
#define PADDLE_OPS_PLATFORM_COLLECTIVES_H_

// What the MPI module offers. Every process makes the same calls in the same
// order, one at a time. Failures throw kUnavailable.

#include <cstdint>

#include "paddle_ops/platform/dtype.h"
#include "paddle_ops/platform/job.h"

namespace paddle_ops {

class Collectives {
 public:
  virtual Job job() const = 0;
  // For int32, int64, float32 and float64.
  virtual void SumInPlace(DType dtype, void* data, int64_t count) const = 0;
  virtual void Broadcast(void* data, int64_t bytes, int root) const = 0;
  virtual void Leave() const = 0;

 protected:
  ~Collectives() = default;
};

// Joins the job. Null if it is this process alone.
const Collectives* JobCollectives();

}  // namespace paddle_ops

#endif  // PADDLE_OPS_PLATFORM_COLLECTIVES_H_
