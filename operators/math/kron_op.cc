#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/math/scalar_math.h"
#include "paddle_ops/operators/tensor/broadcast.h"

namespace paddle_ops {
namespace {

struct Kron {
  Input x;
  Input y;
  Output out;

  void Describe(Schema& s) {
    s.In("X", x);
    s.In("Y", y);
    s.Out("Out", out);
  }
  void Infer(InferContext& c) const {
    Shape shape = PadRank(c[x].shape(), c[y].rank());
    const Shape inner = PadRank(c[y].shape(), c[x].rank());
    for (int i = 0; i < shape.rank(); ++i)
      shape[i] = CheckedMul(shape[i], inner[i]);
    c.Set(out, c[x].dtype(), shape);
  }
  template <class T>
  void Run(KernelContext& c) const {
    const Shape outer = PadRank(c[x].shape(), c[y].rank());
    const Shape inner = PadRank(c[y].shape(), c[x].rank());
    const compute::Strides strides = compute::DenseStrides(c[out].shape());
    compute::Strides block_strides = strides;
    for (int i = 0; i < outer.rank(); ++i) block_strides[i] *= inner[i];
    const compute::StridedLoop<2> blocks(
        outer, {compute::DenseStrides(outer), block_strides});
    const compute::StridedLoop<2> cells(
        inner, {compute::DenseStrides(inner), strides});
    const T* a = c.Read<T>(x);
    const T* b = c.Read<T>(y);
    T* to = c.Write<T>(out);
    StopPoller poller;
    blocks.ForEach(0, blocks.size(), [&](const auto& block) {
      poller.Count(cells.size());
      cells.ForEach(0, cells.size(), [&](const auto& cell) {
        to[block[1] + cell[1]] =
            static_cast<T>(Multiply<MathType<T>>(a[block[0]], b[cell[0]]));
      });
    });
  }
};

}  // namespace

void RegisterKron(OpRegistry& r) {
  r.Add(OpDef<Kron>("kron", "The Kronecker product.")
            .Kernels(Types<int32_t, int64_t, Half, float, double>())
            .Kernels(kComplexes));

  r.Add(PirForm{.name = "kron", .operands = {"X", "Y"}});
}

}  // namespace paddle_ops
