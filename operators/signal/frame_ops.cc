#include <algorithm>
#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/strided_loop.h"
#include "paddle_ops/operators/math/scalar_math.h"

namespace paddle_ops {
namespace {

// A signal of `length` is [outer, length, inner]. Its frames are [outer, count,
// size, inner] along the first axis, and [outer, size, count] along the last.
struct Framing {
  int64_t outer = 1;
  int64_t length = 0;
  int64_t inner = 1;
  int64_t count = 0;
  int64_t size = 0;
};

struct Frames {
  bool overlaps = false;
  Input x;
  Output out;
  int frame_length = 0;
  int hop_length = 0;
  int axis = -1;

  void Describe(Schema& s) {
    s.In("X", x);
    s.Out("Out", out);
    if (!overlaps) s.Attr("frame_length", frame_length).Required();
    s.Attr("hop_length", hop_length).Required();
    s.Attr("axis", axis);
  }
  Framing Infer(InferContext& c) const {
    const int taken = overlaps ? 2 : 1;
    const int rank = c[x].rank();
    Require(hop_length > 0 && (axis == 0 || axis == -1) && rank >= taken,
            "hop_length must be positive, axis 0 or -1, and the rank at least ",
            taken);
    Shape shape = axis == 0 ? c[x].shape().Slice(taken, rank)
                            : c[x].shape().Slice(0, rank - taken);
    Framing plan;
    (axis == 0 ? plan.inner : plan.outer) = shape.NumElements();
    const int place = axis == 0 ? 0 : shape.rank();
    if (overlaps) {
      plan.count = c[x].dim(axis);
      plan.size = c[x].dim(axis == 0 ? 1 : -2);
      Require(plan.count > 0, "there must be a frame");
      plan.length = CheckedMul(plan.count - 1, hop_length) + plan.size;
      shape.Insert(place, plan.length);
    } else {
      plan.length = c[x].dim(axis);
      plan.size = frame_length;
      Require(plan.size > 0 && plan.size <= plan.length, "frame_length is ",
              plan.size, ", but the signal has ", plan.length, " samples");
      plan.count = 1 + (plan.length - plan.size) / hop_length;
      shape.Insert(place, plan.size);
      shape.Insert(axis == 0 ? 0 : place + 1, plan.count);
    }
    c.Set(out, c[x].dtype(), shape);
    return plan;
  }
  template <class T>
  void Run(KernelContext& c, const Framing& plan) const {
    const T* from = c.Read<T>(x);
    T* to = c.Write<T>(out);
    const Shape frames = axis == 0 ? Shape{plan.count, plan.size, plan.inner}
                                   : Shape{plan.outer, plan.size, plan.count};
    const compute::Strides in_signal =
        axis == 0 ? compute::Strides{hop_length * plan.inner, plan.inner, 1}
                  : compute::Strides{plan.length, 1, hop_length};
    const compute::StridedLoop<2> walk(
        frames, {compute::DenseStrides(frames), in_signal});
    if (!overlaps)
      return walk.ForEach(0, walk.size(),
                          [&](const auto& at) { to[at[0]] = from[at[1]]; });
    std::fill_n(to, c[out].numel(), T{});
    walk.ForEach(0, walk.size(), [&](const auto& at) {
      to[at[1]] = Add(to[at[1]], from[at[0]]);
    });
  }
};

}  // namespace

void RegisterFrame(OpRegistry& r) {
  r.Add(OpDef<Frames>("frame",
                      "Cuts a signal along its first or last axis into frames, "
                      "which may overlap.")
            .Kernels(kNumbers)
            .Kernels(kComplexes));
  r.Add(OpDef<Frames>("overlap_add", "Sums such frames into a signal.",
                      {.overlaps = true})
            .Kernels(kNumbers)
            .Kernels(kComplexes));

  for (const char* name : {"frame", "overlap_add"})
    r.Add(PirForm{.name = name});
}

}  // namespace paddle_ops
