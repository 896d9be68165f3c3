#include <cstddef>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/linalg/matrices.h"

namespace paddle_ops {
namespace {

struct MultiDot {
  Inputs x;
  Output out;

  void Describe(Schema& s) {
    s.In("X", x);
    s.Out("Out", out);
  }
  void Infer(InferContext& c) const {
    Require(x.size() > 1, "it needs two factors or more");
    Shape shape;
    for (size_t i = 0; i < x.size(); ++i) {
      const TensorMeta& factor = c[x[i]];
      const bool is_end = i == 0 || i + 1 == x.size();
      c.RequireSameDType(x[0], x[i]);
      Require(factor.rank() == 2 || (is_end && factor.rank() == 1),
              "only the first and the last factor may be vectors");
      Require(i == 0 || factor.dim(0) == c[x[i - 1]].dim(-1), "factor ", i,
              " does not fit the one before it");
      if (is_end && factor.rank() == 2)
        shape.push_back(factor.dim(i == 0 ? 0 : 1));
    }
    c.Set(out, c[x[0]].dtype(), shape);
  }
  void Run(KernelContext& c) const {
    const auto factor = [&](size_t i) -> Matrix {
      if (c[x[i]].rank() == 2) return MatrixAt(c, x[i], 0);
      const auto values = c.Values<double>(x[i]);
      return Matrix::Map(values.data(), i == 0 ? 1 : std::ssize(values),
                         i == 0 ? std::ssize(values) : 1);
    };
    Matrix product = factor(0);
    for (size_t i = 1; i < x.size(); ++i) {
      const Matrix next = factor(i);
      RequireMemory(CheckedMul(product.rows(), next.cols()), sizeof(double));
      product = product * next;
    }
    PutMatrix(c, out, 0, product);
  }
};

}  // namespace

void RegisterMultiDot(OpRegistry& r) {
  r.Add(OpDef<MultiDot>("multi_dot",
                        "The product of several matrices, from the left.")
            .SharedKernel(kFloats));

  r.Add(PirForm{.name = "multi_dot"});
}

}  // namespace paddle_ops
