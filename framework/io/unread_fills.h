#ifndef PADDLE_OPS_FRAMEWORK_IO_UNREAD_FILLS_H_
#define PADDLE_OPS_FRAMEWORK_IO_UNREAD_FILLS_H_

#include "paddle_ops/framework/ir/program.h"

namespace paddle_ops {

// Removes each fill_constant whose value nothing reads. PIR makes one for every
// tensor that it then assigns, and a pass of Paddle's predictor crashes on it.
void RemoveUnreadFills(Program& program);

}  // namespace paddle_ops

#endif  // PADDLE_OPS_FRAMEWORK_IO_UNREAD_FILLS_H_
