#include <algorithm>
#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/strided_loop.h"
#include "paddle_ops/operators/math/scalar_math.h"
#include "paddle_ops/operators/tensor/indices.h"

namespace paddle_ops {
namespace {

struct PutAlongAxis {
  enum class Reduce { kAssign, kAdd, kMultiply, kMul, kMax, kMin, kMean };

  Input x;
  Input index;
  Input value;
  Output out;
  int axis = 0;
  Reduce reduce = Reduce::kAssign;
  bool include_self = true;

  void Describe(Schema& s) {
    s.In("Input", x);
    s.In("Index", index);
    s.In("Value", value);
    s.Out("Result", out);
    s.Attr("Axis", axis).Required();
    s.Choice("Reduce", reduce,
             {"assign", "add", "multiply", "mul", "amax", "amin", "mean"});
    s.Attr("Include_self", include_self);
  }

  compute::StridedLoop<3> Infer(InferContext& c) const {
    c.RequireRank(index, c[x].rank(), "Index");
    c.RequireRank(value, c[x].rank(), "Value");
    const Shape& shape = c[index].shape();
    const int along = NormalizeAxis(axis, shape.rank());
    for (int i = 0; i < shape.rank(); ++i) {
      Require((i == along || shape[i] <= c[x].dim(i)) &&
                  (shape[i] <= c[value].dim(i) || c[value].dim(i) == 1),
              "Index is larger than the input or the value on axis ", i);
    }
    c.Set(out, c[x]);
    compute::Strides strides = compute::DenseStrides(c[x].shape());
    strides[along] = 0;
    return {shape,
            {compute::DenseStrides(shape), strides,
             compute::BroadcastStrides(c[value].shape())}};
  }

  template <class T>
  void Run(KernelContext& c, const compute::StridedLoop<3>& walk) const {
    const IndexList indices = ReadIndices(c, index);
    const int64_t stride =
        c[x].shape().Product(NormalizeAxis(axis, c[x].rank()) + 1, c[x].rank());
    T* result = c.Write<T>(out);
    std::copy_n(c.Read<T>(x), c[x].numel(), result);
    // It counts the values that each element has taken in.
    IndexList counts(
        reduce == Reduce::kMean || !include_self ? c[x].numel() : 0,
        include_self ? 1 : 0);
    walk.ForEach(0, walk.size(), [&](const auto& at) {
      const int64_t place =
          at[1] + CheckIndex(indices[at[0]], c[x].dim(axis)) * stride;
      const bool is_first = !counts.empty() && counts[place]++ == 0;
      T& old = result[place];
      const T given = c.Read<T>(value)[at[2]];
      old = reduce == Reduce::kAssign || is_first ? given
            : reduce == Reduce::kAdd || reduce == Reduce::kMean
                ? Add(old, given)
            : reduce == Reduce::kMax ? Maximum(old, given)
            : reduce == Reduce::kMin ? Minimum(old, given)
                                     : Multiply(old, given);
    });
    for (size_t i = 0; reduce == Reduce::kMean && i < counts.size(); ++i) {
      if (counts[i] > 1) result[i] = static_cast<T>(result[i] / counts[i]);
    }
  }
};

}  // namespace

void RegisterPutAlongAxis(OpRegistry& r) {
  r.Add(
      OpDef<PutAlongAxis>("put_along_axis",
                          "Input with the elements at Index along an axis "
                          "replaced by, or combined with, Value.")
          .Kernels(Types<uint8_t, int16_t, int32_t, int64_t, float, double>()));

  r.Add(PirForm{.name = "put_along_axis",
                .operands = {"Input", "Index", "Value"},
                .results = {"Result"},
                .renamed = {{"axis", "Axis"},
                            {"reduce", "Reduce"},
                            {"include_self", "Include_self"}}});
}

}  // namespace paddle_ops
