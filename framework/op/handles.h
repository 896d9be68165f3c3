// The fields through which an operator names its variables and sub-blocks.

#ifndef PADDLE_OPS_FRAMEWORK_OP_HANDLES_H_
#define PADDLE_OPS_FRAMEWORK_OP_HANDLES_H_

#include <vector>

namespace paddle_ops {

// False if the slot is optional and not connected.
struct Input {
  explicit operator bool() const { return index >= 0; }
  int index = -1;
};

struct Output {
  explicit operator bool() const { return index >= 0; }
  int index = -1;
};

using Inputs = std::vector<Input>;
using Outputs = std::vector<Output>;

struct SubBlock {
  int index = -1;
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_OP_HANDLES_H_
