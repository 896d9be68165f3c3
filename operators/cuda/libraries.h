// What kernels ask of cuDNN and cuBLAS. It names none of their types, so the
// kernels compile without their headers.

#ifndef PADDLE_OPS_OPERATORS_CUDA_LIBRARIES_H_
#define PADDLE_OPS_OPERATORS_CUDA_LIBRARIES_H_

#include <cstddef>
#include <cstdint>
#include <memory>

#include "paddle_ops/operators/compute/conv/conv_shape.h"
#include "paddle_ops/operators/compute/gemm/gemm.h"
#include "paddle_ops/platform/dtype.h"

namespace paddle_ops::cuda {

// What a call does to its sums, besides storing them.
enum class LibraryEpilogue : uint8_t { kNone, kBias, kBiasThenRelu };

// No extent is 0, and `pad` is on both sides; see ConvShape. The filter has the
// layout of the images, with its first dim for their batch.
struct ConvSpec {
  compute::ConvShape shape;
  int rank = 2;
  DType dtype = DType::kFloat32;
  bool transposed = false;
  bool channels_last = false;
};

// It is `count` products, of which no extent is 0.
struct ProductSpec {
  compute::MatMulSize size;
  DType dtype = DType::kFloat32;
  float alpha = 1;
  int64_t count = 1;
  // These are from one matrix to the next, and may be 0.
  int64_t a_step = 0;
  int64_t b_step = 0;
  // Every matrix and the bias start at a multiple of this many bytes.
  uint32_t alignment = 1;
};

// All are in the device's memory, and have the call's dtype.
struct LibraryOperands {
  const void* in = nullptr;
  const void* weights = nullptr;
  // It is null unless the epilogue has one.
  const void* bias = nullptr;
  // It may be null or `out`, and with a bias any other array. It is added
  // before the ReLU.
  const void* addend = nullptr;
  void* out = nullptr;
  void* workspace = nullptr;
};

// A call with its descriptors and its algorithm. Not thread-safe.
class LibraryCall {
 public:
  virtual ~LibraryCall() = default;

  virtual size_t workspace_bytes() const = 0;
  // Queues the work, or returns false if the library turns out not to support
  // it.
  virtual bool Run(const LibraryOperands& operands) = 0;
};

// The libraries on one stream. They and their calls are used only inside that
// stream's WithCudaStream(), and a call only while they live. Not thread-safe.
class Libraries {
 public:
  virtual ~Libraries() = default;

  // These give null if the library has no algorithm for the work.
  virtual std::unique_ptr<LibraryCall> Prepare(const ConvSpec& spec,
                                               LibraryEpilogue epilogue) = 0;
  virtual std::unique_ptr<LibraryCall> Prepare(const ProductSpec& spec,
                                               LibraryEpilogue epilogue) = 0;
};

// `stream` is a cudaStream_t, which must outlive them.
std::unique_ptr<Libraries> OpenLibraries(void* stream, bool allow_tf32);

}  // namespace paddle_ops::cuda

#endif  // PADDLE_OPS_OPERATORS_CUDA_LIBRARIES_H_
