#include <algorithm>
#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/linalg/matrices.h"
#include "paddle_ops/operators/linalg/svd.h"

namespace paddle_ops {
namespace {

// Every driver runs on the singular values, and only decides which results
// there are.
struct LeastSquares {
  enum class Driver { kGels, kGelsy, kGelsd, kGelss };

  Input a;
  Input b;
  Output solution;
  Output residuals;
  Output ranks;
  Output values;
  double rcond = 0;
  Driver driver = Driver::kGels;
  bool scalar = false;
  bool needs_full_rank = true;

  void Describe(Schema& s) {
    s.In("X", a);
    s.In("Y", b);
    s.Out("Solution", solution);
    s.Out("Residuals", residuals).Optional().Dynamic();
    s.Out("Rank", ranks).Optional();
    s.Out("SingularValues", values).Optional();
    s.Attr("rcond", rcond);
    s.Choice("driver", driver, {"gels", "gelsy", "gelsd", "gelss"});
  }
  void Bind(BindContext& c) {
    scalar = c.DeclaresScalar("Rank");
    needs_full_rank = !c.IsOlderThan(3, 0);
  }
  Shape Infer(InferContext& c) const {
    c.RequireSameDType(a, b);
    const Shape batch = MatrixBatch(c[a]);
    Require(MatrixBatch(c[b]) == batch && c[b].dim(-2) == c[a].dim(-2),
            "shapes ", c[a].shape(), " and ", c[b].shape(),
            " do not make a system");
    c.Set(solution, c[a].dtype(),
          WithDims(batch, {c[a].dim(-1), c[b].dim(-1)}));
    c.Set(ranks, DType::kInt32,
          batch.rank() == 0 && !scalar ? Shape{1} : batch);
    c.Set(values, c[a].dtype(),
          WithDims(batch, {std::min(c[a].dim(-2), c[a].dim(-1))}));
    return batch;
  }
  void Run(KernelContext& c, const Shape& batch) const {
    bool has_residuals =
        c[a].dim(-2) > c[a].dim(-1) && driver != Driver::kGelsy;
    c.Resize(residuals, {c[a].dtype(), WithDims(batch, {c[b].dim(-1)})});
    for (int64_t i = 0; i < batch.NumElements(); ++i) {
      const Matrix left = MatrixAt(c, a, i);
      const Matrix sides = MatrixAt(c, b, i);
      Svd<double> svd =
          Decompose(left, Eigen::ComputeThinU | Eigen::ComputeThinV);
      if (driver != Driver::kGels && rcond >= 0) svd.setThreshold(rcond);
      const Matrix found = svd.solve(sides);
      PutMatrix(c, solution, i, found);
      PutMatrix(c, values, i, svd.singularValues());
      PutMatrix(c, residuals, i,
                (left * found - sides).colwise().squaredNorm());
      if (ranks) c.Write<int32_t>(ranks)[i] = static_cast<int32_t>(svd.rank());
      has_residuals &= !needs_full_rank || svd.rank() == left.cols();
    }
    if (!has_residuals) c.Resize(residuals, {c[a].dtype(), {0}});
  }
};

}  // namespace

void RegisterLstsq(OpRegistry& r) {
  r.Add(OpDef<LeastSquares>(
            "lstsq",
            "The shortest Solution that brings X Solution nearest to Y. "
            "Residuals is empty unless every X is tall and of full rank.")
            .SharedKernel(kFloats));

  r.Add(
      PirForm{.name = "lstsq",
              .operands = {"X", "Y", "rcond"},
              .results = {"Solution", "Residuals", "Rank", "SingularValues"}});
}

}  // namespace paddle_ops
