// All that an operator's file includes; see docs/adding-an-operator.md.

#ifndef PADDLE_OPS_FRAMEWORK_OP_H_
#define PADDLE_OPS_FRAMEWORK_OP_H_

#include "paddle_ops/framework/op/plugin.h"    // IWYU pragma: export
#include "paddle_ops/framework/op/registry.h"  // IWYU pragma: export

#endif  // PADDLE_OPS_FRAMEWORK_OP_H_
