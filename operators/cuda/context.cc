#include "paddle_ops/operators/cuda/context.h"

#include "paddle_ops/operators/cuda/status.h"

namespace paddle_ops::cuda {
namespace {

template <class Function>
Function FromDriver(const char* name) {
  constexpr unsigned kVersion = 12000;
  void* function = nullptr;
  Check(cudaGetDriverEntryPointByVersion(name, &function, kVersion,
                                         cudaEnableDefault, nullptr));
  if (function == nullptr)
    Fail(ErrorCode::kUnavailable, "the NVIDIA driver has no ", name);
  return reinterpret_cast<Function>(function);
}

}  // namespace

Context::Context(int index)
    : index_(index),
      get_current_(FromDriver<decltype(get_current_)>("cuCtxGetCurrent")),
      set_current_(FromDriver<decltype(set_current_)>("cuCtxSetCurrent")) {
  CUcontext previous = nullptr;
  get_current_(&previous);
  const cudaError_t status = cudaSetDevice(index);
  get_current_(&handle_);
  set_current_(previous);
  Check(status);
}

// A failure comes out of the call that this guards.
Context::Use::Use(const Context& context) : context_(context) {
  context.get_current_(&previous_);
  if (previous_ != context.handle_) context.set_current_(context.handle_);
}

Context::Use::~Use() {
  if (previous_ != context_.handle_) context_.set_current_(previous_);
}

}  // namespace paddle_ops::cuda
