#include <cstddef>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/framework/op/launch.h"
#include "paddle_ops/operators/cuda/moves.h"

namespace paddle_ops::cuda {
namespace {

struct WhereBody {
  compute::StridedLoop<4> walk;
  const bool* mask;
  const void* yes;
  const void* no;
  void* out;
  size_t element_size;

  PADDLE_OPS_ON_DEVICE void operator()(int64_t i) const {
    const auto at = walk.At(i);
    const bool holds = mask[at[1]];
    MoveElement(out, i, holds ? yes : no, holds ? at[2] : at[3], element_size);
  }
};

struct WhereKernel {
  using Op = AnyOperator<compute::StridedLoop<4>>;

  void Run(const Op& /*op*/, KernelContext& c,
           const compute::StridedLoop<4>& walk) const {
    constexpr Input kCondition{2};
    LaunchEach(
        c.device(), walk.size(),
        WhereBody{walk, c.Read<bool>(kCondition), c.ReadBytes(kFirstInput),
                  c.ReadBytes(kSecondInput), c.WriteBytes(kFirstOutput),
                  SizeOf(c[kFirstInput].dtype())});
  }
};

}  // namespace

void RegisterWhereKernels(OpRegistry& r) {
  r.Add(KernelDef<WhereKernel>("where", kDeviceBackEnd, kStoredTypes));
}

}  // namespace paddle_ops::cuda
