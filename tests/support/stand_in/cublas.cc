// The functions of cuBLASLt that need a GPU. They hold each call to its
// documented rules, and compute it on the stand-in. The descriptors are those
// of the real library, which checks them itself. As on an old GPU, there is no
// algorithm for bfloat16 with an epilogue.

#include <cublasLt.h>

#include <array>
#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

#include "paddle_ops/operators/cuda/floats.h"
#include "tests/support/stand_in/library_rules.h"

#define RULE(holds) PADDLE_OPS_RULE(holds, CUBLAS_STATUS_INVALID_VALUE)

struct cublasLtContext {};

namespace paddle_ops::stand_in {
namespace {

template <class T, class Getter, class Descriptor, class Attribute>
T Get(Getter get, Descriptor descriptor, Attribute attribute) {
  T value{};
  size_t written = 0;
  if (get(descriptor, attribute, &value, sizeof(value), &written) !=
      CUBLAS_STATUS_SUCCESS)
    Fail(ErrorCode::kInternal, "the stand-in cannot read attribute ",
         static_cast<int>(attribute));
  return value;
}

// A batch of column-major matrices, as the product sees it.
struct Matrices {
  Matrices(cublasLtMatrixLayout_t layout, bool transposes) {
    const auto get = cublasLtMatrixLayoutGetAttribute;
    type = Get<uint32_t>(get, layout, CUBLASLT_MATRIX_LAYOUT_TYPE);
    rows = Get<int64_t>(get, layout, CUBLASLT_MATRIX_LAYOUT_ROWS);
    columns = Get<int64_t>(get, layout, CUBLASLT_MATRIX_LAYOUT_COLS);
    column_step = Get<int64_t>(get, layout, CUBLASLT_MATRIX_LAYOUT_LD);
    count = Get<int32_t>(get, layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT);
    step =
        Get<int64_t>(get, layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET);
    is_valid = rows > 0 && columns > 0 && column_step >= rows && count > 0 &&
               count <= 65535 &&
               Get<int32_t>(get, layout, CUBLASLT_MATRIX_LAYOUT_ORDER) ==
                   CUBLASLT_ORDER_COL;
    if (!transposes) return;
    std::swap(rows, columns);
    std::swap(row_step, column_step);
  }

  DType dtype() const {
    return type == CUDA_R_32F   ? DType::kFloat32
           : type == CUDA_R_16F ? DType::kFloat16
                                : DType::kBFloat16;
  }
  int64_t At(int64_t matrix, int64_t row, int64_t column) const {
    return matrix * step + row * row_step + column * column_step;
  }
  bool AreAt(const void* data, uint64_t alignment) const {
    return IsAllocated(data, (At(count - 1, rows - 1, columns - 1) + 1) *
                                 SizeOf(dtype())) &&
           IsAligned(data, alignment) &&
           (count == 1 || step * SizeOf(dtype()) % alignment == 0);
  }
  // One matrix, column after column.
  std::vector<float> Read(const void* data, int64_t matrix, bool rounds) const {
    std::vector<float> values(rows * columns);
    for (int64_t i = 0; i < std::ssize(values); ++i) {
      const float value =
          cuda::FloatReader{data, dtype()}[At(matrix, i % rows, i / rows)];
      values[i] = rounds ? AsTensorCoresRead(value) : value;
    }
    return values;
  }

  uint32_t type;
  int64_t rows;
  int64_t columns;
  int64_t row_step = 1;
  int64_t column_step;
  int64_t count;
  int64_t step;
  bool is_valid;
};

struct Problem {
  template <class T>
  static T Option(cublasLtMatmulDesc_t product,
                  cublasLtMatmulDescAttributes_t attribute) {
    return Get<T>(cublasLtMatmulDescGetAttribute, product, attribute);
  }
  Problem(cublasLtMatmulDesc_t product,
          const std::array<cublasLtMatrixLayout_t, 4>& layouts)
      : a(layouts[0],
          Option<int32_t>(product, CUBLASLT_MATMUL_DESC_TRANSA) != CUBLAS_OP_N),
        b(layouts[1],
          Option<int32_t>(product, CUBLASLT_MATMUL_DESC_TRANSB) != CUBLAS_OP_N),
        c(layouts[2], false),
        d(layouts[3], false),
        compute_type(
            Option<int32_t>(product, CUBLASLT_MATMUL_DESC_COMPUTE_TYPE)),
        scale_type(Option<int32_t>(product, CUBLASLT_MATMUL_DESC_SCALE_TYPE)),
        epilogue(Option<uint32_t>(product, CUBLASLT_MATMUL_DESC_EPILOGUE)),
        bias(Option<const void*>(product, CUBLASLT_MATMUL_DESC_BIAS_POINTER)) {}

  bool has_bias() const { return (epilogue & CUBLASLT_EPILOGUE_BIAS) != 0; }
  cublasStatus_t Check() const {
    for (const Matrices* each : {&a, &b, &c, &d})
      RULE(each->is_valid && each->type == d.type && each->count == d.count);
    RULE(a.columns == b.rows && a.rows == d.rows && b.columns == d.columns);
    RULE(c.rows == d.rows && c.columns == d.columns);
    RULE(d.count == 1 || d.step >= d.rows * d.columns);
    RULE(scale_type == CUDA_R_32F);
    RULE(
        compute_type == CUBLAS_COMPUTE_32F ||
        (compute_type == CUBLAS_COMPUTE_32F_FAST_TF32 && d.type == CUDA_R_32F));
    RULE(has_bias() == (bias != nullptr));
    return CUBLAS_STATUS_SUCCESS;
  }

  void Multiply(float alpha, const void* left, const void* right, float beta,
                const void* addend, void* out) const {
    const bool rounds = compute_type == CUBLAS_COMPUTE_32F_FAST_TF32;
    for (int64_t matrix = 0; matrix < d.count; ++matrix) {
      const std::vector<float> x = a.Read(left, matrix, rounds);
      const std::vector<float> y = b.Read(right, matrix, rounds);
      for (int64_t column = 0; column < d.columns; ++column) {
        std::vector<double> sums(d.rows);
        for (int64_t k = 0; k < b.rows; ++k) {
          const double factor = y[column * b.rows + k];
          for (int64_t row = 0; row < d.rows; ++row)
            sums[row] += factor * x[k * d.rows + row];
        }
        for (int64_t row = 0; row < d.rows; ++row) {
          double sum = alpha * sums[row];
          if (beta != 0)
            sum += beta * cuda::FloatReader{
                              addend, c.dtype()}[c.At(matrix, row, column)];
          if (has_bias()) sum += cuda::FloatReader{bias, d.dtype()}[row];
          if ((epilogue & CUBLASLT_EPILOGUE_RELU) != 0 && !(sum > 0)) sum = 0;
          cuda::FloatWriter{out, d.dtype()}.Set(d.At(matrix, row, column),
                                                static_cast<float>(sum));
        }
      }
    }
  }

  Matrices a;
  Matrices b;
  Matrices c;
  Matrices d;
  int32_t compute_type;
  int32_t scale_type;
  uint32_t epilogue;
  const void* bias;
};

}  // namespace

extern "C" {

cublasStatus_t cublasLtCreate(cublasLtHandle_t* handle) {
  *handle = new cublasLtContext();
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle) {
  delete handle;
  return CUBLAS_STATUS_SUCCESS;
}

// The algorithm needs all the alignment that it was promised, which it records.
cublasStatus_t cublasLtMatmulAlgoGetHeuristic(
    cublasLtHandle_t /*handle*/, cublasLtMatmulDesc_t product,
    cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b,
    cublasLtMatrixLayout_t c, cublasLtMatrixLayout_t d,
    cublasLtMatmulPreference_t preference, int wanted,
    cublasLtMatmulHeuristicResult_t results[], int* count) {
  Increment(&Counts::library_queries);
  const Problem problem(product, {a, b, c, d});
  const auto get = cublasLtMatmulPreferenceGetAttribute;
  RULE(problem.Check() == CUBLAS_STATUS_SUCCESS && wanted > 0);
  RULE(Get<uint64_t>(get, preference,
                     CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES) >=
       kWorkspaceBytes);
  RULE(Get<uint32_t>(get, preference,
                     CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK) ==
       CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE);
  *count = 0;
  if (problem.has_bias() && problem.d.type == CUDA_R_16BF)
    return CUBLAS_STATUS_NOT_SUPPORTED;
  results[(*count)++] = {
      .algo = {{Get<uint32_t>(get, preference,
                              CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES),
                Get<uint32_t>(get, preference,
                              CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES),
                Get<uint32_t>(get, preference,
                              CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES),
                Get<uint32_t>(get, preference,
                              CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES),
                uint64_t{1} << std::countr_zero(
                    reinterpret_cast<uintptr_t>(problem.bias) | 256)}},
      .workspaceSize = kWorkspaceBytes};
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmul(
    cublasLtHandle_t /*handle*/, cublasLtMatmulDesc_t product,
    const void* alpha, const void* a, cublasLtMatrixLayout_t a_layout,
    const void* b, cublasLtMatrixLayout_t b_layout, const void* beta,
    const void* c, cublasLtMatrixLayout_t c_layout, void* d,
    cublasLtMatrixLayout_t d_layout, const cublasLtMatmulAlgo_t* algorithm,
    void* workspace, size_t workspace_bytes, cudaStream_t stream) {
  const Problem problem(product, {a_layout, b_layout, c_layout, d_layout});
  const uint64_t* alignments = algorithm->data;
  RULE(problem.Check() == CUBLAS_STATUS_SUCCESS &&
       IsWorkspace(workspace, workspace_bytes));
  RULE(problem.a.AreAt(a, alignments[0]) && problem.b.AreAt(b, alignments[1]));
  RULE(problem.c.AreAt(c, alignments[2]) && problem.d.AreAt(d, alignments[3]));
  RULE(d != a && d != b && (c != d || c_layout == d_layout));
  RULE(!problem.has_bias() ||
       (IsAligned(problem.bias, alignments[4]) &&
        IsAllocated(problem.bias, problem.d.rows * SizeOf(problem.d.dtype()))));
  QueueLibraryCall(stream, workspace,
                   [=, factor = *static_cast<const float*>(alpha),
                    c_factor = *static_cast<const float*>(beta)] {
                     problem.Multiply(factor, a, b, c_factor, c, d);
                   });
  return CUBLAS_STATUS_SUCCESS;
}

}  // extern "C"

}  // namespace paddle_ops::stand_in
