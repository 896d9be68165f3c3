#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/gradient/grad_of.h"

namespace paddle_ops {
namespace {

struct Triangle {
  UnarySlots slots;
  Input x;
  Output out;
  int64_t diagonal = 0;
  bool lower = true;

  void Describe(Schema& s) {
    s.In(slots.from, x);
    s.Out(slots.to, out).MayReuse(x);
    s.Attr("diagonal", diagonal);
    s.Attr("lower", lower);
  }
  void Infer(InferContext& c) const {
    Require(c[x].rank() >= 2, "X must have rank 2 or more");
    c.Set(out, c[x]);
  }
  template <class T>
  void Run(KernelContext& c) const {
    const int64_t rows = c[x].dim(-2);
    const int64_t columns = c[x].dim(-1);
    const T* in = c.Read<T>(x);
    T* result = c.Write<T>(out);
    for (int64_t i = 0; i < c[x].numel(); ++i) {
      const int64_t offset = i % columns - i / columns % rows;
      result[i] =
          (lower ? offset <= diagonal : offset >= diagonal) ? in[i] : T{};
    }
  }
};

}  // namespace

void RegisterTrilTriu(OpRegistry& r) {
  AddWithGradient(
      r,
      OpDef<Triangle>("tril_triu",
                      "Keeps the lower or upper triangle of each matrix.")
          .Kernels(kEveryType)
          .Kernels(kComplexes),
      Triangle{.slots = kGradientSlots});

  r.Add(
      PirForm{.name = "tril", .type = "tril_triu", .implied = {{"lower", 1}}});
  r.Add(
      PirForm{.name = "triu", .type = "tril_triu", .implied = {{"lower", 0}}});
}

}  // namespace paddle_ops
