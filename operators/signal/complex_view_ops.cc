#include "paddle_ops/framework/op.h"

namespace paddle_ops {
namespace {

struct ComplexView {
  Input x;
  Output out;

  void Describe(Schema& s) {
    s.In("X", x);
    s.Out("Out", out);
  }
  void Infer(InferContext& c) const {
    Shape shape = c[x].shape();
    if (IsComplex(c[x].dtype())) {
      shape.push_back(2);
      return c.Set(out, RealOf(c[x].dtype()), shape, x);
    }
    Require(shape.rank() > 0 && shape.back() == 2,
            "the last extent of X must be 2");
    shape.Erase(shape.rank() - 1);
    c.Set(out, ComplexOf(c[x].dtype()), shape, x);
  }
  void Run(KernelContext& c) const {
    c.device().Copy(c.WriteBytes(out), c.ReadBytes(x), c[x].bytes());
  }
};

}  // namespace

void RegisterComplexView(OpRegistry& r) {
  r.Add(OpDef<ComplexView>(
            "as_complex",
            "Takes the pairs along the last axis as complex numbers.")
            .SharedKernel(kFloats));
  r.Add(OpDef<ComplexView>(
            "as_real", "The two parts of each number, along a new last axis.")
            .SharedKernel(kComplexes));

  for (const char* name : {"as_complex", "as_real"})
    r.Add(PirForm{.name = name});
}

}  // namespace paddle_ops
