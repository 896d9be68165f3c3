// Bases for the elementwise operators that are too rare to have vector kernels.
// `Op` is the struct that derives from one, and has the function Value().

#ifndef PADDLE_OPS_OPERATORS_MATH_ELEMENT_MAPS_H_
#define PADDLE_OPS_OPERATORS_MATH_ELEMENT_MAPS_H_

#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/tensor/broadcast.h"

namespace paddle_ops {

template <class Op>
struct ElementMap {
  Input x;
  Output out;

  // Paddle names the slots of its newer operators in lower case.
  void Describe(Schema& s) {
    s.In("X", x).Alias("x").Elementwise();
    s.Out("Out", out).Alias("out").Image().MayReuse(x);
  }
  void Infer(InferContext& c) const { c.Set(out, c[x]); }
  template <class T>
  void Run(KernelContext& c) const {
    const T* from = c.Read<T>(x);
    T* to = c.Write<T>(out);
    StopPoller poller;
    for (int64_t i = 0; i < c[x].numel(); ++i) {
      poller.Count(kCost);
      to[i] = static_cast<T>(static_cast<const Op&>(*this).Value(from[i]));
    }
  }

  static constexpr int kCost = 64;
};

template <class Op>
struct PairMap {
  Input x;
  Input y;
  Output out;

  void Describe(Schema& s) {
    s.In("X", x).Alias("x").Elementwise().Broadcasts();
    s.In("Y", y).Alias("y").Elementwise().Broadcasts();
    s.Out("Out", out).Alias("out").Image();
  }
  compute::StridedLoop<3> Infer(InferContext& c) const {
    c.RequireSameDType(x, y);
    const Shape shape = BroadcastShapes(c[x].shape(), c[y].shape());
    c.Set(out, c[x].dtype(), shape, x);
    return BroadcastLoop(shape, c[x].shape(), c[y].shape());
  }
  template <class T>
  void Run(KernelContext& c, const compute::StridedLoop<3>& walk) const {
    const T* left = c.Read<T>(x);
    const T* right = c.Read<T>(y);
    T* to = c.Write<T>(out);
    walk.ForEach(0, walk.size(), [&](const auto& at) {
      to[at[0]] = static_cast<T>(
          static_cast<const Op&>(*this).Value(left[at[1]], right[at[2]]));
    });
  }
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_OPERATORS_MATH_ELEMENT_MAPS_H_
