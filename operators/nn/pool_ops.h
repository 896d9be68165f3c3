#ifndef PADDLE_OPS_OPERATORS_NN_POOL_OPS_H_
#define PADDLE_OPS_OPERATORS_NN_POOL_OPS_H_

#include <cstdint>
#include <optional>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/pool.h"
#include "paddle_ops/operators/nn/onednn_mark.h"
#include "paddle_ops/operators/nn/window.h"
#include "paddle_ops/operators/traits.h"

namespace paddle_ops {

// Calls visit(its offset in an image of one channel) for each cell of a window.
template <class Visit>
void ForEachCell(const compute::PoolShape& plan,
                 const compute::PoolWindow& planes,
                 const compute::PoolWindow& rows,
                 const compute::PoolWindow& columns, const Visit& visit) {
  for (int64_t plane = planes.begin; plane < planes.end; ++plane) {
    for (int64_t row = rows.begin; row < rows.end; ++row) {
      for (int64_t column = columns.begin; column < columns.end; ++column)
        visit((plane * plan.in[1] + row) * plan.in[2] + column);
    }
  }
}

struct Pool {
  int rank = 2;
  Input x;
  Output out;
  bool is_max = true;
  Ints ksize;
  Ints strides;
  Padding padding;
  DataLayout layout;
  bool global_pooling = false;
  bool adaptive = false;
  bool ceil_mode = false;
  bool exclusive = true;
  OneDnnMark onednn;
  bool is_old = false;

  void Describe(Schema& s);
  void Bind(BindContext& c);
  std::optional<traits::ImageMean> AsImageMean() const;
  // Whether no window can lie wholly in the padding.
  bool FillsEveryWindow() const;
  CountedVector<compute::PoolWindow> Windows(int axis, int64_t in,
                                             bool divides_by_kernel) const;
  // `dtype` is the result's.
  compute::PoolShape InferAs(InferContext& c, DType dtype) const;
  compute::PoolShape Infer(InferContext& c) const {
    return InferAs(c, c[x].dtype());
  }
  static bool IsGlobalMean(const compute::PoolShape& plan) {
    for (size_t i = 0; i < plan.in.size(); ++i) {
      const compute::PoolWindow& window = plan.windows[i][0];
      if (plan.windows[i].size() != 1 ||
          window.end - window.begin != plan.in[i] ||
          window.divisor != plan.in[i])
        return false;
    }
    return !plan.is_max;
  }
  template <class T>
  void Run(KernelContext& c, const compute::PoolShape& plan) const;
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_OPERATORS_NN_POOL_OPS_H_
