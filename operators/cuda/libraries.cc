#include "paddle_ops/operators/cuda/libraries.h"

#include <optional>

#include "paddle_ops/operators/cuda/blas.h"
#include "paddle_ops/operators/cuda/dnn.h"

namespace paddle_ops::cuda {
namespace {

// Each library starts on first use, since a stream may need neither.
class NvidiaLibraries final : public Libraries {
 public:
  NvidiaLibraries(cudaStream_t stream, bool allow_tf32)
      : stream_(stream), allow_tf32_(allow_tf32) {}

  std::unique_ptr<LibraryCall> Prepare(const ConvSpec& spec,
                                       LibraryEpilogue epilogue) override {
    if (!dnn_) dnn_.emplace(stream_, allow_tf32_);
    return dnn_->Prepare(spec, epilogue);
  }
  std::unique_ptr<LibraryCall> Prepare(const ProductSpec& spec,
                                       LibraryEpilogue epilogue) override {
    if (!blas_) blas_.emplace(stream_, allow_tf32_);
    return blas_->Prepare(spec, epilogue);
  }

 private:
  cudaStream_t stream_;
  bool allow_tf32_;
  std::optional<Dnn> dnn_;
  std::optional<Blas> blas_;
};

}  // namespace

std::unique_ptr<Libraries> OpenLibraries(void* stream, bool allow_tf32) {
  return std::make_unique<NvidiaLibraries>(static_cast<cudaStream_t>(stream),
                                           allow_tf32);
}

}  // namespace paddle_ops::cuda
