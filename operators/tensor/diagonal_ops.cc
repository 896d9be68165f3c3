#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/strided_copy.h"
#include "paddle_ops/operators/math/scalar_math.h"

namespace paddle_ops {
namespace {

using compute::DenseStrides;
using compute::StridedCopy;

struct Diagonal {
  // The other axes of the matrices in order, and then the diagonal.
  struct View {
    Shape shape;
    compute::Strides strides{};
    int64_t start = 0;
  };

  Input x;
  Output out;
  int offset = 0;
  int row_axis = 0;
  int column_axis = 1;

  void Describe(Schema& s) {
    s.In("Input", x);
    s.Out("Out", out);
    s.Attr("offset", offset);
    s.Attr("axis1", row_axis).Alias("dim1");
    s.Attr("axis2", column_axis).Alias("dim2");
  }

  View Select(const Shape& whole) const {
    const int rows = NormalizeAxis(row_axis, whole.rank());
    const int columns = NormalizeAxis(column_axis, whole.rank());
    Require(rows != columns, "the two axes must differ");
    const compute::Strides dense = DenseStrides(whole);
    View view;
    for (int i = 0; i < whole.rank(); ++i) {
      if (i == rows || i == columns) continue;
      view.strides[view.shape.rank()] = dense[i];
      view.shape.push_back(whole[i]);
    }
    const int64_t row = std::clamp<int64_t>(-int64_t{offset}, 0, whole[rows]);
    const int64_t column = std::clamp<int64_t>(offset, 0, whole[columns]);
    view.strides[view.shape.rank()] = dense[rows] + dense[columns];
    view.shape.push_back(std::min(whole[rows] - row, whole[columns] - column));
    view.start =
        view.shape.back() > 0 ? row * dense[rows] + column * dense[columns] : 0;
    return view;
  }

  StridedCopy Infer(InferContext& c) const {
    const View view = Select(c[x].shape());
    c.Set(out, c[x].dtype(), view.shape);
    return {view.shape, DenseStrides(view.shape), view.strides, 0, view.start};
  }
  void Run(KernelContext& c, const StridedCopy& copy) const {
    copy.Run(c.WriteBytes(out), c.ReadBytes(x), SizeOf(c[x].dtype()), c.pool());
  }
};

struct DiagEmbed : Diagonal {
  StridedCopy Infer(InferContext& c) const {
    const int64_t side = c[x].dim(-1) + std::abs(int64_t{offset});
    const int rows = NormalizeAxis(row_axis, c[x].rank() + 1);
    const int columns = NormalizeAxis(column_axis, c[x].rank() + 1);
    Require(rows != columns, "the two axes must differ");
    Shape shape = c[x].shape().Slice(0, c[x].rank() - 1);
    shape.Insert(std::min(rows, columns), side);
    shape.Insert(std::max(rows, columns), side);
    c.Set(out, c[x].dtype(), shape);
    const View view = Select(shape);
    return {view.shape, view.strides, DenseStrides(view.shape), view.start};
  }
  void Run(KernelContext& c, const StridedCopy& copy) const {
    std::memset(c.WriteBytes(out), 0, c[out].bytes());
    Diagonal::Run(c, copy);
  }
};

struct Trace : Diagonal {
  bool scalar = false;

  void Bind(BindContext& c) { scalar = c.DeclaresScalar("Out"); }
  View Infer(InferContext& c) const {
    // Unlike its diagonal, Paddle's trace takes the earlier axis as the rows.
    Diagonal sorted = *this;
    if (NormalizeAxis(row_axis, c[x].rank()) >
        NormalizeAxis(column_axis, c[x].rank()))
      std::swap(sorted.row_axis, sorted.column_axis);
    const View view = sorted.Select(c[x].shape());
    c.Set(out, c[x].dtype(),
          view.shape.rank() == 1 && !scalar
              ? Shape{1}
              : view.shape.Slice(0, view.shape.rank() - 1));
    return view;
  }
  template <class T>
  void Run(KernelContext& c, const View& view) const {
    T* totals = c.Write<T>(out);
    std::fill_n(totals, c[out].numel(), T{0});
    const compute::StridedLoop<2> walk(
        view.shape, {DenseStrides(view.shape), view.strides});
    walk.ForEach(0, walk.size(), [&](const auto& at) {
      T& total = totals[at[0] / view.shape.back()];
      total = Add(total, c.Read<T>(x)[view.start + at[1]]);
    });
  }
};

}  // namespace

void RegisterDiagonal(OpRegistry& r) {
  r.Add(
      OpDef<Diagonal>("diagonal", "A diagonal of each matrix, as the last dim.")
          .AnyDType());
  r.Add(OpDef<DiagEmbed>(
            "diag_embed",
            "Matrices of zeros with the last dim of Input on a diagonal.",
            {{.row_axis = -2, .column_axis = -1}})
            .AnyDType());
  r.Add(OpDef<Trace>("trace", "The sum of a diagonal of each matrix.")
            .Kernels(Types<int32_t, int64_t, Half, float, double>())
            .Kernels(kComplexes));

  for (const char* name : {"diagonal", "diag_embed", "trace"})
    r.Add(PirForm{.name = name, .operands = {"Input"}});
}

}  // namespace paddle_ops
