// What the operators that keep the elements in order share.

#ifndef PADDLE_OPS_OPERATORS_TENSOR_RESHAPING_H_
#define PADDLE_OPS_OPERATORS_TENSOR_RESHAPING_H_

#include <string>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/gradient/grad_of.h"

namespace paddle_ops {

struct Reshaping {
  Input x;
  Output out;
  // 0 and then the dims of X, for the gradient in Paddle's programs.
  Output x_shape;

  void Describe(Schema& s) {
    s.In("X", x);
    s.Out("Out", out).MayReuse(x);
    s.Out("XShape", x_shape).IfRead();
  }
  void SetShape(InferContext& c, const Shape& shape) const {
    Require(shape.NumElements() == c[x].numel(), "cannot reshape ",
            c[x].shape(), " to ", shape);
    c.Set(out, c[x].dtype(), shape, x);
    if (!x_shape) return;
    Shape recorded = c[x].shape();
    recorded.Insert(0, 0);
    c.Set(x_shape, c[x].dtype(), recorded);
  }
  void Run(KernelContext& c) const {
    c.device().Copy(c.WriteBytes(out), c.ReadBytes(x), c[x].bytes());
  }
};

struct ReshapingGrad : Reshaping {
  Input like;
  Input recorded;

  void Describe(Schema& s) {
    s.In("Out@GRAD", x);
    s.In("X", like).Optional().MetaOnly();
    s.In("XShape", recorded).Optional().MetaOnly();
    s.Unused({"Shape", "ShapeTensor", "AxesTensor", "AxesTensorList"});
    s.Out("X@GRAD", out).MayReuse(x);
  }
  void Infer(InferContext& c) const {
    Require(like || (recorded && c[recorded].rank() > 0),
            "X or XShape is missing");
    SetShape(c, like ? c[like].shape()
                     : c[recorded].shape().Slice(1, c[recorded].rank()));
    if (like) c.Set(out, c[x].dtype(), c[like].shape(), like);
  }
};

template <class Op>
void AddReshaping(OpRegistry& r, const std::string& type, const char* summary) {
  OpDef<Op> def(type, summary);
  if constexpr (requires { &Op::AsViews; })
    def.Trait([](const Op& op) { return op.AsViews(); });
  r.Add(def.AnyDTypeAndPlace().Trait(kKeepsRange).Gradient(ByGradOperator));
  r.Add(GradDef<ReshapingGrad>(type).AnyDTypeAndPlace());
}

}  // namespace paddle_ops

#endif  // PADDLE_OPS_OPERATORS_TENSOR_RESHAPING_H_
