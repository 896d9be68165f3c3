// Batches of matrices for Eigen. Every factorisation runs in float64 or
// complex128, which saves the library the narrow copies.

#ifndef PADDLE_OPS_OPERATORS_LINALG_MATRICES_H_
#define PADDLE_OPS_OPERATORS_LINALG_MATRICES_H_

#include <Eigen/Core>
#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <type_traits>

#include "paddle_ops/framework/op.h"

namespace paddle_ops {

template <class S>
using MatrixOf = Eigen::MatrixX<S>;
using Matrix = MatrixOf<double>;

// The dims before the last two. It throws unless there are those two.
inline Shape MatrixBatch(const TensorMeta& tensor) {
  Require(tensor.rank() >= 2, "it needs matrices, but has shape ",
          tensor.shape());
  return tensor.shape().Slice(0, tensor.rank() - 2);
}
inline Shape SquareBatch(const TensorMeta& tensor) {
  Require(tensor.rank() >= 2 && tensor.dim(-1) == tensor.dim(-2),
          "it needs square matrices, but has shape ", tensor.shape());
  return MatrixBatch(tensor);
}
inline Shape WithDims(Shape batch, std::initializer_list<int64_t> dims) {
  for (const int64_t dim : dims) batch.push_back(dim);
  return batch;
}

// Matrix `index` of a batch. S is double, or Complex128, which a real batch can
// also be read as.
template <class S = double>
MatrixOf<S> MatrixAt(const KernelContext& c, Input input, int64_t index);
// Writes `values` as part `index` of an output, if that is connected. A real
// output takes the real parts.
template <class S = double>
void PutMatrix(const KernelContext& c, Output output, int64_t index,
               const std::type_identity_t<MatrixOf<S>>& values);

// Gives `Op` a Run() that calls its Compute<S>(), with the S that holds the
// elements of its first input.
template <class Op>
struct OnMatrices : Op {
  template <class Plan>
  void Run(KernelContext& c, const Plan& plan) const {
    if (IsComplex(c[Input{0}].dtype()))
      return Op::template Compute<Complex128>(c, plan);
    Op::template Compute<double>(c, plan);
  }
};

template <class Op>
OpDef<OnMatrices<Op>> MatrixOp(std::string_view type, std::string_view summary,
                               Op prototype = {}) {
  return OpDef<OnMatrices<Op>>(type, summary, {prototype})
      .SharedKernel(kFloats)
      .SharedKernel(kComplexes);
}

}  // namespace paddle_ops

#endif  // PADDLE_OPS_OPERATORS_LINALG_MATRICES_H_
