#ifndef PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PROBES_H_
#define PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PROBES_H_

// Makes a program give inner variables as further outputs. Every pass then
// leaves their values as the file defines them.

#include <cstddef>
#include <string>
#include <vector>

#include "paddle_ops/framework/api/data_flow.h"
#include "paddle_ops/framework/ir/program.h"

namespace paddle_infer::ops_internal {

// What a host has asked to see. A plain value.
struct Probes {
  // These are taken when the run ends.
  paddle_ops::Strings variables;
  bool op_inputs = false;
  bool op_outputs = false;
};

// One tensor that an operator read or wrote.
struct HookCall {
  bool is_input = false;
  std::string op_type;
  std::string name;
  // Among the program's outputs.
  size_t index = 0;
};

// The program's own outputs stay first, and `probes.variables` follow them.
// Returns the calls that the hooks are due, in order.
std::vector<HookCall> AddProbes(paddle_ops::Program& program,
                                const paddle_ops::DataFlow& flow,
                                const Probes& probes);

}  // namespace paddle_infer::ops_internal

#endif  // PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PROBES_H_
