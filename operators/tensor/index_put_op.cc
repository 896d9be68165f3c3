#include <algorithm>
#include <cstdint>
#include <vector>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/math/scalar_math.h"
#include "paddle_ops/operators/tensor/broadcast.h"
#include "paddle_ops/operators/tensor/indices.h"

namespace paddle_ops {
namespace {

struct IndexPut {
  // Coordinates along one axis of x.
  struct Index {
    Shape shape;
    IndexList values;
  };

  Input x;
  Inputs indices;
  Input value;
  Output out;
  bool accumulate = false;

  void Describe(Schema& s) {
    s.In("x", x);
    s.In("indices", indices);
    s.In("value", value);
    s.Out("out", out);
    s.Attr("accumulate", accumulate);
  }
  void Infer(InferContext& c) const { c.Set(out, c[x]); }

  // A mask stands for the coordinates of its true elements.
  std::vector<Index> Coordinates(KernelContext& c) const {
    std::vector<Index> axes;
    for (const Input index : indices) {
      const Shape& shape = c[index].shape();
      if (c[index].dtype() != DType::kBool) {
        axes.push_back({shape, ReadIndices(c, index)});
        continue;
      }
      for (int axis = 0; axis < shape.rank(); ++axis) {
        const int64_t stride = shape.Product(axis + 1, shape.rank());
        IndexList values;
        for (int64_t i = 0; i < c[index].numel(); ++i) {
          if (c.Read<bool>(index)[i])
            values.push_back(i / stride % shape[axis]);
        }
        axes.push_back({{std::ssize(values)}, values});
      }
    }
    Require(std::ssize(axes) <= c[x].rank(),
            "there are more indices than axes");
    return axes;
  }

  template <class T>
  void Run(KernelContext& c) const {
    const std::vector<Index> axes = Coordinates(c);
    const int depth = static_cast<int>(axes.size());
    Shape picked;
    for (const Index& index : axes)
      picked = BroadcastShapes(picked, index.shape);
    IndexList runs(picked.NumElements());
    for (int axis = 0; axis < depth; ++axis) {
      BroadcastLoop(picked, axes[axis].shape)
          .ForEach(0, std::ssize(runs), [&](const auto& at) {
            runs[at[0]] = runs[at[0]] * c[x].dim(axis) +
                          CheckIndex(axes[axis].values[at[1]], c[x].dim(axis));
          });
    }
    for (int axis = depth; axis < c[x].rank(); ++axis)
      picked.push_back(c[x].dim(axis));
    const Shape shape = BroadcastShapes(picked, c[value].shape());
    Require(shape.NumElements() == picked.NumElements(), "a value of shape ",
            c[value].shape(), " does not fit ", picked);
    const int64_t length = c[x].shape().Product(depth, c[x].rank());
    T* result = c.Write<T>(out);
    std::copy_n(c.Read<T>(x), c[x].numel(), result);
    StopPoller poller;
    BroadcastLoop(shape, c[value].shape())
        .ForEach(0, shape.NumElements(), [&](const auto& at) {
          poller.Count();
          T& old = result[runs[at[0] / length] * length + at[0] % length];
          const T given = c.Read<T>(value)[at[1]];
          old = accumulate ? Add(old, given) : given;
        });
  }
};

}  // namespace

void RegisterIndexPut(OpRegistry& r) {
  r.Add(OpDef<IndexPut>("index_put", "NumPy's x[indices] = value, or += value.")
            .Kernels(kEveryType)
            .Kernels(kComplexes));

  r.Add(PirForm{.name = "index_put",
                .operands = {"x", "indices", "value"},
                .results = {"out"}});
}

}  // namespace paddle_ops
