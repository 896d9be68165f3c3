#include "paddle_ops/framework/op.h"

namespace paddle_ops {
namespace {

struct Assertion {
  Input condition;
  Inputs data;

  void Describe(Schema& s) {
    s.In("Cond", condition);
    s.In("Data", data).Optional().MetaOnly();
  }
  void Infer(InferContext& c) const {
    Require(c[condition].numel() == 1, "Cond must have one element");
  }
  void Run(KernelContext& c) const {
    Require(*c.Read<bool>(condition),
            "an assertion of the model does not hold");
  }
};

}  // namespace

void RegisterAssert(OpRegistry& r) {
  r.Add(OpDef<Assertion>("assert", "Fails the run unless Cond is true.")
            .SharedKernel(DType::kBool)
            .SideEffects());

  r.Add(PirForm{.name = "assert", .operands = {"Cond", "Data"}, .results = {}});
}

}  // namespace paddle_ops
