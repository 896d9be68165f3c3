#include <cmath>
#include <cstdint>
#include <optional>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/framework/op/launch.h"
#include "paddle_ops/operators/cuda/moves.h"
#include "paddle_ops/operators/cuda/teams.h"
#include "paddle_ops/operators/math/reduce_ops.h"
#include "paddle_ops/operators/tensor/view.h"

namespace paddle_ops::cuda {
namespace {

// With a `sign` of -1 it gives the minimum.
struct MaximumBody {
  FloatReader in;
  float sign;
  bool forgets_nan;
  FloatWriter out;

  template <class Team>
  PADDLE_OPS_ON_DEVICE void operator()(const AxisRun<Team>& run) const {
    const auto last_nan =
        static_cast<int64_t>(run.Max([&](int64_t k, int64_t at) {
          return in[at] == in[at] ? -1 : static_cast<double>(k);
        }));
    const double top = run.Max([&](int64_t k, int64_t at) {
      return k > last_nan ? sign * in[at] : NAN;
    });
    run.Once([&] {
      out.Set(run.index, last_nan < 0 || forgets_nan
                             ? sign * static_cast<float>(top)
                             : NAN);
    });
  }
};

struct ReduceKernel {
  using Op = Reduce;
  struct Plan {
    compute::AxisSplit split;
    bool forgets_nan;
    // It is set if the reduced axes must first be made neighbours.
    std::optional<compute::StridedCopy> gather;
  };

  std::optional<Plan> Specialize(const Op& op, const InferContext& c,
                                 const Op::Plan& plan) const {
    if (op.out_dtype != DType::kUndefined && !IsDeviceFloat(op.out_dtype))
      return std::nullopt;
    if (plan.split) return Plan{*plan.split, op.ForgetsNan(plan)};
    const Shape& shape = c[op.x].shape();
    const auto reduced = op.ReducedAxes(shape.rank());
    Ints order;
    int64_t results = 1;
    for (const bool goes_last : {false, true}) {
      for (int axis = 0; axis < shape.rank(); ++axis) {
        if (reduced[axis] != goes_last) continue;
        order.push_back(axis);
        if (!goes_last) results *= shape[axis];
      }
    }
    return Plan{{results, plan.count}, false, Permute(shape, order)};
  }
  void Run(const Op& op, KernelContext& c, const Plan& plan) const {
    FloatReader in = ReadFloats(c, op.x);
    const FloatWriter out = WriteFloats(c, op.out);
    const Scratch gathered(c, plan.gather ? c[op.x].numel() : 0,
                           SizeOf(in.dtype));
    if (plan.gather) {
      LaunchCopy(c, *plan.gather, gathered.data(), in.data, SizeOf(in.dtype));
      in.data = gathered.data();
    }
    if (op.kind == Op::Kind::kMax || op.kind == Op::Kind::kMin)
      return LaunchAlongAxis(
          c.device(), plan.split,
          MaximumBody{in, op.kind == Op::Kind::kMax ? 1.0F : -1.0F,
                      plan.forgets_nan, out});
    const int64_t divisor = op.kind == Op::Kind::kMean ? plan.split.extent : 1;
    LaunchAlongAxis(c.device(), plan.split,
                    DividedSumBody{in, static_cast<double>(divisor), out});
  }
};

}  // namespace

void RegisterReduceKernels(OpRegistry& r) {
  for (const char* type : {"reduce_sum", "reduce_mean", "mean", "reduce_max",
                           "reduce_min", "reduce_amax", "reduce_amin"})
    r.Add(KernelDef<ReduceKernel>(type, kDeviceBackEnd, kDeviceFloats));
}

}  // namespace paddle_ops::cuda
