#ifndef PADDLE_OPS_OPERATORS_NN_POOL_OPS_H_
#define PADDLE_OPS_OPERATORS_NN_POOL_OPS_H_

#include <cmath>
#include <cstdint>
#include <limits>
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

// Writes the maximum of each window of channels-first images, and its offset in
// the plane.
template <class T>
void MaxPoolWithOffsets(const compute::PoolShape& plan, const T* images,
                        T* values, int32_t* indices) {
  StopPoller poller;
  for (int64_t image = 0; image < plan.images; ++image) {
    const T* in = images + image * plan.in[0] * plan.in[1] * plan.in[2];
    for (const compute::PoolWindow& planes : plan.windows[0]) {
      for (const compute::PoolWindow& rows : plan.windows[1]) {
        for (const compute::PoolWindow& columns : plan.windows[2]) {
          poller.Count(Cells(planes, rows, columns));
          int64_t best = -1;
          ForEachCell(plan, planes, rows, columns, [&](int64_t at) {
            if (best < 0 || in[at] > in[best] || std::isnan(in[best]))
              best = at;
          });
          *values++ = best < 0
                          ? static_cast<T>(std::numeric_limits<float>::lowest())
                          : in[best];
          *indices++ = static_cast<int32_t>(best);
        }
      }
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
