#include <cstdint>
#include <numeric>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/gradient/grad_of.h"
#include "paddle_ops/operators/math/product_grad.h"
#include "paddle_ops/operators/math/products.h"
#include "paddle_ops/operators/math/scalar_math.h"
#include "paddle_ops/operators/tensor/broadcast.h"

namespace paddle_ops {
namespace {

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
  // The plan is for its gradient.
  ProductPlan Infer(InferContext& c) const {
    c.RequireSameDType(x, y);
    Require(c[x].shape() == c[y].shape() && c[x].rank() > 0,
            "X and Y must have the same shape, of rank 1 or more");
    Shape shape = c[x].shape().Slice(0, c[x].rank() - 1);
    if (keeps_dim) shape.push_back(1);
    c.Set(out, c[x].dtype(), shape);
    const Shape rows{shape.NumElements()};
    return {{1, c[x].dim(-1), 1}, BroadcastLoop(rows, rows, rows)};
  }
  template <class T>
  void Run(KernelContext& c, const ProductPlan& /*plan*/) const {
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

void RegisterDot(OpRegistry& r) {
  AddWithGradient(r,
                  OpDef<Dot>("dot", "Inner products along the last dim.")
                      .Kernels(kNumbers)
                      .Kernels(kComplexes),
                  ProductGrad<Dot>());

  r.Add(PirForm{.name = "dot", .operands = {"X", "Y"}});
}

}  // namespace paddle_ops
