#include <algorithm>
#include <cstdint>
#include <span>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/strided_loop.h"

namespace paddle_ops {
namespace {

struct WhereIndex {
  Input condition;
  Output out;

  void Describe(Schema& s) {
    s.In("Condition", condition);
    s.Out("Out", out).Dynamic();
  }
  void Infer(InferContext& /*c*/) const {}
  void Run(KernelContext& c) const {
    const Tensor flags = c.tensor(condition).Cast(DType::kBool);
    const std::span mask(flags.data<bool>(), flags.numel());
    const Shape& shape = c[condition].shape();
    const compute::Strides strides = compute::DenseStrides(shape);
    c.Resize(out, {DType::kInt64,
                   {std::count(mask.begin(), mask.end(), true), shape.rank()}});
    auto* to = c.Write<int64_t>(out);
    for (int64_t i = 0; i < std::ssize(mask); ++i) {
      for (int axis = 0; mask[i] && axis < shape.rank(); ++axis)
        *to++ = i / strides[axis] % shape[axis];
    }
  }
};

}  // namespace

void RegisterWhereIndex(OpRegistry& r) {
  r.Add(OpDef<WhereIndex>("where_index",
                          "The coordinates of the elements that are not 0.")
            .AnyDType()
            .Gradient(NoGradient));

  r.Add(PirForm{
      .name = "nonzero", .type = "where_index", .operands = {"Condition"}});
}

}  // namespace paddle_ops
