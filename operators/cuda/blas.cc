#include "paddle_ops/operators/cuda/blas.h"

#include <algorithm>
#include <cstdint>

namespace paddle_ops::cuda {
namespace {

// This is what NVIDIA recommends for its largest GPUs.
constexpr uint64_t kLargestWorkspace = uint64_t{32} << 20;
// Its kernels count a batch in the last dim of their grid.
constexpr int64_t kLargestBatch = 65535;

using Layout = Owned<cublasLtMatrixLayout_t, cublasLtMatrixLayoutDestroy>;

// The type of `value` must be the one that the attribute is documented with.
template <class Setter, class Owner, class Attribute, class T>
void Set(Setter set, const Owner& owner, Attribute attribute, T value) {
  Check(set(owner.get(), attribute, &value, sizeof(value)));
}

// It describes row-major matrices, which cuBLAS reads as their transposes.
Layout Describe(const ProductSpec& spec, int64_t rows, int64_t columns,
                int64_t step) {
  const cudaDataType type = spec.dtype == DType::kFloat32   ? CUDA_R_32F
                            : spec.dtype == DType::kFloat16 ? CUDA_R_16F
                                                            : CUDA_R_16BF;
  auto layout =
      Make<Layout>(cublasLtMatrixLayoutCreate, type, columns, rows, columns);
  if (spec.count == 1) return layout;
  Set(cublasLtMatrixLayoutSetAttribute, layout,
      CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, static_cast<int32_t>(spec.count));
  Set(cublasLtMatrixLayoutSetAttribute, layout,
      CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, step);
  return layout;
}

// The transpose of a b is b' a', so cuBLAS gets the operands in that order.
class ProductCall final : public LibraryCall {
 public:
  ProductCall(cublasLtHandle_t handle, cudaStream_t stream,
              const ProductSpec& spec, LibraryEpilogue epilogue,
              bool allow_tf32)
      : handle_(handle),
        stream_(stream),
        alpha_(spec.alpha),
        product_(
            Make<decltype(product_)>(cublasLtMatmulDescCreate,
                                     allow_tf32 && spec.dtype == DType::kFloat32
                                         ? CUBLAS_COMPUTE_32F_FAST_TF32
                                         : CUBLAS_COMPUTE_32F,
                                     CUDA_R_32F)) {
    const compute::MatMulSize& s = spec.size;
    a_ = s.transpose_a ? Describe(spec, s.depth, s.rows, spec.a_step)
                       : Describe(spec, s.rows, s.depth, spec.a_step);
    b_ = s.transpose_b ? Describe(spec, s.columns, s.depth, spec.b_step)
                       : Describe(spec, s.depth, s.columns, spec.b_step);
    out_ = Describe(spec, s.rows, s.columns, s.rows * s.columns);
    SetOption(CUBLASLT_MATMUL_DESC_TRANSA,
              int32_t{s.transpose_b ? CUBLAS_OP_T : CUBLAS_OP_N});
    SetOption(CUBLASLT_MATMUL_DESC_TRANSB,
              int32_t{s.transpose_a ? CUBLAS_OP_T : CUBLAS_OP_N});
    if (epilogue == LibraryEpilogue::kNone) return;
    SetOption(CUBLASLT_MATMUL_DESC_EPILOGUE,
              uint32_t{epilogue == LibraryEpilogue::kBias
                           ? CUBLASLT_EPILOGUE_BIAS
                           : CUBLASLT_EPILOGUE_RELU_BIAS});
    // The heuristic reads the bias's alignment from its address, and no more.
    SetOption(CUBLASLT_MATMUL_DESC_BIAS_POINTER, uintptr_t{spec.alignment});
  }

  // Returns whether there is an algorithm.
  bool Choose(uint32_t alignment) {
    const auto preference = Make<
        Owned<cublasLtMatmulPreference_t, cublasLtMatmulPreferenceDestroy>>(
        cublasLtMatmulPreferenceCreate);
    const auto prefer = [&](cublasLtMatmulPreferenceAttributes_t attribute,
                            auto value) {
      Set(cublasLtMatmulPreferenceSetAttribute, preference, attribute, value);
    };
    prefer(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, kLargestWorkspace);
    // The other schemes round partial sums to the type of the result.
    prefer(CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK,
           uint32_t{CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE});
    for (const auto operand : {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES,
                               CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES,
                               CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES,
                               CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES})
      prefer(operand, alignment);
    int count = 0;
    return IsSupported(cublasLtMatmulAlgoGetHeuristic(
               handle_, product_.get(), b_.get(), a_.get(), out_.get(),
               out_.get(), preference.get(), 1, &choice_, &count)) &&
           count > 0;
  }

  size_t workspace_bytes() const override { return choice_.workspaceSize; }

  bool Run(const LibraryOperands& o) override {
    if (o.bias != nullptr) SetOption(CUBLASLT_MATMUL_DESC_BIAS_POINTER, o.bias);
    const float beta = o.addend != nullptr ? 1 : 0;
    return IsSupported(cublasLtMatmul(
        handle_, product_.get(), &alpha_, o.weights, b_.get(), o.in, a_.get(),
        &beta, o.addend != nullptr ? o.addend : o.out, out_.get(), o.out,
        out_.get(), &choice_.algo, o.workspace, workspace_bytes(), stream_));
  }

 private:
  template <class T>
  void SetOption(cublasLtMatmulDescAttributes_t attribute, T value) {
    Set(cublasLtMatmulDescSetAttribute, product_, attribute, value);
  }

  cublasLtHandle_t handle_;
  cudaStream_t stream_;
  float alpha_;
  Owned<cublasLtMatmulDesc_t, cublasLtMatmulDescDestroy> product_;
  Layout a_;
  Layout b_;
  Layout out_;
  cublasLtMatmulHeuristicResult_t choice_{};
};

}  // namespace

Blas::Blas(cudaStream_t stream, bool allow_tf32)
    : stream_(stream),
      allow_tf32_(allow_tf32),
      handle_(Make<decltype(handle_)>(cublasLtCreate)) {}

std::unique_ptr<LibraryCall> Blas::Prepare(const ProductSpec& spec,
                                           LibraryEpilogue epilogue) {
  const compute::MatMulSize& s = spec.size;
  if (spec.count > kLargestBatch ||
      std::max({s.rows, s.depth, s.columns}) > kLargestLibraryCount)
    return nullptr;
  auto call = std::make_unique<ProductCall>(handle_.get(), stream_, spec,
                                            epilogue, allow_tf32_);
  if (!call->Choose(spec.alignment)) return nullptr;
  return call;
}

}  // namespace paddle_ops::cuda
