#include "paddle_ops/framework/api/compile.h"

#include <memory>

#include "paddle_ops/framework/transform/passes.h"

namespace paddle_ops {

std::shared_ptr<const CompiledBlock> OptimizeAndCompile(
    Graph& graph, const Options& options) {
  const size_t before = graph.Nodes().size();
  if (options.optimize) Optimize(graph);
  options.logger.Log(1, "compiled ", before, " operators into ",
                     graph.Nodes().size(), " steps");
  return Compile(graph);
}

}  // namespace paddle_ops
