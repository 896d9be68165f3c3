#include <algorithm>
#include <cstdint>
#include <memory>
#include <numeric>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/binary.h"
#include "paddle_ops/operators/compute/gemm.h"
#include "paddle_ops/operators/compute/vendor.h"
#include "paddle_ops/operators/device/dispatch.h"
#include "paddle_ops/operators/math/activation_rules.h"
#include "paddle_ops/operators/math/scalar_math.h"
#include "paddle_ops/operators/nn/residual.h"
#include "paddle_ops/operators/tensor/broadcast.h"

namespace paddle_ops {
namespace {

// By the device's kernel, the vendor's or ours.
template <class T>
void Product(KernelContext& c, const compute::MatMulSize& size, const T* a,
             const T* b, T* out) {
  if constexpr (std::is_same_v<T, float>) {
    if (c.on_device()) return device::MatMul(c, {size, a, b, out});
    if (c.vendor() != nullptr && size.rows * size.depth * size.columns > 0)
      return c.vendor()->MatMul(size, a, b, out, c.pool().size());
  }
  compute::MatMul(size, a, b, out, c.pool());
}

struct MatMul {
  struct Plan {
    compute::MatMulSize size;
    compute::StridedLoop<3> batches;
  };

  bool is_old = false;
  Input x;
  Input y;
  Output out;
  bool transpose_x = false;
  bool transpose_y = false;
  float alpha = 1;
  bool scalar = false;

  void Describe(Schema& s) {
    s.In("X", x);
    s.In("Y", y);
    s.Out("Out", out);
    s.Attr(is_old ? "transpose_X" : "trans_x", transpose_x);
    s.Attr(is_old ? "transpose_Y" : "trans_y", transpose_y);
    if (is_old) s.Attr("alpha", alpha);
  }
  void Bind(BindContext& c) { scalar = c.DeclaresScalar("Out"); }
  Plan Infer(InferContext& c) const {
    c.RequireSameDType(x, y);
    Require(c[x].rank() > 0 && c[y].rank() > 0, "an operand has rank 0");
    // A vector is a row on the left and a column on the right.
    const bool x_is_vector = c[x].rank() == 1;
    const bool y_is_vector = c[y].rank() == 1;
    compute::MatMulSize size{x_is_vector ? 1 : c[x].dim(transpose_x ? -1 : -2),
                             c[x].dim(transpose_x && !x_is_vector ? -2 : -1),
                             y_is_vector ? 1 : c[y].dim(transpose_y ? -2 : -1),
                             transpose_x && !x_is_vector,
                             transpose_y && !y_is_vector};
    const int64_t other_depth = c[y].dim(transpose_y || y_is_vector ? -1 : -2);
    Require(size.depth == other_depth, "the inner dims differ: ", size.depth,
            " and ", other_depth);
    const Shape x_batch = c[x].shape().Slice(0, std::max(c[x].rank() - 2, 0));
    const Shape y_batch = c[y].shape().Slice(0, std::max(c[y].rank() - 2, 0));
    const Shape batch = BroadcastShapes(x_batch, y_batch);
    Shape shape = batch;
    if (!x_is_vector) shape.push_back(size.rows);
    if (!y_is_vector) shape.push_back(size.columns);
    c.Set(out, c[x].dtype(), shape.rank() == 0 && !scalar ? Shape{1} : shape,
          x);
    c.SetFlops(2 * static_cast<double>(shape.NumElements()) *
               static_cast<double>(size.depth));
    if (y_batch.NumElements() == 1 && !size.transpose_a) {
      size.rows *= batch.NumElements();
      return {size};
    }
    return {size, BroadcastLoop(batch, x_batch, y_batch)};
  }
  // One call for each run of batches that are evenly spaced.
  void RunOnDevice(KernelContext& c, const Plan& plan) const {
    const compute::MatMulSize& size = plan.size;
    const std::array cells = {size.rows * size.columns, size.rows * size.depth,
                              size.depth * size.columns};
    const auto& walk = plan.batches;
    for (int64_t first = 0; first < walk.size(); first += walk.run_length()) {
      const auto at = walk.At(first);
      device::MatMul(
          c, {size, c.Read<float>(x) + at[1] * cells[1],
              c.Read<float>(y) + at[2] * cells[2],
              c.Write<float>(out) + first * cells[0], alpha, walk.run_length(),
              walk.steps()[1] * cells[1], walk.steps()[2] * cells[2]});
    }
  }

  template <class T>
  void Run(KernelContext& c, const Plan& plan) const {
    if (c[out].numel() == 0) return;
    const compute::MatMulSize& size = plan.size;
    T* result = c.Write<T>(out);
    const int64_t cells = size.rows * size.columns;
    if (c.on_device()) return RunOnDevice(c, plan);
    // A vendor's kernel has threads of its own.
    const int64_t grain = c.vendor() != nullptr
                              ? plan.batches.size()
                              : 1 + 50'000 / cells / (1 + size.depth);
    c.pool().ParallelRanges(
        plan.batches.size(), grain, [&](int64_t begin, int64_t end) {
          plan.batches.ForEach(begin, end, [&](const auto& at) {
            T* product = result + at[0] * cells;
            Product(c, size, c.Read<T>(x) + at[1] * size.rows * size.depth,
                    c.Read<T>(y) + at[2] * size.depth * size.columns, product);
            for (int64_t i = 0; alpha != 1 && i < cells; ++i)
              product[i] = Multiply(product[i], ConvertElement<T>(alpha));
          });
        });
  }
};

// The leading dims of `x`, then `columns`. It sets `size`.
Shape FlattenedProduct(const TensorMeta& x, int row_dims, int64_t depth,
                       const Shape& columns, compute::MatMulSize& size) {
  Require(row_dims >= 0 && row_dims < x.rank(),
          "x_num_col_dims is out of range for rank ", x.rank());
  size = {x.shape().Product(0, row_dims), x.shape().Product(row_dims, x.rank()),
          columns.NumElements()};
  Require(size.depth == depth, "the inner dims differ: ", size.depth, " and ",
          depth);
  Shape shape = x.shape().Slice(0, row_dims);
  for (const int64_t dim : columns) shape.push_back(dim);
  return shape;
}

struct Mul {
  Input x;
  Input y;
  Output out;
  int x_num_col_dims = 1;
  int y_num_col_dims = 1;

  void Describe(Schema& s) {
    s.In("X", x);
    s.In("Y", y);
    s.Out("Out", out);
    s.Attr("x_num_col_dims", x_num_col_dims);
    s.Attr("y_num_col_dims", y_num_col_dims);
  }
  compute::MatMulSize Infer(InferContext& c) const {
    c.RequireSameDType(x, y);
    const Shape& right = c[y].shape();
    Require(y_num_col_dims >= 0 && y_num_col_dims < right.rank(),
            "y_num_col_dims is out of range for rank ", right.rank());
    compute::MatMulSize size;
    const Shape shape =
        FlattenedProduct(c[x], x_num_col_dims, right.Product(0, y_num_col_dims),
                         right.Slice(y_num_col_dims, right.rank()), size);
    c.Set(out, c[x].dtype(), shape, x);
    c.SetFlops(2 * static_cast<double>(shape.NumElements()) *
               static_cast<double>(size.depth));
    return size;
  }
  template <class T>
  void Run(KernelContext& c, const compute::MatMulSize& size) const {
    Product(c, size, c.Read<T>(x), c.Read<T>(y), c.Write<T>(out));
  }
};

struct FusedLinear {
  struct Plan {
    compute::MatMulSize size;
    ResidualPlan residual;
  };

  Input x;
  Input weight;
  Input bias;
  Input residual;
  Output out;
  int x_num_col_dims = -1;
  bool transpose_weight = false;
  compute::Activation activation;
  std::shared_ptr<const compute::PackedMatrix> packed;

  void Describe(Schema& s) {
    s.In("X", x);
    s.In("Weight", weight);
    s.In("Bias", bias).Optional();
    s.In("Residual", residual).Optional();
    s.Out("Out", out);
    s.Attr("x_num_col_dims", x_num_col_dims);
    s.Attr("transpose_weight", transpose_weight);
    DescribeActivation(s, activation);
  }
  std::shared_ptr<const compute::PackedMatrix> Pack(const TensorMeta& meta,
                                                    const float* data) const {
    const int64_t depth = meta.dim(transpose_weight ? 1 : 0);
    const int64_t columns = meta.dim(transpose_weight ? 0 : 1);
    return std::make_shared<compute::PackedMatrix>(
        data, depth, columns, transpose_weight ? 1 : columns,
        transpose_weight ? depth : 1);
  }
  void Prepare(PrepareContext& c) {
    const Tensor* constant = c.Constant(weight);
    if (constant == nullptr || c.vendor() != nullptr || constant->rank() != 2 ||
        constant->dtype() != DType::kFloat32)
      return;
    packed = Pack(*constant, constant->data<float>());
    c.Release(weight);
  }
  Plan Infer(InferContext& c) const {
    c.RequireRank(weight, 2, "Weight");
    c.RequireSameDType(x, weight);
    Plan plan;
    const Shape shape = FlattenedProduct(
        c[x], x_num_col_dims < 0 ? c[x].rank() - 1 : x_num_col_dims,
        c[weight].dim(transpose_weight ? 1 : 0),
        {c[weight].dim(transpose_weight ? 0 : 1)}, plan.size);
    Require(!bias || c[bias].numel() == plan.size.columns,
            "Bias must have one value for each column");
    plan.residual = PlanResidual(c, shape, residual);
    c.Set(out, DType::kFloat32, plan.residual.result, x);
    c.SetFlops(2 * static_cast<double>(shape.NumElements()) *
               static_cast<double>(plan.size.depth));
    return plan;
  }
  void Run(KernelContext& c, const Plan& plan) const {
    if (c.on_device() || c.vendor() != nullptr) {
      compute::MatMulSize size = plan.size;
      size.transpose_b = transpose_weight;
      return RunThenFinish(
          c, plan.residual,
          {c.Read<float>(bias), c.Read<float>(residual), activation},
          {size.rows, size.columns}, out, [&](float* product) {
            Product(c, size, c.Read<float>(x), c.Read<float>(weight), product);
          });
    }
    const auto unpacked =
        packed ? nullptr : Pack(c[weight], c.Read<float>(weight));
    RunWithResidual(c, plan.residual,
                    {c.Read<float>(bias), c.Read<float>(residual), activation},
                    out,
                    [&](const compute::Epilogue& epilogue, float* product) {
                      compute::Gemm(c.Read<float>(x), plan.size.rows,
                                    packed ? *packed : *unpacked, epilogue,
                                    product, c.pool());
                    });
  }
};

struct Dot {
  Input x;
  Input y;
  Output out;
  bool keeps_dim = false;

  void Describe(Schema& s) {
    s.In("X", x);
    s.In("Y", y);
    s.Out("Out", out);
  }
  void Bind(BindContext& c) { keeps_dim = c.IsOlderThan(2, 5); }
  void Infer(InferContext& c) const {
    c.RequireSameDType(x, y);
    Require(c[x].shape() == c[y].shape() && c[x].rank() > 0,
            "X and Y must have the same shape, of rank 1 or more");
    Shape shape = c[x].shape().Slice(0, c[x].rank() - 1);
    if (keeps_dim) shape.push_back(1);
    c.Set(out, c[x].dtype(), shape);
  }
  template <class T>
  void Run(KernelContext& c) const {
    const int64_t depth = c[x].dim(-1);
    for (int64_t i = 0; i < c[out].numel(); ++i) {
      const T* row = c.Read<T>(x) + i * depth;
      c.Write<T>(out)[i] =
          std::inner_product(row, row + depth, c.Read<T>(y) + i * depth, T{0},
                             Add<T>, Multiply<T>);
    }
  }
};

}  // namespace

void RegisterMatmul(OpRegistry& r) {
  r.Add(OpDef<MatMul>("matmul", "alpha X Y, with batch dims that broadcast.",
                      {true})
            .Kernels(kNumbers)
            .AlsoOnDevice(device::kFloat));
  r.Add(OpDef<MatMul>("matmul_v2", "X Y, with batch dims that broadcast.")
            .Kernels(kNumbers)
            .AlsoOnDevice(device::kFloat));
  r.Add(OpDef<MatMul>("bmm", "X Y for each batch.")
            .Kernels(kNumbers)
            .AlsoOnDevice(device::kFloat));
  r.Add(OpDef<Mul>("mul", "The product of X and Y, each flattened to a matrix.")
            .Kernels(kNumbers)
            .AlsoOnDevice(device::kFloat));
  r.Add(OpDef<Dot>("dot", "Inner products along the last dim.")
            .Kernels(kNumbers));
  r.Add(OpDef<FusedLinear>(
            "fused_linear",
            "activation(X Weight + Bias + Residual) post_scale + post_shift.")
            .SharedKernel(DType::kFloat32)
            .AlsoOnDevice(device::kFloat)
            .Internal());
}

}  // namespace paddle_ops
