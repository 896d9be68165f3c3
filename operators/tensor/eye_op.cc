#include <algorithm>
#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/tensor/creation.h"

namespace paddle_ops {
namespace {

struct Eye {
  Output out;
  int64_t rows = 0;
  int64_t columns = -1;
  DType dtype = DType::kFloat32;

  void Describe(Schema& s) {
    s.Out("Out", out);
    s.Attr("num_rows", rows).Required();
    s.Attr("num_columns", columns);
    s.Attr("dtype", dtype);
  }
  void Infer(InferContext& c) const {
    c.Set(out, dtype, {rows, columns == -1 ? rows : columns});
  }
  template <class T>
  void Run(KernelContext& c) const {
    std::fill_n(c.Write<T>(out), c[out].numel(), T{0});
    const int64_t width = c[out].dim(1);
    for (int64_t i = 0; i < std::min(rows, width); ++i)
      c.Write<T>(out)[i * width + i] = 1;
  }
};

}  // namespace

void RegisterEye(OpRegistry& r) {
  r.Add(OpDef<Eye>("eye", "An identity matrix.")
            .Kernels(kNumbers)
            .Kernels(kComplexes));

  r.Add(PirForm{.name = "eye", .operands = {"num_rows", "num_columns"}});
}

}  // namespace paddle_ops
