#ifndef PADDLE_OPS_OPERATORS_CUDA_EPILOGUE_H_
#define PADDLE_OPS_OPERATORS_CUDA_EPILOGUE_H_

#include <cstdint>

#include "paddle_ops/operators/compute/elementwise/activation.h"
#include "paddle_ops/operators/compute/elementwise/scalar_formulas.h"
#include "paddle_ops/operators/compute/reduce.h"
#include "paddle_ops/operators/compute/strided_loop.h"
#include "paddle_ops/operators/cuda/floats.h"
#include "paddle_ops/operators/cuda/memory.h"
#include "paddle_ops/operators/nn/residual.h"

namespace paddle_ops::cuda {

PADDLE_OPS_ON_DEVICE inline float Activate(const compute::Activation& a,
                                           float x) {
  return compute::float32::Evaluate(a.kind, a.alpha, a.beta, x) * a.post_scale +
         a.post_shift;
}

// It turns the i-th sum of a product into activation(sum + bias + addend). The
// bias runs along `channels.extent`. The addend may be the result's own memory.
struct Epilogue {
  bool IsIdentity() const {
    return !bias && !addend && activation.IsIdentity();
  }
  PADDLE_OPS_ON_DEVICE float operator()(float sum, int64_t i) const {
    if (bias) sum += bias[i / channels.inner % channels.extent];
    if (addend) sum += addend[i];
    return cuda::Activate(activation, sum);
  }

  FloatReader bias;
  compute::AxisSplit channels;
  FloatReader addend;
  compute::Activation activation;
};

struct EpilogueBody {
  FloatReader sums;
  Epilogue epilogue;
  FloatWriter out;

  PADDLE_OPS_ON_DEVICE void operator()(int64_t i) const {
    out.Set(i, epilogue(sums[i], i));
  }
};

struct BroadcastResidualBody {
  compute::StridedLoop<3> walk;
  FloatReader product;
  FloatReader addend;
  compute::Activation activation;
  FloatWriter out;

  PADDLE_OPS_ON_DEVICE void operator()(int64_t i) const {
    const auto at = walk.At(i);
    out.Set(i, cuda::Activate(activation, product[at[1]] + addend[at[2]]));
  }
};

// multiply(epilogue, to) computes the product, of which the residual may
// broadcast or be broadcast.
inline void MultiplyWithResidual(
    const KernelContext& c, const ResidualPlan& plan, const Epilogue& epilogue,
    Output output, FunctionRef<void(const Epilogue&, FloatWriter)> multiply) {
  if (c[output].numel() == 0) return;
  const FloatWriter out = WriteFloats(c, output);
  if (!plan.broadcast) return multiply(epilogue, out);
  const Scratch memory(c, plan.product.NumElements(), SizeOf(out.dtype));
  const FloatWriter product{memory.data(), out.dtype};
  multiply({epilogue.bias, epilogue.channels}, product);
  LaunchEach(c.device(), c[output].numel(),
             BroadcastResidualBody{*plan.broadcast, product.reader(),
                                   epilogue.addend, epilogue.activation, out});
}

}  // namespace paddle_ops::cuda

#endif  // PADDLE_OPS_OPERATORS_CUDA_EPILOGUE_H_
