// Borrowed arrays of float32, float16 or bfloat16 on a device, which kernels
// see as floats. The dtype is a value, so that one body serves all three and
// any mixture of them; every thread takes the same branch.

#ifndef PADDLE_OPS_OPERATORS_CUDA_FLOATS_H_
#define PADDLE_OPS_OPERATORS_CUDA_FLOATS_H_

#include <cstddef>
#include <cstdint>

#include "paddle_ops/framework/op/launch.h"

#ifdef __CUDACC__
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

namespace paddle_ops::cuda {

PADDLE_OPS_ON_DEVICE inline float Widened(Half value) {
#ifdef __CUDA_ARCH__
  return __half2float(__ushort_as_half(value.bits));
#else
  return value;
#endif
}

PADDLE_OPS_ON_DEVICE inline float Widened(BFloat16 value) {
#ifdef __CUDA_ARCH__
  return __bfloat162float(__ushort_as_bfloat16(value.bits));
#else
  return value;
#endif
}

// These two round to the nearest.
PADDLE_OPS_ON_DEVICE inline uint16_t HalfBits(float value) {
#ifdef __CUDA_ARCH__
  return __half_as_ushort(__float2half_rn(value));
#else
  return Half(value).bits;
#endif
}

PADDLE_OPS_ON_DEVICE inline uint16_t BFloat16Bits(float value) {
#ifdef __CUDA_ARCH__
  return __bfloat16_as_ushort(__float2bfloat16_rn(value));
#else
  return BFloat16(value).bits;
#endif
}

constexpr bool IsDeviceFloat(DType dtype) {
  return IsFloat(dtype) && dtype != DType::kFloat64;
}

struct FloatReader {
  PADDLE_OPS_ON_DEVICE float operator[](int64_t i) const {
    if (dtype == DType::kFloat32) return static_cast<const float*>(data)[i];
    return dtype == DType::kFloat16
               ? Widened(static_cast<const Half*>(data)[i])
               : Widened(static_cast<const BFloat16*>(data)[i]);
  }
  PADDLE_OPS_ON_DEVICE FloatReader operator+(int64_t count) const {
    return {static_cast<const std::byte*>(data) + count * SizeOf(dtype), dtype};
  }
  PADDLE_OPS_ON_DEVICE explicit operator bool() const {
    return data != nullptr;
  }

  const void* data = nullptr;
  DType dtype = DType::kFloat32;
};

struct FloatWriter {
  PADDLE_OPS_ON_DEVICE void Set(int64_t i, float value) const {
    if (dtype == DType::kFloat32) {
      static_cast<float*>(data)[i] = value;
    } else if (dtype == DType::kFloat16) {
      static_cast<Half*>(data)[i].bits = HalfBits(value);
    } else {
      static_cast<BFloat16*>(data)[i].bits = BFloat16Bits(value);
    }
  }
  PADDLE_OPS_ON_DEVICE FloatReader reader() const { return {data, dtype}; }
  FloatWriter operator+(int64_t count) const {
    return {static_cast<std::byte*>(data) + count * SizeOf(dtype), dtype};
  }

  void* data = nullptr;
  DType dtype = DType::kFloat32;
};

// It is null for a slot that is not connected, and throws for another dtype.
inline FloatReader ReadFloats(const KernelContext& c, Input input) {
  if (!input) return {};
  Require(IsDeviceFloat(c[input].dtype()),
          "expected a float32, float16 or bfloat16 tensor, but got ", c[input]);
  // A GPU that met the host's address would be lost to the whole process.
  if (c[input].place().is_cpu())
    Fail(ErrorCode::kInternal, "a device's kernel got a tensor of the host's");
  return {c.ReadBytes(input), c[input].dtype()};
}

inline FloatWriter WriteFloats(const KernelContext& c, Output output) {
  return {c.WriteBytes(output), c[output].dtype()};
}

}  // namespace paddle_ops::cuda

#endif  // PADDLE_OPS_OPERATORS_CUDA_FLOATS_H_
