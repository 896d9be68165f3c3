// The functions of cuDNN that need a GPU. They hold each call to cuDNN's
// documented rules, and compute it on the stand-in. The descriptors are those
// of the real library, which checks them itself.
//
// The heuristic ranks first what the module must not take. As an old GPU does,
// this one lacks some things: any bfloat16 in three axes, and a fused call with
// groups, which it admits only when that runs.

#include <cudnn.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "paddle_ops/operators/cuda/floats.h"
#include "tests/support/stand_in/library_rules.h"

#define RULE(holds) PADDLE_OPS_RULE(holds, CUDNN_STATUS_BAD_PARAM)

struct cudnnContext {
  cudaStream_t stream = nullptr;
};

namespace paddle_ops::stand_in {
namespace {

// Images have a depth of 1, so that all have five dims.
constexpr int kRank = 5;

struct Array {
  explicit Array(cudnnTensorDescriptor_t tensor) {
    cudnnGetTensorNdDescriptor(tensor, kRank, &type, &rank, dims.data(),
                               strides.data());
    AddDepth();
  }
  explicit Array(cudnnFilterDescriptor_t filter) {
    cudnnTensorFormat_t format{};
    cudnnGetFilterNdDescriptor(filter, kRank, &type, &format, &rank,
                               dims.data());
    AddDepth();
    strides = PackedStrides(format == CUDNN_TENSOR_NHWC);
  }
  void AddDepth() {
    if (rank == kRank) return;
    dims = {dims[0], dims[1], 1, dims[2], dims[3]};
    strides = {strides[0], strides[1], strides[2] * dims[3], strides[2],
               strides[3]};
  }
  std::array<int, kRank> PackedStrides(bool channels_last) const {
    const int step = channels_last ? dims[1] : 1;
    return {dims[1] * pixels(), channels_last ? 1 : pixels(),
            dims[3] * dims[4] * step, dims[4] * step, step};
  }
  bool Is(bool channels_last) const {
    for (int d = 0; d < kRank; ++d) {
      if (dims[d] > 1 && strides[d] != PackedStrides(channels_last)[d])
        return false;
    }
    return true;
  }

  int pixels() const { return dims[2] * dims[3] * dims[4]; }
  int count() const { return dims[0] * dims[1] * pixels(); }
  DType dtype() const {
    return type == CUDNN_DATA_FLOAT  ? DType::kFloat32
           : type == CUDNN_DATA_HALF ? DType::kFloat16
                                     : DType::kBFloat16;
  }
  bool IsAt(const void* data) const {
    return IsAllocated(data, count() * SizeOf(dtype())) && IsAligned(data, 16);
  }
  // `i` counts the elements with the channels first.
  int Offset(int i) const {
    return i / pixels() / dims[1] * strides[0] +
           i / pixels() % dims[1] * strides[1] +
           i % pixels() * (Is(false) ? 1 : dims[1]);
  }
  std::vector<float> Read(const void* data, bool rounds = false) const {
    std::vector<float> values(count());
    const bool is_in_order = Is(false);
    for (int i = 0; i < count(); ++i) {
      const float value =
          cuda::FloatReader{data, dtype()}[is_in_order ? i : Offset(i)];
      values[i] = rounds ? AsTensorCoresRead(value) : value;
    }
    return values;
  }
  void Write(const std::vector<float>& values, void* data) const {
    const bool is_in_order = Is(false);
    for (int i = 0; i < count(); ++i)
      cuda::FloatWriter{data, dtype()}.Set(is_in_order ? i : Offset(i),
                                           values[i]);
  }

  cudnnDataType_t type{};
  int rank = 0;
  std::array<int, kRank> dims{};
  std::array<int, kRank> strides{};
};

// A convolution from x to y.
struct Problem {
  Problem(cudnnTensorDescriptor_t from, cudnnFilterDescriptor_t filter,
          cudnnConvolutionDescriptor_t convolution, cudnnTensorDescriptor_t to)
      : x(from), w(filter), y(to) {
    const int skipped = kRank - x.rank;
    cudnnGetConvolutionNdDescriptor(convolution, x.rank - 2, &axes,
                                    &pads[skipped], &strides[skipped],
                                    &dilations[skipped], &mode, &compute_type);
    cudnnGetConvolutionGroupCount(convolution, &groups);
    cudnnGetConvolutionMathType(convolution, &math);
    std::array<int, kRank> dims{};
    gives_dims_of_y =
        cudnnGetConvolutionNdForwardOutputDim(convolution, from, filter, x.rank,
                                              dims.data()) ==
            CUDNN_STATUS_SUCCESS &&
        dims[0] == y.dims[0] && dims[1] == y.dims[1] &&
        std::equal(&dims[2], &dims[2] + axes, &y.dims[2 + skipped]);
  }

  cudnnStatus_t Check() const {
    RULE(x.rank >= 4 && x.rank == w.rank && x.rank == y.rank &&
         x.rank == axes + 2);
    RULE(x.type == w.type && x.type == y.type &&
         compute_type == CUDNN_DATA_FLOAT);
    RULE(x.dims[1] == w.dims[1] * groups && y.dims[1] % groups == 0);
    RULE(gives_dims_of_y && mode == CUDNN_CROSS_CORRELATION);
    RULE((x.Is(false) && w.Is(false) && y.Is(false)) ||
         (x.Is(true) && w.Is(true) && y.Is(true)));
    return axes == 3 && x.type == CUDNN_DATA_BFLOAT16
               ? CUDNN_STATUS_NOT_SUPPORTED_ARCH_MISMATCH
               : CUDNN_STATUS_SUCCESS;
  }
  bool rounds() const {
    return x.type == CUDNN_DATA_FLOAT && math != CUDNN_FMA_MATH;
  }

  // Calls join(index in x, in w, in y, count) for each row of each tap.
  template <class Join>
  void ForEachRow(const Join& join) const {
    for (int plane = 0; plane < y.dims[0] * y.dims[1]; ++plane) {
      const int k = plane % y.dims[1];
      const int first =
          plane / y.dims[1] * x.dims[1] + k / (y.dims[1] / groups) * w.dims[1];
      for (int i = 0; i < w.dims[1] * w.pixels(); ++i) {
        const int tap = i % w.pixels();
        const int left = tap % w.dims[4] * dilations[2] - pads[2];
        const int begin = left < 0 ? (strides[2] - 1 - left) / strides[2] : 0;
        const int end = std::min(
            y.dims[4], (x.dims[4] - left + strides[2] - 1) / strides[2]);
        for (int row = 0; row < y.dims[2] * y.dims[3] && begin < end; ++row) {
          const int z = row / y.dims[3] * strides[0] - pads[0] +
                        tap / w.dims[4] / w.dims[3] * dilations[0];
          const int v = row % y.dims[3] * strides[1] - pads[1] +
                        tap / w.dims[4] % w.dims[3] * dilations[1];
          if (z < 0 || z >= x.dims[2] || v < 0 || v >= x.dims[3]) continue;
          join((first + i / w.pixels()) * x.pixels() +
                   (z * x.dims[3] + v) * x.dims[4] + left + begin * strides[2],
               k * w.dims[1] * w.pixels() + i,
               plane * y.pixels() + row * y.dims[4] + begin, end - begin);
        }
      }
    }
  }

  // The addend is read only if its factor is not 0.
  std::vector<float> Convolve(bool backward, const void* in, const void* filter,
                              float factor, const void* addend) const {
    const Array& result = backward ? x : y;
    const std::vector<float> from = (backward ? y : x).Read(in, rounds());
    const std::vector<float> weights = w.Read(filter, rounds());
    std::vector<float> sums =
        factor != 0 ? result.Read(addend) : std::vector<float>(result.count());
    const int step = strides[2];
    ForEachRow([&](int in_x, int in_w, int in_y, int count) {
      const float weight = weights[in_w];
      float* to = &sums[backward ? in_x : in_y];
      const float* terms = &from[backward ? in_y : in_x];
      for (int i = 0; i < count; ++i)
        to[backward ? i * step : i] += weight * terms[backward ? i : i * step];
    });
    return sums;
  }

  Array x;
  Array w;
  Array y;
  int axes = 0;
  std::array<int, 3> pads = {0, 0, 0};
  std::array<int, 3> strides = {1, 1, 1};
  std::array<int, 3> dilations = {1, 1, 1};
  int groups = 1;
  cudnnConvolutionMode_t mode{};
  cudnnDataType_t compute_type{};
  cudnnMathType_t math{};
  bool gives_dims_of_y = false;
};

bool IsFactor(const void* factor, float value) {
  return *static_cast<const float*>(factor) == value;
}

cudnnStatus_t CheckRun(const Problem& problem, cudnnHandle_t handle,
                       const void* alpha, const void* beta, const void* x,
                       const void* w, const void* y, const void* workspace,
                       size_t workspace_bytes) {
  RULE(handle->stream != nullptr && IsWorkspace(workspace, workspace_bytes));
  RULE(IsFactor(alpha, 1) && (IsFactor(beta, 0) || IsFactor(beta, 1)));
  RULE(problem.x.IsAt(x) && problem.w.IsAt(w) && problem.y.IsAt(y) && x != y);
  return problem.Check();
}

template <class Entry, size_t N>
cudnnStatus_t Rank(const Problem& problem, const std::array<Entry, N>& ranking,
                   int wanted, int* count, Entry* ranked) {
  Increment(&Counts::library_queries);
  *count = std::min<int>(wanted, N);
  std::copy_n(ranking.begin(), *count, ranked);
  return problem.Check();
}

}  // namespace

extern "C" {

cudnnStatus_t cudnnCreate(cudnnHandle_t* handle) {
  *handle = new cudnnContext();
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnDestroy(cudnnHandle_t handle) {
  delete handle;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnSetStream(cudnnHandle_t handle, cudaStream_t stream) {
  handle->stream = stream;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnGetConvolutionForwardAlgorithm_v7(
    cudnnHandle_t /*handle*/, cudnnTensorDescriptor_t x,
    cudnnFilterDescriptor_t w, cudnnConvolutionDescriptor_t convolution,
    cudnnTensorDescriptor_t y, int wanted, int* count,
    cudnnConvolutionFwdAlgoPerf_t* ranked) {
  constexpr std::array<cudnnConvolutionFwdAlgoPerf_t, 3> kRanking = {
      {{.algo = CUDNN_CONVOLUTION_FWD_ALGO_WINOGRAD,
        .determinism = CUDNN_DETERMINISTIC},
       {.algo = CUDNN_CONVOLUTION_FWD_ALGO_DIRECT,
        .status = CUDNN_STATUS_NOT_SUPPORTED,
        .determinism = CUDNN_DETERMINISTIC},
       {.algo = CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM,
        .determinism = CUDNN_DETERMINISTIC,
        .mathType = CUDNN_TENSOR_OP_MATH_ALLOW_CONVERSION}}};
  return Rank({x, w, convolution, y}, kRanking, wanted, count, ranked);
}

cudnnStatus_t cudnnGetConvolutionBackwardDataAlgorithm_v7(
    cudnnHandle_t /*handle*/, cudnnFilterDescriptor_t w,
    cudnnTensorDescriptor_t y, cudnnConvolutionDescriptor_t convolution,
    cudnnTensorDescriptor_t x, int wanted, int* count,
    cudnnConvolutionBwdDataAlgoPerf_t* ranked) {
  constexpr std::array<cudnnConvolutionBwdDataAlgoPerf_t, 3> kRanking = {
      {{.algo = CUDNN_CONVOLUTION_BWD_DATA_ALGO_FFT,
        .determinism = CUDNN_DETERMINISTIC},
       {.algo = CUDNN_CONVOLUTION_BWD_DATA_ALGO_0,
        .determinism = CUDNN_NON_DETERMINISTIC},
       {.algo = CUDNN_CONVOLUTION_BWD_DATA_ALGO_1,
        .determinism = CUDNN_DETERMINISTIC,
        .mathType = CUDNN_TENSOR_OP_MATH_ALLOW_CONVERSION}}};
  return Rank({x, w, convolution, y}, kRanking, wanted, count, ranked);
}

cudnnStatus_t cudnnGetConvolutionForwardWorkspaceSize(
    cudnnHandle_t /*handle*/, cudnnTensorDescriptor_t x,
    cudnnFilterDescriptor_t w, cudnnConvolutionDescriptor_t convolution,
    cudnnTensorDescriptor_t y, cudnnConvolutionFwdAlgo_t /*algorithm*/,
    size_t* bytes) {
  Increment(&Counts::library_queries);
  *bytes = kWorkspaceBytes;
  return Problem(x, w, convolution, y).Check();
}

cudnnStatus_t cudnnGetConvolutionBackwardDataWorkspaceSize(
    cudnnHandle_t handle, cudnnFilterDescriptor_t w, cudnnTensorDescriptor_t y,
    cudnnConvolutionDescriptor_t convolution, cudnnTensorDescriptor_t x,
    cudnnConvolutionBwdDataAlgo_t /*algorithm*/, size_t* bytes) {
  return cudnnGetConvolutionForwardWorkspaceSize(handle, x, w, convolution, y,
                                                 {}, bytes);
}

cudnnStatus_t cudnnConvolutionForward(
    cudnnHandle_t handle, const void* alpha, cudnnTensorDescriptor_t x_desc,
    const void* x, cudnnFilterDescriptor_t w_desc, const void* w,
    cudnnConvolutionDescriptor_t convolution,
    cudnnConvolutionFwdAlgo_t algorithm, void* workspace,
    size_t workspace_bytes, const void* beta, cudnnTensorDescriptor_t y_desc,
    void* y) {
  const Problem problem(x_desc, w_desc, convolution, y_desc);
  RULE(algorithm == CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM);
  RULE(CheckRun(problem, handle, alpha, beta, x, w, y, workspace,
                workspace_bytes) == CUDNN_STATUS_SUCCESS);
  QueueLibraryCall(handle->stream, workspace,
                   [=, factor = *static_cast<const float*>(beta)] {
                     problem.y.Write(problem.Convolve(false, x, w, factor, y),
                                     y);
                   });
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnConvolutionBackwardData(
    cudnnHandle_t handle, const void* alpha, cudnnFilterDescriptor_t w_desc,
    const void* w, cudnnTensorDescriptor_t y_desc, const void* y,
    cudnnConvolutionDescriptor_t convolution,
    cudnnConvolutionBwdDataAlgo_t algorithm, void* workspace,
    size_t workspace_bytes, const void* beta, cudnnTensorDescriptor_t x_desc,
    void* x) {
  const Problem problem(x_desc, w_desc, convolution, y_desc);
  RULE(algorithm == CUDNN_CONVOLUTION_BWD_DATA_ALGO_1);
  RULE(CheckRun(problem, handle, alpha, beta, x, w, y, workspace,
                workspace_bytes) == CUDNN_STATUS_SUCCESS);
  QueueLibraryCall(handle->stream, workspace,
                   [=, factor = *static_cast<const float*>(beta)] {
                     problem.x.Write(problem.Convolve(true, y, w, factor, x),
                                     x);
                   });
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnConvolutionBiasActivationForward(
    cudnnHandle_t handle, const void* alpha, cudnnTensorDescriptor_t x_desc,
    const void* x, cudnnFilterDescriptor_t w_desc, const void* w,
    cudnnConvolutionDescriptor_t convolution,
    cudnnConvolutionFwdAlgo_t algorithm, void* workspace,
    size_t workspace_bytes, const void* z_factor,
    cudnnTensorDescriptor_t z_desc, const void* z,
    cudnnTensorDescriptor_t bias_desc, const void* bias,
    cudnnActivationDescriptor_t activation, cudnnTensorDescriptor_t y_desc,
    void* y) {
  const Problem problem(x_desc, w_desc, convolution, y_desc);
  const Array addend(z_desc);
  const Array biases(bias_desc);
  cudnnActivationMode_t mode{};
  cudnnNanPropagation_t nans{};
  double coefficient = 0;
  cudnnGetActivationDescriptor(activation, &mode, &nans, &coefficient);
  RULE(mode == CUDNN_ACTIVATION_RELU || mode == CUDNN_ACTIVATION_IDENTITY);
  RULE(algorithm == CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM);
  RULE(CheckRun(problem, handle, alpha, z_factor, x, w, y, workspace,
                workspace_bytes) == CUDNN_STATUS_SUCCESS);
  RULE(addend.dims == problem.y.dims && addend.type == problem.y.type &&
       addend.IsAt(z));
  RULE(biases.rank == problem.y.rank && biases.type == problem.y.type &&
       biases.IsAt(bias));
  RULE(biases.count() == problem.y.dims[1] &&
       biases.dims[1] == biases.count() && biases.strides[1] == 1);
  if (problem.groups > 1) return CUDNN_STATUS_NOT_SUPPORTED;
  QueueLibraryCall(
      handle->stream, workspace,
      [=, factor = *static_cast<const float*>(z_factor)] {
        std::vector<float> sums = problem.Convolve(false, x, w, factor, z);
        const std::vector<float> shifts = biases.Read(bias);
        for (size_t i = 0; i < sums.size(); ++i) {
          const float sum =
              sums[i] + shifts[i / problem.y.pixels() % shifts.size()];
          const bool is_cut =
              nans == CUDNN_PROPAGATE_NAN ? sum < 0 : !(sum > 0);
          sums[i] = mode == CUDNN_ACTIVATION_RELU && is_cut ? 0 : sum;
        }
        problem.y.Write(sums, y);
      });
  return CUDNN_STATUS_SUCCESS;
}

}  // extern "C"

}  // namespace paddle_ops::stand_in
