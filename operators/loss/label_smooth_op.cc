#include <cstdint>

#include "paddle_ops/framework/op.h"

namespace paddle_ops {
namespace {

struct LabelSmooth {
  Input x;
  Input prior;
  Output out;
  double epsilon = 0;

  void Describe(Schema& s) {
    s.In("X", x);
    s.In("PriorDist", prior).Optional();
    s.Out("Out", out).MayReuse(x);
    s.Attr("epsilon", epsilon);
  }
  void Infer(InferContext& c) const {
    Require(c[x].rank() > 0 && (!prior || c[prior].numel() == c[x].dim(-1)),
            "X must have an axis of classes, and PriorDist a value for each");
    c.Set(out, c[x]);
  }
  template <class T>
  void Run(KernelContext& c) const {
    const int64_t classes = c[x].dim(-1);
    const T* labels = c.Read<T>(x);
    const T* shares = c.Read<T>(prior);
    T* to = c.Write<T>(out);
    for (int64_t i = 0; i < c[x].numel(); ++i) {
      const double share =
          prior ? shares[i % classes] : 1 / static_cast<double>(classes);
      to[i] = static_cast<T>((1 - epsilon) * labels[i] + epsilon * share);
    }
  }
};

}  // namespace

void RegisterLabelSmooth(OpRegistry& r) {
  r.Add(OpDef<LabelSmooth>("label_smooth",
                           "Mixes epsilon of PriorDist, or of the uniform "
                           "distribution, into each row.")
            .Kernels(kFloats));

  r.Add(PirForm{.name = "label_smooth", .operands = {"X", "PriorDist"}});
}

}  // namespace paddle_ops
