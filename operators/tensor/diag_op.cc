#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "paddle_ops/framework/op.h"

namespace paddle_ops {
namespace {

struct Diag {
  // Where the diagonal lies in the matrix.
  struct Span {
    int64_t first = 0;
    int64_t step = 0;
    int64_t count = 0;
  };

  Input x;
  Output out;
  int offset = 0;
  Number padding_value;

  void Describe(Schema& s) {
    s.In("X", x);
    s.Out("Out", out);
    s.Attr("offset", offset);
    s.Attr("padding_value", padding_value);
  }
  Span Locate(int64_t rows, int64_t columns) const {
    const int64_t row = std::clamp<int64_t>(-int64_t{offset}, 0, rows);
    const int64_t column = std::clamp<int64_t>(offset, 0, columns);
    return {row * columns + column, columns + 1,
            std::min(rows - row, columns - column)};
  }
  Span Infer(InferContext& c) const {
    Require(c[x].rank() <= 2, "X must have rank 0, 1 or 2, not ", c[x].rank());
    if (c[x].rank() == 2) {
      const Span diagonal = Locate(c[x].dim(0), c[x].dim(1));
      c.Set(out, c[x].dtype(), {diagonal.count});
      return diagonal;
    }
    const int64_t side = c[x].numel() + std::abs(int64_t{offset});
    c.Set(out, c[x].dtype(), {side, side});
    return Locate(side, side);
  }
  template <class T>
  void Run(KernelContext& c, const Span& diagonal) const {
    const T* in = c.Read<T>(x);
    T* to = c.Write<T>(out);
    if (c[x].rank() == 2) {
      for (int64_t i = 0; i < diagonal.count; ++i)
        to[i] = in[diagonal.first + i * diagonal.step];
      return;
    }
    std::fill_n(to, c[out].numel(), padding_value.To<T>());
    for (int64_t i = 0; i < diagonal.count; ++i)
      to[diagonal.first + i * diagonal.step] = in[i];
  }
};

}  // namespace

void RegisterDiag(OpRegistry& r) {
  r.Add(OpDef<Diag>("diag_v2",
                    "A diagonal of the matrix X, or a matrix of padding_value "
                    "with the vector X on a diagonal.")
            .Kernels(Types<int32_t, int64_t, Half, float, double>())
            .Kernels(kComplexes));

  r.Add(PirForm{.name = "diag", .type = "diag_v2"});
}

}  // namespace paddle_ops
