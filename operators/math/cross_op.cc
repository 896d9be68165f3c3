#include <algorithm>
#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/math/axis_split.h"
#include "paddle_ops/operators/math/scalar_math.h"

namespace paddle_ops {
namespace {

struct Cross {
  // As the axis, this stands for the first whose extent is 3.
  static constexpr int kFirstOfThree = 9;

  Input x;
  Input y;
  Output out;
  int axis = kFirstOfThree;

  void Describe(Schema& s) {
    s.In("X", x);
    s.In("Y", y);
    s.Out("Out", out);
    s.Attr("dim", axis);
  }
  compute::AxisSplit Infer(InferContext& c) const {
    const Shape& shape = c[x].shape();
    const int64_t along = axis == kFirstOfThree
                              ? std::ranges::find(shape, 3) - shape.begin()
                              : NormalizeAxis(axis, shape.rank());
    Require(shape == c[y].shape() && along < shape.rank() &&
                c[x].dim(static_cast<int>(along)) == 3,
            "X and Y must have one shape, with an extent of 3 along the axis");
    c.Set(out, c[x]);
    return SplitAtAxis(shape, along);
  }
  template <class T>
  void Run(KernelContext& c, const compute::AxisSplit& split) const {
    const T* a = c.Read<T>(x);
    const T* b = c.Read<T>(y);
    T* to = c.Write<T>(out);
    ForEachAlongAxis(split, [&](int64_t first, int64_t /*run*/) {
      for (int64_t i = 0; i < 3; ++i) {
        const int64_t j = first + (i + 1) % 3 * split.inner;
        const int64_t k = first + (i + 2) % 3 * split.inner;
        to[first + i * split.inner] =
            Subtract(Multiply(a[j], b[k]), Multiply(a[k], b[j]));
      }
    });
  }
};

}  // namespace

void RegisterCross(OpRegistry& r) {
  r.Add(OpDef<Cross>("cross", "The cross product of the vectors along an axis.")
            .Kernels(kNumbers)
            .Kernels(kComplexes));

  r.Add(PirForm{
      .name = "cross", .operands = {"X", "Y"}, .renamed = {{"axis", "dim"}}});
}

}  // namespace paddle_ops
