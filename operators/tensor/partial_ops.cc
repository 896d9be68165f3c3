#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/math/scalar_math.h"
#include "paddle_ops/operators/tensor/indices.h"

namespace paddle_ops {
namespace {

struct Partial {
  struct Columns {
    int64_t first = 0;
    int64_t count = 0;
  };

  bool sums = false;
  Inputs x;
  Output out;
  int start_index = 0;
  int length = -1;

  void Describe(Schema& s) {
    s.In("X", x);
    s.Out("Out", out);
    s.Attr("start_index", start_index);
    s.Attr("length", length);
  }
  Columns Infer(InferContext& c) const {
    c.RequireRank(x[0], 2, "X");
    const Shape& shape = c[x[0]].shape();
    for (const Input part : x)
      Require(c[part].shape() == shape, "every X must have one shape");
    const int64_t first = CheckIndex(start_index, shape[1]);
    const int64_t count = length < 0 ? shape[1] - first : length;
    Require(first + count <= shape[1], "the columns pass the end of X");
    c.Set(out, c[x[0]].dtype(),
          {shape[0], sums ? count : count * std::ssize(x)}, x[0]);
    return {first, count};
  }
  template <class T>
  void Run(KernelContext& c, const Columns& columns) const {
    for (int64_t row = 0; row < c[out].dim(0); ++row) {
      T* to = c.Write<T>(out) + row * c[out].dim(1);
      for (size_t i = 0; i < x.size(); ++i) {
        const T* from = c.Read<T>(x[i]) + row * c[x[i]].dim(1) + columns.first;
        if (sums && i > 0) {
          std::transform(to, to + columns.count, from, to, Add<T>);
        } else {
          std::copy_n(from, columns.count, to + i * columns.count);
        }
      }
    }
  }
};

}  // namespace

void RegisterPartial(OpRegistry& r) {
  r.Add(
      OpDef<Partial>("partial_concat", "Joins the same columns of each matrix.")
          .Kernels(kNumbers)
          .Kernels(kComplexes));
  r.Add(OpDef<Partial>("partial_sum", "Sums the same columns of each matrix.",
                       {.sums = true})
            .Kernels(kNumbers));

  for (const char* name : {"partial_concat", "partial_sum"})
    r.Add(PirForm{.name = name});
}

}  // namespace paddle_ops
