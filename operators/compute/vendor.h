// Float32 kernels from a vendor's library, which a module offers.

#ifndef PADDLE_OPS_OPERATORS_COMPUTE_VENDOR_H_
#define PADDLE_OPS_OPERATORS_COMPUTE_VENDOR_H_

#include <memory>

#include "paddle_ops/operators/compute/conv2d.h"
#include "paddle_ops/operators/compute/gemm.h"

namespace paddle_ops::compute {

// Thread-safe. The arguments are as for PackConv2d and MatMul.
class VendorKernels {
 public:
  virtual std::unique_ptr<Conv2d> PackConv2d(const ConvShape& shape,
                                             const float* filter) const = 0;
  virtual void MatMul(const MatMulSize& size, const float* a, const float* b,
                      float* out, int threads) const = 0;

 protected:
  ~VendorKernels() = default;
};

}  // namespace paddle_ops::compute

#endif  // PADDLE_OPS_OPERATORS_COMPUTE_VENDOR_H_
