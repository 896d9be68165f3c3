#include <algorithm>
#include <cstdint>
#include <random>
#include <utility>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/pool.h"
#include "paddle_ops/operators/nn/pool_ops.h"
#include "paddle_ops/operators/random/engine.h"

namespace paddle_ops {
namespace {

struct FractionalMaxPool {
  int rank = 2;
  Input x;
  Output out;
  Output mask;
  Ints output_size;
  Ints kernel_size;
  float random_u = 0;

  void Describe(Schema& s) {
    s.In("x", x);
    s.Out("out", out);
    s.Out("mask", mask);
    s.Attr("output_size", output_size).Required();
    s.Attr("kernel_size", kernel_size);
    s.Attr("random_u", random_u);
  }
  void Infer(InferContext& c) const {
    c.RequireRank(x, 2 + rank, "x");
    Require(std::ssize(output_size) == rank &&
                (kernel_size.empty() || std::ssize(kernel_size) == rank) &&
                random_u >= 0 && random_u < 1,
            "output_size and kernel_size must have ", rank,
            " values, and random_u be from 0 to below 1");
    Shape shape = c[x].shape();
    for (int i = 0; i < rank; ++i) {
      Require(Kernel(i) >= 0 && output_size[i] > 0 &&
                  output_size[i] <=
                      shape[2 + i] - std::max<int64_t>(Kernel(i) - 1, 0),
              "an extent of ", shape[2 + i], " has no room for ",
              output_size[i], " windows");
      shape[2 + i] = output_size[i];
    }
    c.Set(out, c[x].dtype(), shape);
    c.Set(mask, DType::kInt32, shape);
  }
  // It is 0 where the windows only divide the axis.
  int64_t Kernel(int axis) const {
    return kernel_size.empty() ? 0 : kernel_size[axis];
  }
  // These are in float32, since rounding decides where a window starts.
  CountedVector<compute::PoolWindow> Windows(int axis, int64_t in,
                                             float u) const {
    const auto real = [](int64_t value) { return static_cast<float>(value); };
    const int64_t count = output_size[axis];
    const int64_t kernel = Kernel(axis);
    const float step = real(in - kernel) /
                       real(std::max<int64_t>(count - (kernel > 0 ? 1 : 0), 1));
    if (kernel == 0) {
      // This keeps the first and the last window as long as the others.
      const int64_t least = in / count;
      u *= std::min(real(least + 2) / step - 1,
                    real(in + 1 - least) / step - real(count - 1));
    }
    const auto edge = [&](int64_t i) {
      return static_cast<int64_t>((real(i) + u) * step) -
             static_cast<int64_t>(u * step);
    };
    CountedVector<compute::PoolWindow> windows;
    for (int64_t i = 0; i < count; ++i)
      windows.push_back(
          {std::clamp<int64_t>(edge(i), 0, in),
           std::clamp<int64_t>(kernel > 0 ? edge(i) + kernel : edge(i + 1), 0,
                               in)});
    return windows;
  }
  template <class T>
  void Run(KernelContext& c) const {
    std::mt19937_64 engine = MakeEngine(c);
    const float u = random_u > 0
                        ? random_u
                        : std::uniform_real_distribution<float>()(engine);
    compute::PoolShape plan{.images = c[x].dim(0) * c[x].dim(1)};
    plan.windows[0] = {{0, 1}};
    for (int i = 0; i < rank; ++i) {
      plan.in[3 - rank + i] = c[x].dim(2 + i);
      plan.windows[3 - rank + i] = Windows(i, c[x].dim(2 + i), u);
    }
    MaxPoolWithOffsets(plan, c.Read<T>(x), c.Write<T>(out),
                       c.Write<int32_t>(mask));
  }
};

}  // namespace

void RegisterFractionalMaxPool(OpRegistry& r) {
  for (const auto& [type, rank] :
       {std::pair("fractional_max_pool2d", 2), {"fractional_max_pool3d", 3}}) {
    r.Add(OpDef<FractionalMaxPool>(
              type,
              "The maximum of each of output_size uneven windows, and its "
              "offset in the plane. A random_u of 0 is drawn in each run.",
              {.rank = rank})
              .Kernels(kFloatsAndHalf)
              .SideEffects());
    r.Add(PirForm{.name = type, .operands = {"x"}, .results = {"out", "mask"}});
  }
}

}  // namespace paddle_ops
