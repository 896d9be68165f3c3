#include "paddle_ops/operators/cuda/dnn.h"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

namespace paddle_ops::cuda {
namespace {

constexpr float kOne = 1;
constexpr float kZero = 0;
constexpr size_t kLargestWorkspace = size_t{1} << 30;
constexpr size_t kMostAlgorithms = 4096;

using TensorDescriptor =
    Owned<cudnnTensorDescriptor_t, cudnnDestroyTensorDescriptor>;

std::vector<compute::ConvAxis> AxesOf(const ConvSpec& spec) {
  const compute::ConvShape& s = spec.shape;
  if (spec.rank == 2) return {s.height, s.width};
  return {s.depth, s.height, s.width};
}

// The given values, and then that field of each axis.
std::vector<int> ListOf(std::initializer_list<int64_t> first,
                        const ConvSpec& spec,
                        int64_t compute::ConvAxis::*field) {
  std::vector<int> list(first.begin(), first.end());
  for (const compute::ConvAxis& axis : AxesOf(spec))
    list.push_back(static_cast<int>(axis.*field));
  return list;
}

std::vector<int64_t> KeyOf(const ConvSpec& spec, bool is_fused) {
  const compute::ConvShape& s = spec.shape;
  std::vector<int64_t> key = {s.batch,
                              s.in_channels,
                              s.out_channels,
                              s.groups,
                              static_cast<int64_t>(spec.dtype),
                              spec.transposed,
                              spec.channels_last,
                              is_fused};
  for (const compute::ConvAxis& a : AxesOf(spec))
    key.insert(key.end(), {a.in, a.out, a.kernel, a.stride, a.dilation, a.pad});
  return key;
}

bool FitsInts(const ConvSpec& spec) {
  const compute::ConvShape& s = spec.shape;
  return std::max({s.batch * s.in_channels * s.in_pixels(),
                   s.batch * s.out_channels * s.out_pixels(),
                   s.in_channels / s.groups * s.out_channels * s.taps()}) <=
             kLargestLibraryCount &&
         std::ranges::all_of(AxesOf(spec), [](const compute::ConvAxis& a) {
           return std::max({a.stride, a.dilation, a.span(),
                            std::max(a.in, a.out) + 2 * a.pad}) <=
                  kLargestLibraryCount;
         });
}

cudnnDataType_t DataTypeOf(DType dtype) {
  return dtype == DType::kFloat32   ? CUDNN_DATA_FLOAT
         : dtype == DType::kFloat16 ? CUDNN_DATA_HALF
                                    : CUDNN_DATA_BFLOAT16;
}

cudnnTensorFormat_t FormatOf(const ConvSpec& spec) {
  return spec.channels_last ? CUDNN_TENSOR_NHWC : CUDNN_TENSOR_NCHW;
}

TensorDescriptor DescribeTensor(const ConvSpec& spec,
                                std::span<const int> dims) {
  auto tensor = Make<TensorDescriptor>(cudnnCreateTensorDescriptor);
  Check(cudnnSetTensorNdDescriptorEx(
      tensor.get(), FormatOf(spec), DataTypeOf(spec.dtype),
      static_cast<int>(dims.size()), dims.data()));
  return tensor;
}

// cuDNN's other algorithms transform whole tiles, so one NaN or one huge value
// would spoil outputs outside its window.
bool SumsEachWindow(cudnnConvolutionFwdAlgo_t algorithm) {
  return algorithm <= CUDNN_CONVOLUTION_FWD_ALGO_DIRECT;
}
bool SumsEachWindow(cudnnConvolutionBwdDataAlgo_t algorithm) {
  return algorithm <= CUDNN_CONVOLUTION_BWD_DATA_ALGO_1;
}

}  // namespace

// A transposed convolution is the gradient of one from its output to its input.
class Dnn::Call final : public LibraryCall {
 public:
  Call(cudnnHandle_t handle, const ConvSpec& spec, LibraryEpilogue epilogue)
      : handle_(handle),
        transposed_(spec.transposed),
        filter_(Make<decltype(filter_)>(cudnnCreateFilterDescriptor)),
        convolution_(
            Make<decltype(convolution_)>(cudnnCreateConvolutionDescriptor)) {
    using Axis = compute::ConvAxis;
    const compute::ConvShape& s = spec.shape;
    in_ =
        DescribeTensor(spec, ListOf({s.batch, s.in_channels}, spec, &Axis::in));
    out_ = DescribeTensor(spec,
                          ListOf({s.batch, s.out_channels}, spec, &Axis::out));
    const auto [rows, channels] =
        transposed_ ? std::pair(s.in_channels, s.out_channels)
                    : std::pair(s.out_channels, s.in_channels);
    Check(cudnnSetFilterNdDescriptor(
        filter_.get(), DataTypeOf(spec.dtype), FormatOf(spec), spec.rank + 2,
        ListOf({rows, channels / s.groups}, spec, &Axis::kernel).data()));
    Check(cudnnSetConvolutionNdDescriptor(
        convolution_.get(), spec.rank, ListOf({}, spec, &Axis::pad).data(),
        ListOf({}, spec, &Axis::stride).data(),
        ListOf({}, spec, &Axis::dilation).data(), CUDNN_CROSS_CORRELATION,
        CUDNN_DATA_FLOAT));
    Check(cudnnSetConvolutionGroupCount(convolution_.get(),
                                        static_cast<int>(s.groups)));
    if (epilogue == LibraryEpilogue::kNone) return;
    std::vector<int> bias_dims(spec.rank + 2, 1);
    bias_dims[1] = static_cast<int>(s.out_channels);
    bias_ = DescribeTensor(spec, bias_dims);
    activation_ = Make<decltype(activation_)>(cudnnCreateActivationDescriptor);
    // Our own ReLU also gives 0 for a NaN.
    const bool rectifies = epilogue == LibraryEpilogue::kBiasThenRelu;
    Check(cudnnSetActivationDescriptor(
        activation_.get(),
        rectifies ? CUDNN_ACTIVATION_RELU : CUDNN_ACTIVATION_IDENTITY,
        rectifies ? CUDNN_NOT_PROPAGATE_NAN : CUDNN_PROPAGATE_NAN, 0));
  }

  // `math` is the most rounding that the caller allows.
  std::optional<Algorithm> Choose(cudnnMathType_t math) {
    Check(cudnnSetConvolutionMathType(convolution_.get(), math));
    // With no activation, the fused call takes only this one.
    if (bias_)
      return WithWorkspace(CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM,
                           math);
    int count = 0;
    if (transposed_) {
      std::array<cudnnConvolutionBwdDataAlgoPerf_t,
                 CUDNN_CONVOLUTION_BWD_DATA_ALGO_COUNT>
          ranked{};
      if (!IsSupported(cudnnGetConvolutionBackwardDataAlgorithm_v7(
              handle_, filter_.get(), in_.get(), convolution_.get(), out_.get(),
              ranked.size(), &count, ranked.data())))
        return std::nullopt;
      return FirstUsable(std::span(ranked).first(count), math);
    }
    std::array<cudnnConvolutionFwdAlgoPerf_t, CUDNN_CONVOLUTION_FWD_ALGO_COUNT>
        ranked{};
    if (!IsSupported(cudnnGetConvolutionForwardAlgorithm_v7(
            handle_, in_.get(), filter_.get(), convolution_.get(), out_.get(),
            ranked.size(), &count, ranked.data())))
      return std::nullopt;
    return FirstUsable(std::span(ranked).first(count), math);
  }

  void Use(const Algorithm& algorithm) {
    Check(cudnnSetConvolutionMathType(convolution_.get(), algorithm.math));
    algorithm_ = algorithm;
  }

  size_t workspace_bytes() const override { return algorithm_.workspace_bytes; }

  bool Run(const LibraryOperands& o) override {
    const float* addend_factor = o.addend != nullptr ? &kOne : &kZero;
    if (transposed_)
      return IsSupported(cudnnConvolutionBackwardData(
          handle_, &kOne, filter_.get(), o.weights, in_.get(), o.in,
          convolution_.get(),
          static_cast<cudnnConvolutionBwdDataAlgo_t>(algorithm_.number),
          o.workspace, workspace_bytes(), addend_factor, out_.get(), o.out));
    const auto algorithm =
        static_cast<cudnnConvolutionFwdAlgo_t>(algorithm_.number);
    if (!bias_)
      return IsSupported(cudnnConvolutionForward(
          handle_, &kOne, in_.get(), o.in, filter_.get(), o.weights,
          convolution_.get(), algorithm, o.workspace, workspace_bytes(),
          addend_factor, out_.get(), o.out));
    // The addend may not be null, but is not read where its factor is 0.
    return IsSupported(cudnnConvolutionBiasActivationForward(
        handle_, &kOne, in_.get(), o.in, filter_.get(), o.weights,
        convolution_.get(), algorithm, o.workspace, workspace_bytes(),
        addend_factor, out_.get(), o.addend != nullptr ? o.addend : o.out,
        bias_.get(), o.bias, activation_.get(), out_.get(), o.out));
  }

 private:
  // The heuristic ranks each algorithm with a math type of its own choice.
  template <class Ranking>
  std::optional<Algorithm> FirstUsable(const Ranking& ranked,
                                       cudnnMathType_t allowed) {
    for (const auto& entry : ranked) {
      if (entry.status != CUDNN_STATUS_SUCCESS ||
          entry.determinism != CUDNN_DETERMINISTIC ||
          !SumsEachWindow(entry.algo))
        continue;
      // For float32 its choice could round the operands. For halves it cannot.
      const cudnnMathType_t math =
          allowed == CUDNN_TENSOR_OP_MATH ? entry.mathType : allowed;
      Check(cudnnSetConvolutionMathType(convolution_.get(), math));
      if (const auto algorithm = WithWorkspace(entry.algo, math))
        return algorithm;
    }
    return std::nullopt;
  }

  std::optional<Algorithm> WithWorkspace(int number, cudnnMathType_t math) {
    size_t bytes = 0;
    const cudnnStatus_t status =
        transposed_
            ? cudnnGetConvolutionBackwardDataWorkspaceSize(
                  handle_, filter_.get(), in_.get(), convolution_.get(),
                  out_.get(),
                  static_cast<cudnnConvolutionBwdDataAlgo_t>(number), &bytes)
            : cudnnGetConvolutionForwardWorkspaceSize(
                  handle_, in_.get(), filter_.get(), convolution_.get(),
                  out_.get(), static_cast<cudnnConvolutionFwdAlgo_t>(number),
                  &bytes);
    if (!IsSupported(status) || bytes > kLargestWorkspace) return std::nullopt;
    return Algorithm{number, math, bytes};
  }

  cudnnHandle_t handle_;
  bool transposed_;
  TensorDescriptor in_;
  TensorDescriptor out_;
  Owned<cudnnFilterDescriptor_t, cudnnDestroyFilterDescriptor> filter_;
  Owned<cudnnConvolutionDescriptor_t, cudnnDestroyConvolutionDescriptor>
      convolution_;
  // These two are set if the call has an epilogue.
  TensorDescriptor bias_;
  Owned<cudnnActivationDescriptor_t, cudnnDestroyActivationDescriptor>
      activation_;
  Algorithm algorithm_{};
};

Dnn::Dnn(cudaStream_t stream, bool allow_tf32)
    : allow_tf32_(allow_tf32), handle_(Make<decltype(handle_)>(cudnnCreate)) {
  Check(cudnnSetStream(handle_.get(), stream));
}

std::unique_ptr<LibraryCall> Dnn::Prepare(const ConvSpec& spec,
                                          LibraryEpilogue epilogue) {
  const bool is_fused = epilogue != LibraryEpilogue::kNone;
  if ((is_fused && spec.transposed) || !FitsInts(spec)) return nullptr;
  auto call = std::make_unique<Call>(handle_.get(), spec, epilogue);
  std::vector<int64_t> key = KeyOf(spec, is_fused);
  if (algorithms_.size() >= kMostAlgorithms) algorithms_.clear();
  auto found = algorithms_.find(key);
  if (found == algorithms_.end()) {
    const cudnnMathType_t math = spec.dtype != DType::kFloat32
                                     ? CUDNN_TENSOR_OP_MATH
                                 : allow_tf32_ ? CUDNN_DEFAULT_MATH
                                               : CUDNN_FMA_MATH;
    found = algorithms_.emplace(std::move(key), call->Choose(math)).first;
  }
  if (!found->second) return nullptr;
  call->Use(*found->second);
  return call;
}

}  // namespace paddle_ops::cuda
