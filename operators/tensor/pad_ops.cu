#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/framework/op/launch.h"
#include "paddle_ops/operators/cuda/moves.h"
#include "paddle_ops/operators/tensor/pad_ops.h"

namespace paddle_ops::cuda {
namespace {

// See axis_maps.h. The maps lie end to end, from the last axis.
struct RemapBody {
  int rank;
  int64_t in_dims[Shape::kMaxRank];
  int64_t out_dims[Shape::kMaxRank];
  const int64_t* maps;
  uint64_t fill;
  const void* in;
  void* out;
  size_t element_size;

  PADDLE_OPS_ON_DEVICE void operator()(int64_t i) const {
    int64_t at = 0;
    int64_t stride = 1;
    int64_t rest = i;
    const int64_t* map = maps;
    for (int d = rank; d-- > 0;) {
      const int64_t source = map[rest % out_dims[d]];
      if (source == kOutside) return SetElement(out, i, fill, element_size);
      at += source * stride;
      stride *= in_dims[d];
      rest /= out_dims[d];
      map += out_dims[d];
    }
    MoveElement(out, i, in, at, element_size);
  }
};

struct PadKernel {
  using Op = Pad;
  struct Plan {
    CountedVector<int64_t> maps;
    Table<int64_t> table;
  };

  std::optional<Plan> Specialize(const Op& /*op*/, const InferContext& /*c*/,
                                 const AxisMaps& maps) const {
    Plan plan;
    for (auto map = maps.rbegin(); map != maps.rend(); ++map)
      plan.maps.insert(plan.maps.end(), map->begin(), map->end());
    return plan;
  }
  template <class T>
  void Run(const Op& op, KernelContext& c, const Plan& plan) const {
    RemapBody body{.rank = c[op.x].rank(),
                   .maps = plan.table.OnDevice(c, plan.maps),
                   .in = c.ReadBytes(op.x),
                   .out = c.WriteBytes(op.out),
                   .element_size = sizeof(T)};
    for (int d = 0; d < body.rank; ++d) {
      body.in_dims[d] = c[op.x].dim(d);
      body.out_dims[d] = c[op.out].dim(d);
    }
    const T fill = op.value.To<T>();
    std::memcpy(&body.fill, &fill, sizeof(T));
    LaunchEach(c.device(), c[op.out].numel(), body);
  }
};

}  // namespace

void RegisterPadKernels(OpRegistry& r) {
  for (const char* type : {"pad", "pad2d", "pad3d"})
    r.Add(KernelDef<PadKernel>(type, kDeviceBackEnd, kStoredTypes));
}

}  // namespace paddle_ops::cuda
