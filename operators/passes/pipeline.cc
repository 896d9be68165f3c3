#include "paddle_ops/framework/transform/passes.h"
#include "paddle_ops/operators/passes/passes.h"

namespace paddle_ops {

void Optimize(Graph& graph, bool for_device) {
  Rewriter rewriter(graph, for_device);
  for (const auto pass :
       {SplitOverwrites, FoldConstants, RemoveDeadCode, Simplify,
        MarkLoopInvariants, FuseProducts, SinkTransposes, RemoveDeadCode,
        Simplify, PoolBeforeWidening, RemoveDeadCode, MarkLoopInvariants,
        MarkBandSteps, MarkSampleSteps}) {
    pass(rewriter);
  }
}

}  // namespace paddle_ops
