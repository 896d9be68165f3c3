#ifndef PADDLE_OPS_OPERATORS_TENSOR_GATHER_ND_OP_H_
#define PADDLE_OPS_OPERATORS_TENSOR_GATHER_ND_OP_H_

#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/tensor/indexing.h"

namespace paddle_ops {

struct GatherNd : Indexing {
  void Infer(InferContext& c) const {
    c.Set(out, c[x].dtype(), SelectedShape(c[x], c[index]), x);
  }
  // How many of the dims of X the indices address.
  int Depth(const KernelContext& c) const {
    return static_cast<int>(c[index].dim(-1));
  }
  IndexList Runs(KernelContext& c) const {
    return SelectedRuns(c, Depth(c),
                        c[index].shape().Product(0, c[index].rank() - 1));
  }
  void Run(KernelContext& c) const {
    const int64_t length = c[x].shape().Product(Depth(c), c[x].rank());
    int64_t to = 0;
    for (const int64_t run : Runs(c)) CopyRun(c, to++, run, length);
  }
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_OPERATORS_TENSOR_GATHER_ND_OP_H_
