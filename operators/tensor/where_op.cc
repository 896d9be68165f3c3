#include <cstring>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/strided_loop.h"
#include "paddle_ops/operators/gradient/grad_of.h"
#include "paddle_ops/operators/tensor/broadcast.h"

namespace paddle_ops {
namespace {

struct Where {
  Input condition;
  Input x;
  Input y;
  Output out;

  void Describe(Schema& s) {
    s.In("X", x);
    s.In("Y", y);
    s.In("Condition", condition);
    s.Out("Out", out);
  }
  compute::StridedLoop<4> Infer(InferContext& c) const {
    c.RequireSameDType(x, y);
    const Shape shape = BroadcastShapes(
        c[condition].shape(), BroadcastShapes(c[x].shape(), c[y].shape()));
    c.Set(out, c[x].dtype(), shape, x);
    return BroadcastLoop(shape, c[condition].shape(), c[x].shape(),
                         c[y].shape());
  }
  void Run(KernelContext& c, const compute::StridedLoop<4>& walk) const {
    VisitElementSize(SizeOf(c[x].dtype()),
                     [&, mask = c.Read<bool>(condition), a = c.ReadBytes(x),
                      b = c.ReadBytes(y), to = c.WriteBytes(out)]<class T>(T) {
                       walk.ParallelForEach(c.pool(), [=](const auto& at) {
                         // Indexing, unlike a branch, is as fast on a mask with
                         // no pattern.
                         const std::byte* const sources[] = {
                             b + at[3] * sizeof(T), a + at[2] * sizeof(T)};
                         std::memcpy(to + at[0] * sizeof(T),
                                     sources[mask[at[1]] ? 1 : 0], sizeof(T));
                       });
                     });
  }
};

struct WhereGrad : GradOf<Where> {
  Output y_grad;

  void Describe(Schema& s) {
    GradOf::Describe(s).Optional();
    s.Out("Y@GRAD", y_grad).Optional();
  }
  compute::StridedLoop<4> Infer(InferContext& c) const {
    c.Set(y_grad, c[y]);
    return GradOf::Infer(c);
  }
  template <class T>
  void Run(KernelContext& c, const compute::StridedLoop<4>& walk) const {
    walk.ForEach(
        0, walk.size(),
        [mask = c.Read<bool>(condition), from = c.Read<T>(out_grad),
         a = Zeroed<T>(c, x_grad), b = Zeroed<T>(c, y_grad)](const auto& at) {
          if (T* to = mask[at[1]] ? a : b)
            to[at[mask[at[1]] ? 2 : 3]] += from[at[0]];
        });
  }
};

}  // namespace

void RegisterWhere(OpRegistry& r) {
  AddWithGradient(
      r,
      OpDef<Where>("where", "X where Condition holds, and Y elsewhere.")
          .AnyDType()
          .InCudaModule(kStoredTypes),
      WhereGrad());

  r.Add(PirForm{.name = "where", .operands = {"Condition", "X", "Y"}});
}

}  // namespace paddle_ops
