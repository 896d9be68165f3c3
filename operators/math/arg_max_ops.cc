#include <cmath>
#include <cstdint>
#include <utility>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/reduce.h"
#include "paddle_ops/operators/math/axis_split.h"

namespace paddle_ops {
namespace {

using compute::AxisSplit;

struct ArgExtreme {
  bool largest = true;
  Input x;
  Output out;
  int64_t axis = 0;
  bool keepdims = false;
  bool flatten = false;
  DType dtype = DType::kInt64;
  bool scalar = false;

  void Describe(Schema& s) {
    s.In("X", x);
    s.Out("Out", out);
    s.Attr("axis", axis);
    s.Attr("keepdims", keepdims);
    s.Attr("flatten", flatten);
    s.Attr("dtype", dtype);
  }
  void Bind(BindContext& c) { scalar = c.DeclaresScalar("Out"); }
  AxisSplit Infer(InferContext& c) const {
    const AxisSplit split = flatten ? AxisSplit{1, c[x].numel(), 1}
                                    : SplitAtAxis(c[x].shape(), axis);
    Require(split.extent > 0, "there is no element to choose from");
    Require(dtype == DType::kUndefined || dtype == DType::kInt32 ||
                dtype == DType::kInt64,
            "dtype must be int32 or int64");
    Shape shape;
    for (int i = 0; i < c[x].rank(); ++i) {
      const bool reduced = flatten || i == NormalizeAxis(axis, c[x].rank());
      if (!reduced || keepdims) shape.push_back(reduced ? 1 : c[x].dim(i));
    }
    c.Set(out, dtype == DType::kInt32 ? dtype : DType::kInt64,
          shape.rank() == 0 && !scalar ? Shape{1} : shape);
    return split;
  }
  template <class T>
  void Run(KernelContext& c, const AxisSplit& split) const {
    ForEachAlongAxis(split, [&, in = c.Read<T>(x)](int64_t first, int64_t run) {
      int64_t best = 0;
      T extreme = in[first];
      for (int64_t i = 1; i < split.extent; ++i) {
        const T value = in[first + i * split.inner];
        const bool passes_nan = std::isnan(static_cast<double>(extreme)) &&
                                !std::isnan(static_cast<double>(value));
        if (passes_nan || (largest ? value > extreme : value < extreme)) {
          best = i;
          extreme = value;
        }
      }
      if (dtype == DType::kInt32) {
        c.Write<int32_t>(out)[run] = static_cast<int32_t>(best);
      } else {
        c.Write<int64_t>(out)[run] = best;
      }
    });
  }
};

}  // namespace

void RegisterArgMax(OpRegistry& r) {
  constexpr Types<uint8_t, int16_t, int32_t, int64_t, Half, float, double>
      kOrdered;
  r.Add(OpDef<ArgExtreme>("arg_max", "The index of the first maximum.")
            .Kernels(kOrdered)
            .InCudaModule(kDeviceFloats)
            .Gradient(NoGradient));
  r.Add(OpDef<ArgExtreme>("arg_min", "The index of the first minimum.",
                          {.largest = false})
            .Kernels(kOrdered)
            .InCudaModule(kDeviceFloats)
            .Gradient(NoGradient));

  for (const auto& [name, type] :
       {std::pair("argmax", "arg_max"), {"argmin", "arg_min"}})
    r.Add(PirForm{.name = name, .type = type, .operands = {"X", "axis"}});
}

}  // namespace paddle_ops
