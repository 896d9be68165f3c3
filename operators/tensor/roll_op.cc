#include <algorithm>
#include <cstdint>
#include <numeric>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/gradient/grad_of.h"
#include "paddle_ops/operators/tensor/axis_maps.h"

namespace paddle_ops {
namespace {

struct Roll {
  struct Plan {
    Shape shape;
    AxisMaps maps;
  };

  Input x;
  Output out;
  Ints shifts;
  Ints axes;

  void Describe(Schema& s) {
    s.In("X", x);
    s.Out("Out", out);
    s.Attr("shifts", shifts).From({"ShiftsTensor"});
    s.Attr("axis", axes);
  }
  Plan Infer(InferContext& c) const {
    Require(shifts.size() == std::max<size_t>(axes.size(), 1),
            "there must be one shift for each axis");
    Plan plan{axes.empty() ? Shape{c[x].numel()} : c[x].shape()};
    for (const int64_t extent : plan.shape) {
      auto& map = plan.maps.emplace_back(extent);
      std::iota(map.begin(), map.end(), 0);
    }
    for (size_t i = 0; i < shifts.size(); ++i) {
      auto& map =
          plan.maps[axes.empty() ? 0
                                 : NormalizeAxis(axes[i], plan.shape.rank())];
      const int64_t extent = std::ssize(map);
      if (extent > 0)
        std::rotate(map.begin(),
                    map.end() - (shifts[i] % extent + extent) % extent,
                    map.end());
    }
    c.Set(out, c[x]);
    return plan;
  }
  template <class T>
  void Run(KernelContext& c, const Plan& plan) const {
    Remap(plan.maps, plan.shape, c.Read<T>(x), T{}, c.Write<T>(out));
  }
};

struct RollGrad : GradOf<Roll> {
  template <class T>
  void Run(KernelContext& c, const Plan& plan) const {
    AddBack(plan.maps, plan.shape, 0, Zeroed<T>(c, x_grad),
            c.Read<T>(out_grad));
  }
};

}  // namespace

void RegisterRoll(OpRegistry& r) {
  AddWithGradient(
      r,
      OpDef<Roll>("roll",
                  "Shifts elements around, along axes or as a flat list.")
          .Kernels(kEveryType)
          .Kernels(kComplexes),
      RollGrad());

  r.Add(PirForm{.name = "roll", .operands = {"X", "shifts"}});
}

}  // namespace paddle_ops
