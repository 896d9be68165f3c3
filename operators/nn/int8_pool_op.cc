#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/pool.h"
#include "paddle_ops/operators/nn/pool_ops.h"

namespace paddle_ops {
namespace {

struct Int8Pool : Pool {
  compute::PoolShape Infer(InferContext& c) const {
    return InferAs(c, DType::kFloat32);
  }
  void Run(KernelContext& c, const compute::PoolShape& plan) const {
    compute::Pool(plan, c.Read<int8_t>(x), c.Write<float>(out), c.pool());
  }
};

}  // namespace

void RegisterInt8Pool(OpRegistry& r) {
  r.Add(OpDef<Int8Pool>("@int8_pool2d", "pool2d of int8 levels, as floats.")
            .SharedKernel(DType::kInt8)
            .Internal());
}

}  // namespace paddle_ops
