#include <algorithm>
#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/nn/window.h"
#include "paddle_ops/operators/tensor/indices.h"

namespace paddle_ops {
namespace {

struct Unpool {
  int rank = 2;
  Input x;
  Input indices;
  Output out;
  Ints ksize;
  Ints strides;
  Ints paddings;
  Ints output_size;
  DataLayout layout;

  void Describe(Schema& s) {
    s.In("X", x);
    s.In("Indices", indices);
    s.Out("Out", out);
    s.Attr("ksize", ksize);
    s.Attr("strides", strides);
    s.Attr("paddings", paddings);
    s.Attr("output_size", output_size);
    layout.Describe(s);
    s.Neutral("unpooling_type", "max");
  }
  void Infer(InferContext& c) const {
    c.RequireRank(x, rank + 2, "X");
    Require(c[indices].shape() == c[x].shape() && !layout.channels_last(),
            "Indices must have the shape of X, with the channels first");
    Require(output_size.empty() || std::ssize(output_size) >= rank,
            "output_size must have ", rank, " values");
    Shape shape = c[x].shape();
    for (int i = 0; i < rank; ++i) {
      const int64_t given =
          output_size.empty() ? 0 : output_size[output_size.size() - rank + i];
      shape[2 + i] =
          given > 0 ? given
                    : CheckedMul(shape[2 + i] - 1,
                                 AxisValue(strides, i, rank, 1, "strides")) -
                          2 * AxisValue(paddings, i, rank, 0, "paddings") +
                          AxisValue(ksize, i, rank, 1, "ksize");
    }
    c.Set(out, c[x].dtype(), shape, x);
  }
  template <class T>
  void Run(KernelContext& c) const {
    const IndexList places = ReadIndices(c, indices);
    const int64_t cells = c[x].shape().Product(2, rank + 2);
    const int64_t plane = c[out].shape().Product(2, rank + 2);
    const T* from = c.Read<T>(x);
    T* to = c.Write<T>(out);
    std::fill_n(to, c[out].numel(), 0);
    for (int64_t i = 0; i < c[x].numel(); ++i)
      to[i / cells * plane + CheckId(places[i], plane)] = from[i];
  }
};

}  // namespace

void RegisterUnpool(OpRegistry& r) {
  for (const int rank : {2, 3})
    r.Add(OpDef<Unpool>(
              rank == 2 ? "unpool" : "unpool3d",
              "Zeros, with each element of X at its index in the plane.",
              {.rank = rank})
              .Kernels(Types<int64_t, float, double>()));

  r.Add(PirForm{.name = "unpool",
                .operands = {"X", "Indices", "output_size"},
                .renamed = {{"padding", "paddings"}}});
  r.Add(PirForm{.name = "unpool3d", .operands = {"X", "Indices"}});
}

}  // namespace paddle_ops
