// Passes fuse operators, rename variables and change layouts, so the step that
// fails may be nothing that the user knows. This follows shapes through the
// operators of the file, and finds the failure again there.

#ifndef PADDLE_OPS_FRAMEWORK_API_SHAPE_TRACE_H_
#define PADDLE_OPS_FRAMEWORK_API_SHAPE_TRACE_H_

#include <chrono>
#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "paddle_ops/framework/graph/graph.h"
#include "paddle_ops/framework/runtime/located_error.h"

namespace paddle_ops {

// It holds no weights but the few numbers that shapes may depend on. Immutable,
// so threads may share it.
class ShapeTrace {
 public:
  ShapeTrace() = default;
  // No pass has run on `graph` yet. `inputs` are those of its variables that
  // are fed.
  ShapeTrace(Graph& graph, std::vector<VarDesc> inputs);

  // The error of a run on these values of the inputs, in the file's terms.
  Error Explain(const LocatedError& error,
                std::span<const Variable> inputs) const;

 private:
  struct Op {
    BoundOp bound;
    int block = 0;
    int index = 0;
    std::vector<int> inputs;
    std::vector<int> outputs;
    // The operators of its sub-blocks follow it, up to this one.
    size_t end = 0;
  };
  class Walk;
  using Deadline = std::chrono::steady_clock::time_point;

  // Says which sizes near the given ones would pass the operator `target`.
  std::string SuggestSizes(size_t target, std::vector<Tensor> values,
                           Deadline deadline) const;

  std::vector<Op> ops_;
  std::vector<VarDesc> inputs_;
  // Variables are numbered, and the inputs come first.
  size_t variable_count_ = 0;
  std::vector<std::pair<int, Tensor>> parameters_;
  std::vector<int> fetched_;
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_API_SHAPE_TRACE_H_
