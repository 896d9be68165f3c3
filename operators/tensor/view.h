// What the operators share whose result is a strided view of the input, copied
// out.

#ifndef PADDLE_OPS_OPERATORS_TENSOR_VIEW_H_
#define PADDLE_OPS_OPERATORS_TENSOR_VIEW_H_

#include <cstdint>
#include <span>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/strided_copy.h"
#include "paddle_ops/operators/compute/strided_loop.h"
#include "paddle_ops/operators/gradient/grad_of.h"
#include "paddle_ops/operators/gradient/sums.h"

namespace paddle_ops {

struct View {
  Input x;
  Output out;
  // As the gradient of a view that only reorders, it puts the elements back.
  bool is_inverse = false;

  void Describe(Schema& s) {
    const UnarySlots slots = is_inverse ? kGradientSlots : UnarySlots();
    s.In(slots.from, x);
    if (is_inverse) s.Unused({"XShape"});
    s.Out(slots.to, out);
  }
  void Run(KernelContext& c, const compute::StridedCopy& copy) const {
    copy.Run(c.WriteBytes(out), c.ReadBytes(x), SizeOf(c[x].dtype()), c.pool());
  }
};

// Reads an array of `dims` with its axes in this order.
inline compute::StridedCopy Permute(std::span<const int64_t> dims,
                                    std::span<const int64_t> order) {
  const compute::Strides dense = compute::DenseStrides(dims);
  compute::Strides from{};
  Shape permuted;
  for (const int64_t axis : order) {
    from[permuted.rank()] = dense[axis];
    permuted.push_back(dims[axis]);
  }
  return {permuted, compute::DenseStrides(permuted), from};
}

// For a view that may repeat elements.
template <class Op>
struct RepeatGrad : GradOf<Op> {
  using GradOf<Op>::GradOf;

  template <class T>
  void Run(KernelContext& c, const compute::StridedCopy& copy) const {
    SumBack(c, copy, c.Read<T>(this->out_grad), this->x_grad);
  }
};

// `def` was made from `op`.
template <class Op>
void AddReordering(OpRegistry& r, OpDef<Op> def, Op op) {
  r.Add(def.AnyDType()
            .InCudaModule(kStoredTypes)
            .Trait(kKeepsRange)
            .Gradient(ByGradOperator));
  op.is_inverse = true;
  r.Add(GradDef(def.type(), op).AnyDType().InCudaModule(kStoredTypes));
}

template <class Op>
void AddRepeating(OpRegistry& r, const char* type, const char* summary,
                  Op op = {}) {
  AddWithGradient(r,
                  OpDef<Op>(type, summary, op)
                      .AnyDType()
                      .InCudaModule(kStoredTypes)
                      .Trait(kKeepsRange),
                  RepeatGrad<Op>(op));
}

}  // namespace paddle_ops

#endif  // PADDLE_OPS_OPERATORS_TENSOR_VIEW_H_
