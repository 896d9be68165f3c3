// What a back end computes. Operators reduce their work to these calls.

#ifndef PADDLE_OPS_OPERATORS_DEVICE_ACCELERATOR_H_
#define PADDLE_OPS_OPERATORS_DEVICE_ACCELERATOR_H_

#include <cstdint>

#include "paddle_ops/operators/compute/conv_shape.h"
#include "paddle_ops/operators/compute/gemm.h"
#include "paddle_ops/operators/device/jobs.h"
#include "paddle_ops/platform/back_end.h"

namespace paddle_ops::device {

// Over two axes of float32. An output reads no further past the input's end
// than `pad`, which is on both sides; see ConvShape.
struct ConvCall {
  compute::ConvShape shape;
  bool transposed = false;
  bool in_channels_last = false;
  bool out_channels_last = false;
  const float* in = nullptr;
  const float* filter = nullptr;
  float* out = nullptr;
};

// With the windows of such a convolution. An average leaves the padding out.
struct PoolCall {
  compute::ConvShape shape;
  bool is_max = false;
  bool channels_last = false;
  const float* in = nullptr;
  float* out = nullptr;
};

// `count` products. A step, from one matrix to the next, may be 0.
struct MatMulCall {
  compute::MatMulSize size;
  const float* a = nullptr;
  const float* b = nullptr;
  float* out = nullptr;
  float alpha = 1;
  int64_t count = 1;
  int64_t a_step = 0;
  int64_t b_step = 0;
};

// Every StreamDevice is one. No extent of a call is 0, but a job's may be.
class Accelerator : public StreamDevice {
 public:
  virtual void Launch(int64_t count, const ElementJob& job) = 0;
  virtual void Launch(const LineJob& job) = 0;
  virtual void Convolve(const ConvCall& call) = 0;
  virtual void Pool(const PoolCall& call) = 0;
  virtual void MatMul(const MatMulCall& call) = 0;
};

}  // namespace paddle_ops::device

#endif  // PADDLE_OPS_OPERATORS_DEVICE_ACCELERATOR_H_
