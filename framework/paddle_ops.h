// The whole API for hosts. To add operators, include framework/op.h as well.

#ifndef PADDLE_OPS_FRAMEWORK_PADDLE_OPS_H_
#define PADDLE_OPS_FRAMEWORK_PADDLE_OPS_H_

// IWYU pragma: begin_exports
#include "paddle_ops/framework/api/executor.h"
#include "paddle_ops/framework/api/predictor.h"
#include "paddle_ops/framework/api/version.h"
#include "paddle_ops/framework/io/chrome_trace.h"
#include "paddle_ops/framework/io/model_io.h"
#include "paddle_ops/framework/io/npy.h"
// IWYU pragma: end_exports

#endif  // PADDLE_OPS_FRAMEWORK_PADDLE_OPS_H_
