#ifndef PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PADDLE_INCLUDE_PADDLE_EXTENSION_H_
#define PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PADDLE_INCLUDE_PADDLE_EXTENSION_H_

#error \
    "paddle-ops has no paddle/extension.h. Write a custom operator against paddle_ops/framework/op.h, as docs/adding-an-operator.md shows. For the paddle::Tensor of a hook, include paddle/phi/api/include/tensor.h."

#endif  // PADDLE_OPS_FRAMEWORK_API_PADDLE_INFER_PADDLE_INCLUDE_PADDLE_EXTENSION_H_
