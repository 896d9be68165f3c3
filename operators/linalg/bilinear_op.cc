#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/linalg/matrices.h"

namespace paddle_ops {
namespace {

struct BilinearForm {
  Input x;
  Input y;
  Input weight;
  Input bias;
  Output out;

  void Describe(Schema& s) {
    s.In("X", x);
    s.In("Y", y);
    s.In("Weight", weight);
    s.In("Bias", bias).Optional();
    s.Out("Out", out);
  }
  void Infer(InferContext& c) const {
    c.RequireRank(x, 2, "X");
    c.RequireRank(y, 2, "Y");
    c.RequireRank(weight, 3, "Weight");
    const int64_t forms = c[weight].dim(0);
    Require(c[x].dim(0) == c[y].dim(0) &&
                c[weight].shape() == Shape{forms, c[x].dim(1), c[y].dim(1)} &&
                (!bias || c[bias].numel() == forms),
            "Weight must be [outputs, columns of X, columns of Y], and Bias "
            "have a value for each output");
    c.Set(out, c[x].dtype(), {c[x].dim(0), forms}, x);
  }
  void Run(KernelContext& c) const {
    const Matrix left = MatrixAt(c, x, 0);
    const Matrix right = MatrixAt(c, y, 0);
    Matrix result(c[out].dim(0), c[out].dim(1));
    const auto shifts =
        bias ? c.Values<double>(bias) : CountedVector<double>(result.cols());
    for (int64_t i = 0; i < result.cols(); ++i) {
      const Matrix half = left * MatrixAt(c, weight, i);
      result.col(i) =
          half.cwiseProduct(right).rowwise().sum().array() + shifts[i];
    }
    PutMatrix(c, out, 0, result);
  }
};

}  // namespace

void RegisterBilinear(OpRegistry& r) {
  r.Add(OpDef<BilinearForm>(
            "bilinear_tensor_product",
            "For each row and each matrix W of Weight, x W y + Bias.")
            .SharedKernel(kFloats));

  r.Add(PirForm{.name = "bilinear",
                .type = "bilinear_tensor_product",
                .operands = {"X", "Y", "Weight", "Bias"}});
}

}  // namespace paddle_ops
