#include <algorithm>
#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/linalg/matrices.h"
#include "paddle_ops/operators/math/axis_split.h"

namespace paddle_ops {
namespace {

struct SpectralNorm {
  Input weight;
  Input left;
  Input right;
  Output out;
  int dim = 0;
  int power_iters = 1;
  double eps = 1e-12;

  void Describe(Schema& s) {
    s.In("Weight", weight);
    s.In("U", left);
    s.In("V", right);
    s.Out("Out", out);
    s.Attr("dim", dim);
    s.Attr("power_iters", power_iters);
    s.Attr("eps", eps);
  }
  compute::AxisSplit Infer(InferContext& c) const {
    const compute::AxisSplit split = SplitAtAxis(c[weight].shape(), dim);
    Require(c[left].numel() == split.extent &&
                c[right].numel() == split.outer * split.inner,
            "U must have a value for each index along dim, and V one for each "
            "across it");
    c.Set(out, c[weight]);
    return split;
  }
  template <class T>
  void Run(KernelContext& c, const compute::AxisSplit& split) const {
    const T* in = c.Read<T>(weight);
    RequireMemory(c[weight].numel(), sizeof(double));
    Matrix matrix(split.extent, split.outer * split.inner);
    ForEachAlongAxis(split, [&](int64_t first, int64_t column) {
      for (int64_t row = 0; row < split.extent; ++row)
        matrix(row, column) = in[first + row * split.inner];
    });
    Eigen::VectorXd u =
        Eigen::VectorXd::Map(c.Values<double>(left).data(), matrix.rows());
    Eigen::VectorXd v =
        Eigen::VectorXd::Map(c.Values<double>(right).data(), matrix.cols());
    for (int i = 0; i < power_iters; ++i) {
      ThrowIfStopping();
      v = matrix.transpose() * u;
      v /= v.norm() + eps;
      u = matrix * v;
      u /= u.norm() + eps;
    }
    const double largest = u.dot(matrix * v);
    std::transform(in, in + c[weight].numel(), c.Write<T>(out),
                   [&](T value) { return static_cast<T>(value / largest); });
  }
};

}  // namespace

void RegisterSpectralNorm(OpRegistry& r) {
  r.Add(OpDef<SpectralNorm>("spectral_norm",
                            "Weight over its largest singular value, found by "
                            "power iteration from U and V.")
            .Kernels(kFloats));

  r.Add(PirForm{.name = "spectral_norm", .operands = {"Weight", "U", "V"}});
}

}  // namespace paddle_ops
