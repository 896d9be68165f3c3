#ifndef PADDLE_OPS_FRAMEWORK_API_DATA_FLOW_H_
#define PADDLE_OPS_FRAMEWORK_API_DATA_FLOW_H_

// What a program's main block really reads and writes. Its file also names
// outputs that no operator of ours computes.

#include <set>
#include <string>
#include <vector>

#include "paddle_ops/framework/ir/program.h"
#include "paddle_ops/platform/export.h"

namespace paddle_ops {

// A plain value.
struct DataFlow {
  // Each of these holds a tensor in every run that succeeds.
  struct Tensors {
    Strings inputs;
    Strings outputs;
  };

  // By operator of the main block. Control flow has none.
  std::vector<Tensors> ops;
  // The main block's variables that any block writes.
  std::set<std::string> written;
  // Whether a run has no side effect, draws nothing at random, and leaves no
  // state for the next.
  bool is_repeatable = true;
};

// Throws if the program is not valid. Thread-safe.
PADDLE_OPS_API DataFlow TraceDataFlow(const Program& program);

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_API_DATA_FLOW_H_
