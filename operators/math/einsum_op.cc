#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <string>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/gemm/gemm.h"
#include "paddle_ops/operators/compute/strided_copy.h"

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
  };

  Inputs operands;
  Output out;
  std::string equation;

  void Describe(Schema& s) {
    s.In("Operands", operands);
    s.Out("Out", out);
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

  template <class T>
  void Run(KernelContext& c, const Plan& plan) const {
    if (c[out].numel() == 0) return;
    const int64_t left = plan.size.rows * plan.size.depth;
    const int64_t right = plan.size.depth * plan.size.columns;
    const int64_t cells = plan.size.rows * plan.size.columns;
    T* a = c.Scratch<T>(plan.batch * (left + right + cells));
    T* b = a + plan.batch * left;
    T* product = b + plan.batch * right;
    const T one = 1;
    plan.gather[0].Run(a, c.Read<T>(operands[0]), sizeof(T), c.pool());
    plan.gather[1].Run(b, operands.size() > 1 ? c.Read<T>(operands[1]) : &one,
                       sizeof(T), c.pool());
    for (int64_t i = 0; i < plan.batch; ++i)
      compute::MatMul<T>(plan.size, a + i * left, b + i * right,
                         product + i * cells, c.pool());
    plan.scatter.Run(c.Write<T>(out), product, sizeof(T), c.pool());
  }
};

}  // namespace

void RegisterEinsum(OpRegistry& r) {
  r.Add(OpDef<Einsum>("einsum", "Einstein summation over one or two operands.")
            .Kernels(kNumbers)
            .Kernels(kComplexes));

  r.Add(PirForm{.name = "einsum", .operands = {"Operands"}});
}

}  // namespace paddle_ops
