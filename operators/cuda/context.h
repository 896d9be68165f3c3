#ifndef PADDLE_OPS_OPERATORS_CUDA_CONTEXT_H_
#define PADDLE_OPS_OPERATORS_CUDA_CONTEXT_H_

#include <cuda.h>

namespace paddle_ops::cuda {

// The primary context of one GPU, which the host's own CUDA code shares.
// Immutable, so threads may share it.
class Context {
 public:
  // It starts the context, and leaves the thread's current one as it was.
  explicit Context(int index);

  // Makes the context current for as long as it lives, and then the thread's
  // own again, or none. cudaSetDevice() could not undo that: where the thread
  // had none, it would start one on GPU 0, with its hundreds of megabytes.
  class Use {
   public:
    explicit Use(const Context& context);
    ~Use();
    Use(const Use&) = delete;
    Use& operator=(const Use&) = delete;

   private:
    const Context& context_;
    CUcontext previous_ = nullptr;
  };

  int index() const { return index_; }

 private:
  int index_;
  // The module does not link the driver, so that it loads without one.
  decltype(&cuCtxGetCurrent) get_current_;
  decltype(&cuCtxSetCurrent) set_current_;
  CUcontext handle_ = nullptr;
};

}  // namespace paddle_ops::cuda

#endif  // PADDLE_OPS_OPERATORS_CUDA_CONTEXT_H_
