#include <algorithm>
#include <cstddef>

#include "paddle_ops/framework/op.h"

namespace paddle_ops {
namespace {

struct EmptyTensor {
  Output out;
  Ints shape;
  DType dtype = DType::kFloat32;

  void Describe(Schema& s) {
    s.Out("Out", out);
    s.Attr("shape", shape).From({"ShapeTensor", "ShapeTensorList"});
    s.Attr("dtype", dtype);
  }
  void Infer(InferContext& c) const { c.Set(out, dtype, Shape(shape)); }
  void Run(KernelContext& c) const {
    std::fill_n(c.WriteBytes(out), c[out].bytes(), std::byte{0});
  }
};

}  // namespace

void RegisterEmpty(OpRegistry& r) {
  r.Add(OpDef<EmptyTensor>("empty", "Zeros, where Paddle promises no values.")
            .AnyDType());
}

}  // namespace paddle_ops
