#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/gemm/gemm.h"
#include "paddle_ops/operators/compute/strided_loop.h"
#include "paddle_ops/operators/tensor/broadcast.h"

namespace paddle_ops {
namespace {

struct AddMatMul {
  struct Plan {
    compute::MatMulSize size;
    compute::StridedLoop<2> walk;  // Over the result and the addend.
  };

  int rank = 2;
  Input addend;
  Input x;
  Input y;
  Output out;
  float alpha = 1;
  float beta = 1;

  void Describe(Schema& s) {
    s.In("Input", addend);
    s.In("X", x);
    s.In("Y", y);
    s.Out("Out", out);
    s.Attr("Alpha", alpha);
    s.Attr("Beta", beta);
  }
  Plan Infer(InferContext& c) const {
    c.RequireRank(x, rank, "X");
    c.RequireRank(y, rank, "Y");
    c.RequireSameDType(addend, x);
    c.RequireSameDType(addend, y);
    Require(c[x].dim(-1) == c[y].dim(-2) &&
                (rank == 2 || c[x].dim(0) == c[y].dim(0)),
            "cannot multiply shapes ", c[x].shape(), " and ", c[y].shape());
    Plan plan{{c[x].dim(-2), c[x].dim(-1), c[y].dim(-1)}};
    Shape shape = c[x].shape();
    shape[rank - 1] = plan.size.columns;
    Require(BroadcastShapes(shape, c[addend].shape()) == shape,
            "Input, of shape ", c[addend].shape(), ", must broadcast to ",
            shape);
    c.Set(out, c[x].dtype(), shape);
    plan.walk = BroadcastLoop(shape, c[addend].shape());
    return plan;
  }
  template <class T>
  void Run(KernelContext& c, const Plan& plan) const {
    const T* in = c.Read<T>(addend);
    T* to = c.Write<T>(out);
    const compute::MatMulSize& size = plan.size;
    for (int64_t i = 0; i * size.rows * size.columns < c[out].numel(); ++i)
      compute::MatMul(size, c.Read<T>(x) + i * size.rows * size.depth,
                      c.Read<T>(y) + i * size.depth * size.columns,
                      to + i * size.rows * size.columns, c.pool());
    plan.walk.ParallelForEach(c.pool(), [&](const auto& at) {
      // With a beta of 0, not even a NaN in Input counts.
      to[at[0]] = alpha * to[at[0]] + (beta == 0 ? 0 : beta * in[at[1]]);
    });
  }
};

}  // namespace

void RegisterAddmm(OpRegistry& r) {
  r.Add(
      OpDef<AddMatMul>("addmm", "Alpha X Y + Beta Input, for matrices X and Y.")
          .Kernels(kFloats));
  r.Add(OpDef<AddMatMul>("baddbmm", "The same as addmm, for each of a batch.",
                         {.rank = 3})
            .Kernels(kFloats));

  for (const char* name : {"addmm", "baddbmm"})
    r.Add(PirForm{.name = name,
                  .operands = {"Input", "X", "Y"},
                  .renamed = {{"alpha", "Alpha"}, {"beta", "Beta"}}});
}

}  // namespace paddle_ops
