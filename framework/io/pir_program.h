#ifndef PADDLE_OPS_FRAMEWORK_IO_PIR_PROGRAM_H_
#define PADDLE_OPS_FRAMEWORK_IO_PIR_PROGRAM_H_

#include <string>

#include "paddle_ops/framework/ir/program.h"

namespace paddle_ops {

// Lowers Paddle 3's JSON to protobuf-era operators, with `if` and `while` as
// sub-blocks. An operator with no rule keeps its name, as "pd_op.<name>".
Program ParsePirProgram(const std::string& text);

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_IO_PIR_PROGRAM_H_
