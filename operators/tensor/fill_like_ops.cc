#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/tensor/creation.h"

namespace paddle_ops {
namespace {

struct FillLike {
  bool has_value = true;
  Input x;
  Output out;
  Number value;
  DType dtype = DType::kUndefined;
  bool is_old = false;

  void Describe(Schema& s) {
    s.In("X", x).MetaOnly();
    s.Out("Out", out);
    if (has_value) s.Attr("value", value);
    s.Attr("dtype", dtype);
  }
  void Bind(BindContext& c) { is_old = c.IsOlderThan(3, 0); }
  void Infer(InferContext& c) const {
    c.Set(out, dtype == DType::kUndefined ? c[x].dtype() : dtype, c[x].shape(),
          x);
  }
  void Run(KernelContext& c) const { FillWith(c, out, value, is_old); }
};

}  // namespace

void RegisterFillLike(OpRegistry& r) {
  r.Add(
      OpDef<FillLike>("fill_any_like", "A tensor of one value, shaped like X.")
          .AnyDTypeAndPlace());
  r.Add(OpDef<FillLike>("fill_zeros_like", "Zeros shaped like X.",
                        {.has_value = false})
            .AnyDTypeAndPlace());

  r.Add(PirForm{.name = "full_like",
                .type = "fill_any_like",
                .operands = {"X", "value"}});
}

}  // namespace paddle_ops
