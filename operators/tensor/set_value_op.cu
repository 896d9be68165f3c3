#include <cstddef>
#include <optional>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/framework/op/launch.h"
#include "paddle_ops/operators/cuda/moves.h"
#include "paddle_ops/operators/tensor/set_value_op.h"

namespace paddle_ops::cuda {
namespace {

struct SetValueKernel {
  using Op = SetValue;
  struct Plan {
    compute::StridedCopy copy;
    Table<std::byte> listed;
  };

  std::optional<Plan> Specialize(const Op& /*op*/, const InferContext& /*c*/,
                                 const compute::StridedCopy& copy) const {
    return Plan{copy};
  }
  void Run(const Op& op, KernelContext& c, const Plan& plan) const {
    const size_t size = SizeOf(c[op.x].dtype());
    c.device().Copy(c.WriteBytes(op.out), c.ReadBytes(op.x), c[op.x].bytes());
    LaunchCopy(c, plan.copy, c.WriteBytes(op.out),
               op.value ? c.ReadBytes(op.value)
                        : plan.listed.OnDevice(c, {op.ListedValues(c),
                                                   op.Values().size() * size}),
               size);
  }
};

}  // namespace

void RegisterSetValueKernels(OpRegistry& r) {
  r.Add(KernelDef<SetValueKernel>("set_value", kDeviceBackEnd, kStoredTypes));
}

}  // namespace paddle_ops::cuda
