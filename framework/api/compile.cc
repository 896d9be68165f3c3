#include "paddle_ops/framework/api/compile.h"

#include <vector>

#include "paddle_ops/framework/graph/pass_manager.h"
#include "paddle_ops/framework/transform/placement.h"

namespace paddle_ops {

Target TargetFor(const Options& options) {
  return {options.place,
          options.allow_tf32,
          options.use_mkldnn ? BackEndKind::kOneDnn : BackEndKind::kCpu,
          options.memory_limit,
          options.file_folder,
          options.optimize,
          options.precision,
          options.seed};
}

std::shared_ptr<ThreadPool> PoolFor(const Options& options) {
  return options.pool ? options.pool
                      : std::make_shared<ThreadPool>(options.threads);
}

void RunPasses(Graph& graph, const Options& options) {
  const size_t before = graph.Nodes().size();
  const Target target = TargetFor(options);
  PassManager passes(graph, target, options.logger, options.dump_passes);
  OpRegistry::Global().pipeline()(passes);
  if (!options.place.is_cpu())
    passes.Run("placement", [](Rewriter& rewriter) {
      PlaceNodes(rewriter.graph(), rewriter.target().place.kind);
    });
  std::vector<Node*> nodes = graph.Nodes();
  std::erase_if(nodes, [](const Node* node) { return node->is_schedule(); });
  options.logger.Log(1, "compiled ", before, " operators into ", nodes.size(),
                     " steps");
  for (const Node* node : nodes) {
    if (!node->host_reason.empty())
      options.logger.Log(1, node->Location(),
                         " runs on the CPU: ", node->host_reason);
  }
}

}  // namespace paddle_ops
