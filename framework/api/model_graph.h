#ifndef PADDLE_OPS_FRAMEWORK_API_MODEL_GRAPH_H_
#define PADDLE_OPS_FRAMEWORK_API_MODEL_GRAPH_H_

#include <memory>
#include <string>
#include <vector>

#include "paddle_ops/framework/api/options.h"
#include "paddle_ops/framework/api/shape_trace.h"
#include "paddle_ops/framework/graph/graph.h"

namespace paddle_ops {

// Returns the name of a variable that one run may leave for the next to read,
// or "" if there is none.
std::string FindCarriedState(Graph& graph);

// A model with its parameters and ports connected, after the passes.
struct ModelGraph {
  ModelGraph(Model model, const Options& options);

  std::vector<VarDesc> inputs;
  std::vector<bool> input_is_needed;
  // Whether its elements may be referred to once the run has ended.
  std::vector<bool> input_may_stay;
  // Whether the only readers of its elements are the main task's copies to the
  // device.
  std::vector<bool> input_is_only_uploaded;
  // Whether one kernel writes it, and nothing shares its memory.
  std::vector<bool> output_may_be_lent;
  // One of the variables that a run leaves for the next, or "".
  std::string carried_state;
  std::vector<VarDesc> outputs;
  // The variable that holds each output when the main block ends.
  Strings fetched;
  ShapeTrace trace;
  std::unique_ptr<Graph> graph;
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_API_MODEL_GRAPH_H_
