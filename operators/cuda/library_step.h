#ifndef PADDLE_OPS_OPERATORS_CUDA_LIBRARY_STEP_H_
#define PADDLE_OPS_OPERATORS_CUDA_LIBRARY_STEP_H_

#include <cstdint>
#include <memory>

#include "paddle_ops/operators/cuda/epilogue.h"
#include "paddle_ops/operators/cuda/gpu_stream.h"
#include "paddle_ops/operators/cuda/libraries.h"
#include "paddle_ops/operators/cuda/memory.h"

namespace paddle_ops::cuda {

// The library call of one product, as a part of a kernel's plan. It prefers a
// call that applies the epilogue too, and then one that a kernel of ours
// finishes. It remembers what the library has refused. Not thread-safe.
class LibraryStep {
 public:
  bool is_refused() const { return way_ == Way::kNone; }
  void Refuse() { way_ = Way::kNone; }
  // The next run prepares its call again.
  void Forget() { call_.reset(); }

  // Queues all the work for the `count` results, or none of it and returns
  // false. `spec` and the form of the epilogue are the same in every run.
  template <class Spec>
  bool Run(const KernelContext& c, const Spec& spec, const void* in,
           const void* weights, const Epilogue& epilogue, FloatWriter out,
           int64_t count) {
    if (way_ == Way::kFused) {
      const LibraryEpilogue fused = AsLibraryEpilogue(epilogue, out.dtype);
      if (fused != LibraryEpilogue::kNone &&
          Call(c, spec, fused,
               {in, weights, epilogue.bias.data, epilogue.addend.data,
                out.data}))
        return true;
      way_ = Way::kPlain;
    }
    if (way_ == Way::kNone) return false;
    // An addend in the result's memory would be lost unless the call adds it.
    const bool accumulates = epilogue.addend.data == out.data;
    if (!Call(c, spec, LibraryEpilogue::kNone,
              {in, weights, nullptr, accumulates ? out.data : nullptr,
               out.data})) {
      Refuse();
      return false;
    }
    Epilogue rest = epilogue;
    if (accumulates) rest.addend = {};
    if (!rest.IsIdentity())
      LaunchEach(c.device(), count, EpilogueBody{out.reader(), rest, out});
    return true;
  }

 private:
  enum class Way : uint8_t { kFused, kPlain, kNone };

  // It gives kNone unless a library can do all of it.
  static LibraryEpilogue AsLibraryEpilogue(const Epilogue& epilogue,
                                           DType dtype) {
    const compute::Activation& activation = epilogue.activation;
    if (!epilogue.bias || epilogue.bias.dtype != dtype ||
        (epilogue.addend && epilogue.addend.dtype != dtype) ||
        activation.HasAffine())
      return LibraryEpilogue::kNone;
    return activation.IsIdentity() ? LibraryEpilogue::kBias
           : activation.kind == compute::ActivationKind::kRelu
               ? LibraryEpilogue::kBiasThenRelu
               : LibraryEpilogue::kNone;
  }

  template <class Spec>
  bool Call(const KernelContext& c, const Spec& spec, LibraryEpilogue epilogue,
            LibraryOperands operands) {
    GpuStream& stream = GpuStream::Of(c.device());
    if (stream.libraries() == nullptr) return false;
    bool is_queued = false;
    stream.WithCudaStream([&](void* /*stream*/) {
      if (!call_) call_ = stream.libraries()->Prepare(spec, epilogue);
      if (!call_) return;
      const Scratch workspace(c, static_cast<int64_t>(call_->workspace_bytes()),
                              1);
      operands.workspace = workspace.data();
      is_queued = call_->Run(operands);
    });
    if (!is_queued) Forget();
    return is_queued;
  }

  Way way_ = Way::kFused;
  // A plan must be copyable, though it is only ever moved.
  std::shared_ptr<LibraryCall> call_;
};

}  // namespace paddle_ops::cuda

#endif  // PADDLE_OPS_OPERATORS_CUDA_LIBRARY_STEP_H_
