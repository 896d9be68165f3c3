#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/gemm/gemm.h"
#include "paddle_ops/operators/compute/strided_copy.h"
#include "paddle_ops/operators/gradient/grad_of.h"
#include "paddle_ops/operators/gradient/sums.h"

namespace paddle_ops {
namespace {

using compute::DenseStrides;
using compute::StridedCopy;

// Replaces "..." with a digit for each axis that it stands for, aligned on the
// right.
std::string ExpandEllipsis(std::string labels, int64_t axes) {
  const size_t at = labels.find("...");
  Require(at == std::string::npos ? axes == 0 : axes >= 0, "'", labels,
          "' does not fit its operand's rank");
  return at == std::string::npos
             ? labels
             : labels.replace(
                   at, 3,
                   std::string("876543210").substr(Shape::kMaxRank - axes));
}

// Each operand is copied to [batch, rows, depth] or [batch, depth, columns].
// One that lacks a label repeats along it, and a lone operand is multiplied
// by 1.
struct Einsum {
  struct Plan {
    int64_t batch = 0;
    compute::MatMulSize size;
    std::array<StridedCopy, 2> gather;
    StridedCopy scatter;

    // Of one matrix of each operand and of the product.
    std::array<int64_t, 3> cells() const {
      return {size.rows * size.depth, size.depth * size.columns,
              size.rows * size.columns};
    }
  };

  Inputs operands;
  Output out;
  // Copies of the operands, for the gradient in Paddle's programs.
  Outputs cache;
  std::string equation;

  void Describe(Schema& s) {
    s.In("Operands", operands);
    s.Out("Out", out);
    s.Out("InnerCache", cache).IfRead();
    s.Attr("equation", equation).Required();
  }

  // The labels of both operands and of the result.
  std::array<std::string, 3> Labels(const InferContext& c) const {
    const size_t arrow = equation.find("->");
    const size_t comma = std::min(equation.find(','), arrow);
    Require(arrow != std::string::npos &&
                operands.size() == (comma < arrow ? 2U : 1U),
            "the equation must have '->', and one or two operands");
    std::array<std::string, 3> labels = {
        equation.substr(0, comma),
        comma < arrow ? equation.substr(comma + 1, arrow - comma - 1) : "",
        equation.substr(arrow + 2)};
    int64_t widest = 0;
    for (size_t k = 0; k < operands.size(); ++k) {
      const int64_t unnamed =
          c[operands[k]].rank() - std::ssize(labels[k]) +
          (labels[k].find("...") != std::string::npos ? 3 : 0);
      labels[k] = ExpandEllipsis(labels[k], unnamed);
      widest = std::max(widest, unnamed);
    }
    labels[2] = ExpandEllipsis(
        labels[2], labels[2].find("...") != std::string::npos ? widest : 0);
    return labels;
  }

  Plan Infer(InferContext& c) const {
    c.RequireSameDType(operands[0], operands.back());
    Require(cache.empty() || cache.size() == operands.size(),
            "InnerCache must have a variable for each operand");
    for (size_t k = 0; k < cache.size(); ++k) c.Set(cache[k], c[operands[k]]);
    const std::array<std::string, 3> labels = Labels(c);
    std::map<char, int64_t> extents;
    std::array<std::map<char, int64_t>, 3> strides;
    for (size_t k = 0; k < operands.size(); ++k) {
      const Shape& shape = c[operands[k]].shape();
      for (int i = 0; i < shape.rank(); ++i) {
        int64_t& extent = extents.try_emplace(labels[k][i], 1).first->second;
        Require(extent == 1 || shape[i] == 1 || extent == shape[i], "label '",
                labels[k][i], "' has two extents");
        if (shape[i] != 1) extent = shape[i];
        strides[k][labels[k][i]] += compute::BroadcastStrides(shape)[i];
      }
    }
    const auto shape_of = [&](const std::string& order) {
      Shape shape;
      for (const char label : order) shape.push_back(extents[label]);
      return shape;
    };
    for (const char label : labels[2])
      Require(extents.contains(label) &&
                  labels[2].find(label) == labels[2].rfind(label),
              "the result's label '", label, "' is unknown or repeated");
    const Shape result = shape_of(labels[2]);
    c.Set(out, c[operands[0]].dtype(), result);
    for (int i = 0; i < result.rank(); ++i)
      strides[2][labels[2][i]] = DenseStrides(result)[i];

    std::string batch;
    std::string rows;
    std::string depth;
    std::string columns;
    for (const auto& [label, extent] : extents) {
      (!strides[2].contains(label)   ? depth
       : !strides[1].contains(label) ? rows
       : !strides[0].contains(label) ? columns
                                     : batch) += label;
    }
    const auto copy = [&](int k, const std::string& order) {
      const Shape shape = shape_of(order);
      const compute::Strides dense =
          shape.NumElements() > 0 ? DenseStrides(shape) : compute::Strides();
      compute::Strides own{};
      for (int i = 0; i < shape.rank(); ++i) own[i] = strides[k][order[i]];
      return k == 2 ? StridedCopy(shape, own, dense)
                    : StridedCopy(shape, dense, own);
    };
    return {shape_of(batch).NumElements(),
            {shape_of(rows).NumElements(), shape_of(depth).NumElements(),
             shape_of(columns).NumElements()},
            {copy(0, batch + rows + depth), copy(1, batch + depth + columns)},
            copy(2, batch + rows + columns)};
  }

  // Copies the operands to the scratch. It returns both, and then room for
  // their product.
  template <class T>
  std::array<T*, 3> Gather(KernelContext& c, const Plan& plan) const {
    const auto [left, right, cells] = plan.cells();
    T* a = c.Scratch<T>(plan.batch * (left + right + cells));
    T* b = a + plan.batch * left;
    const T one = 1;
    plan.gather[0].Run(a, c.Read<T>(operands[0]), sizeof(T), c.pool());
    plan.gather[1].Run(b, operands.size() > 1 ? c.Read<T>(operands[1]) : &one,
                       sizeof(T), c.pool());
    return {a, b, b + plan.batch * right};
  }
  template <class T>
  void Run(KernelContext& c, const Plan& plan) const {
    for (size_t k = 0; k < cache.size(); ++k)
      c.device().Copy(c.WriteBytes(cache[k]), c.ReadBytes(operands[k]),
                      c[cache[k]].bytes());
    if (c[out].numel() == 0) return;
    const auto [left, right, cells] = plan.cells();
    const auto [a, b, product] = Gather<T>(c, plan);
    for (int64_t i = 0; i < plan.batch; ++i)
      compute::MatMul<T>(plan.size, a + i * left, b + i * right,
                         product + i * cells, c.pool());
    plan.scatter.Run(c.Write<T>(out), product, sizeof(T), c.pool());
  }
};

struct EinsumGrad : Einsum {
  Input out_grad;
  Outputs grads;

  void Describe(Schema& s) {
    s.In("InnerCache", operands);
    s.In("Out@GRAD", out_grad);
    s.Unused({"x_shape"});
    s.Out("Operands@GRAD", grads);
    s.Attr("equation", equation).Required();
  }
  Plan Infer(InferContext& c) const {
    Require(grads.size() == operands.size(),
            "there must be a gradient for each operand");
    Einsum forward = *this;
    forward.out = {0};
    TensorMeta result;
    InferContext asked = c.WithOutputs(&result);
    Plan plan = forward.Infer(asked);
    RequireGradientOf(c[out_grad], result);
    for (size_t k = 0; k < grads.size(); ++k) c.Set(grads[k], c[operands[k]]);
    return plan;
  }
  template <class T>
  void Run(KernelContext& c, const Plan& plan) const {
    const auto [rows, depth, columns, turns_a, turns_b] = plan.size;
    if (c[out_grad].numel() == 0 || depth == 0) {
      for (const Output grad : grads) Zeroed<T>(c, grad);
      return;
    }
    const std::array<int64_t, 3> cells = plan.cells();
    const std::array<T*, 3> parts = Gather<T>(c, plan);
    std::fill_n(parts[2], plan.batch * cells[2], T{0});
    AddBack(plan.scatter, c.Read<T>(out_grad), parts[2]);
    for (size_t k = 0; k < grads.size(); ++k) {
      AlignedArray<T> gathered(plan.batch * cells[k]);
      for (int64_t i = 0; i < plan.batch; ++i) {
        const T* grad = parts[2] + i * cells[2];
        const T* other = parts[1 - k] + i * cells[1 - k];
        compute::MatMul<T>(
            k == 0 ? compute::MatMulSize{rows, columns, depth, false, true}
                   : compute::MatMulSize{depth, rows, columns, true},
            k == 0 ? grad : other, k == 0 ? other : grad,
            gathered.data() + i * cells[k], c.pool());
      }
      SumBack(c, plan.gather[k], gathered.data(), grads[k]);
    }
  }
};

// The operands themselves stand for their copies.
std::vector<OpDesc> EinsumGradient(const OpDesc& forward) {
  OpDesc cached = forward;
  cached.outputs["InnerCache"] = cached.inputs["Operands"];
  return ByGradOperator(cached);
}

}  // namespace

void RegisterEinsum(OpRegistry& r) {
  r.Add(OpDef<Einsum>("einsum", "Einstein summation over one or two operands.")
            .Kernels(kNumbers)
            .Kernels(kComplexes)
            .Gradient(EinsumGradient));
  r.Add(GradDef<EinsumGrad>("einsum").Kernels(kFloats));

  r.Add(PirForm{.name = "einsum", .operands = {"Operands"}});
}

}  // namespace paddle_ops
