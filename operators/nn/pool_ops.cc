#include "paddle_ops/operators/nn/pool_ops.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <type_traits>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/pool.h"
#include "paddle_ops/operators/compute/reduce.h"
#include "paddle_ops/operators/gradient/grad_of.h"
#include "paddle_ops/operators/nn/window.h"
#include "paddle_ops/operators/traits.h"

namespace paddle_ops {

void Pool::Describe(Schema& s) {
  s.In("X", x).Image(rank == 2).PerSample();
  s.Out("Out", out).Image(rank == 2);
  s.Choice("pooling_type", is_max, {"avg", "max"}).Required();
  s.Attr("ksize", ksize);
  s.Attr("strides", strides);
  padding.Describe(s);
  layout.Describe(s);
  s.Attr("global_pooling", global_pooling);
  s.Attr("adaptive", adaptive);
  s.Attr("ceil_mode", ceil_mode);
  s.Attr("exclusive", exclusive);
  if (rank == 2) onednn.Describe(s);
}

void Pool::Bind(BindContext& c) { is_old = c.IsOlderThan(2, 0); }

std::optional<traits::ImageMean> Pool::AsImageMean() const {
  const bool gives_one_pixel =
      adaptive && std::ranges::count(ksize, 1) == std::ssize(ksize);
  return When(rank == 2 && !is_max && (global_pooling || gives_one_pixel),
              traits::ImageMean{layout.channels_last()});
}

bool Pool::FillsEveryWindow() const {
  if (global_pooling || adaptive) return true;
  return !ceil_mode && !ksize.empty() &&
         std::ranges::all_of(padding.values, [&](int64_t pad) {
           return pad < std::ranges::min(ksize);
         });
}

CountedVector<compute::PoolWindow> Pool::Windows(int axis, int64_t in,
                                                 bool divides_by_kernel) const {
  if (global_pooling) return {{0, in, in}};
  Require(!ksize.empty(), "ksize is missing");
  const int64_t kernel = AxisValue(ksize, axis, rank, 1, "ksize");
  CountedVector<compute::PoolWindow> windows;
  if (adaptive) {
    for (int64_t i = 0; i < kernel; ++i) {
      const int64_t begin = CheckedMul(i, in) / kernel;
      const int64_t end = (CheckedMul(i + 1, in) + kernel - 1) / kernel;
      windows.push_back({begin, end, end - begin});
    }
    return windows;
  }
  const int64_t stride = AxisValue(strides, axis, rank, 1, "strides");
  const auto [before, after] = padding.Resolve(axis, rank, in, kernel, stride);
  // The division truncates towards zero, and models rely on that.
  const int64_t count =
      (in - kernel + before + after + (ceil_mode ? stride - 1 : 0)) / stride +
      1;
  Require(count > 0, "an extent of ", in, " is too small for a kernel of ",
          kernel);
  for (int64_t i = 0; i < count; ++i) {
    const int64_t first = i * stride - before;
    const int64_t begin = std::clamp<int64_t>(first, 0, in);
    const int64_t end = std::clamp(first + kernel, begin, in);
    windows.push_back({begin, end,
                       exclusive ? end - begin
                       : divides_by_kernel
                           ? kernel
                           : std::min(kernel, in + before - first)});
  }
  return windows;
}

compute::PoolShape Pool::InferAs(InferContext& c, DType dtype) const {
  c.RequireRank(x, rank + 2, "X");
  Shape shape = c[x].shape();
  const int64_t channels = shape[layout.channel_axis(rank + 2)];
  compute::PoolShape plan{
      .images = layout.channels_last() ? shape[0] : shape[0] * channels,
      .channels = layout.channels_last() ? channels : 1,
      .is_max = is_max};
  plan.windows[0] = {{0, 1, 1}};
  for (int i = 0; i < rank; ++i) {
    int64_t& extent = shape[layout.first_spatial_axis() + i];
    plan.in[3 - rank + i] = extent;
    plan.windows[3 - rank + i] =
        Windows(i, extent, is_old || onednn.Applies(dtype));
    extent = std::ssize(plan.windows[3 - rank + i]);
  }
  c.Set(out, dtype, shape, x);
  return plan;
}

template <class T>
void Pool::Run(KernelContext& c, const compute::PoolShape& plan) const {
  if constexpr (std::is_same_v<T, float>) {
    if (IsGlobalMean(plan)) {
      const compute::AxisSplit split{
          plan.images, plan.in[0] * plan.in[1] * plan.in[2], plan.channels};
      compute::DividedSum(
          split, c.Read<T>(x), static_cast<T>(split.extent), c.Write<T>(out),
          c.Scratch<T>(compute::DividedSumScratch(split)), c.pool());
      return;
    }
  }
  compute::Pool(plan, c.Read<T>(x), c.Write<T>(out), c.pool());
}

namespace {

struct PoolGrad : GradOf<Pool> {
  using GradOf::GradOf;

  Input result;

  void Describe(Schema& s) {
    GradOf::Describe(s);
    s.In("Out", result).Image(rank == 2);
    if (rank == 2) DescribeImages(s);
  }
  compute::PoolShape Infer(InferContext& c) const {
    RequireGradientOf(c[out_grad], c[result]);
    return GradOf::Infer(c);
  }
  template <class T>
  void Run(KernelContext& c, const compute::PoolShape& plan) const {
    compute::PoolGrad(plan, c.Read<T>(x), c.Read<T>(result),
                      c.Read<T>(out_grad), c.Write<T>(x_grad), c.pool());
  }
};

}  // namespace

void RegisterPool(OpRegistry& r) {
  constexpr const char* kSummary =
      "The maximum or the mean of each window. With adaptive, ksize is the "
      "output's size.";
  for (const int rank : {2, 3})
    AddWithGradient(
        r,
        OpDef<Pool>(StrCat("pool", rank, "d"), kSummary, {.rank = rank})
            .Trait([](const Pool& op) { return op.AsImageMean(); })
            .Trait([](const Pool& op) {
              return std::optional(traits::Pooling{op.rank == 2 &&
                                                   op.layout.channels_last() &&
                                                   op.FillsEveryWindow()});
            })
            .Kernels(kFloats)
            .InCudaModule(kDeviceFloats)
            .Trait([](const Pool& op) { return op.onednn.KeepsRange(); }),
        PoolGrad(Pool{.rank = rank}));

  for (const char* name : {"pool2d", "pool3d"})
    r.Add(PirForm{.name = name,
                  .operands = {"X", "ksize"},
                  .renamed = {{"kernel_size", "ksize"}}});
}

}  // namespace paddle_ops
