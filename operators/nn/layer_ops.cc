// Softmax, dropout and PReLU.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/device/dispatch.h"
#include "paddle_ops/operators/math/axis_split.h"
#include "paddle_ops/operators/nn/window.h"
#include "paddle_ops/operators/tensor/broadcast.h"

namespace paddle_ops {
namespace {

struct Softmax {
  bool takes_log = false;
  Input x;
  Output out;
  int axis = -1;

  void Describe(Schema& s) {
    s.In("X", x);
    s.Out("Out", out).MayReuse(x);
    s.Attr("axis", axis);
  }
  compute::AxisSplit Infer(InferContext& c) const {
    c.Set(out, c[x]);
    return SplitAtAxis(c[x].shape(), axis);
  }
  template <class T>
  void Run(KernelContext& c, const compute::AxisSplit& split) const {
    const T* in = c.Read<T>(x);
    T* result = c.Write<T>(out);
    if constexpr (std::is_same_v<T, float>) {
      if (c.on_device())
        return device::Of(c).Launch(
            {device::LineJob::Kind::kSoftmax, split, in, result});
      if (!takes_log) return compute::Softmax(split, in, result, c.pool());
    }
    ForEachLine(split, [&](int64_t first, int64_t /*line*/) {
      const int64_t end = first + split.extent * split.inner;
      T top = -std::numeric_limits<T>::infinity();
      for (int64_t at = first; at < end; at += split.inner)
        top = std::max(top, in[at]);
      // Paddle's floor on an exponent.
      const auto shifted = [&](int64_t at) {
        return std::max<T>(in[at] - top, -64);
      };
      double sum = 0;
      for (int64_t at = first; at < end; at += split.inner)
        sum += std::exp(shifted(at));
      for (int64_t at = first; at < end; at += split.inner)
        result[at] = static_cast<T>(takes_log ? shifted(at) - std::log(sum)
                                              : std::exp(shifted(at)) / sum);
    });
  }
};

struct Dropout {
  Input x;
  Output out;
  float probability = 0.5F;
  bool upscales_in_training = false;
  bool is_test = false;

  void Describe(Schema& s) {
    s.In("X", x);
    s.Unused({"Seed"});
    s.Out("Out", out).MayReuse(x);
    s.Attr("dropout_prob", probability);
    s.Choice("dropout_implementation", upscales_in_training,
             {"downgrade_in_infer", "upscale_in_train"});
    s.Attr("is_test", is_test);
  }
  void Infer(InferContext& c) const {
    if (!is_test && probability != 0)
      Fail(ErrorCode::kUnsupported,
           "dropout in training mode is not supported; export the model in "
           "eval mode");
    c.Set(out, c[x]);
  }
  template <class T>
  void Run(KernelContext& c) const {
    const MathType<T> factor = upscales_in_training ? 1 : 1 - probability;
    if (c.on_device())
      return device::Of(c).Launch(
          c[x].numel(),
          device::ActivationJob{{.post_scale = static_cast<float>(factor)},
                                c.Read<float>(x),
                                c.Write<float>(out)});
    std::transform(c.Read<T>(x), c.Read<T>(x) + c[x].numel(), c.Write<T>(out),
                   [&](T value) { return static_cast<T>(value * factor); });
  }
};

struct PRelu {
  enum class Mode { kAll, kChannel, kElement };

  Input x;
  Input alpha;
  Output out;
  Mode mode = Mode::kAll;
  DataLayout layout;

  void Describe(Schema& s) {
    s.In("X", x);
    s.In("Alpha", alpha);
    s.Out("Out", out).MayReuse(x);
    s.Choice("mode", mode, {"all", "channel", "element"});
    layout.Describe(s);
  }
  compute::StridedLoop<2> Infer(InferContext& c) const {
    Shape shape = c[x].shape();
    for (int i = 0; i < shape.rank(); ++i) {
      if (i == 0 || mode == Mode::kAll ||
          (mode == Mode::kChannel && i != layout.channel_axis(shape.rank())))
        shape[i] = 1;
    }
    Require(c[alpha].numel() == shape.NumElements(), "Alpha must have ",
            shape.NumElements(), " values");
    c.Set(out, c[x]);
    return BroadcastLoop(c[x].shape(), shape);
  }
  template <class T>
  void Run(KernelContext& c, const compute::StridedLoop<2>& walk) const {
    walk.ParallelForEach(c.pool(), [in = c.Read<T>(x),
                                    slopes = c.Read<T>(alpha),
                                    result = c.Write<T>(out)](const auto& at) {
      result[at[0]] =
          std::max<T>(in[at[0]], 0) + std::min<T>(in[at[0]], 0) * slopes[at[1]];
    });
  }
};

}  // namespace

void RegisterLayer(OpRegistry& r) {
  r.Add(OpDef<Softmax>("softmax", "exp(x) over its sum along an axis.")
            .Kernels(kFloats)
            .AlsoOnDevice(device::kFloat));
  r.Add(OpDef<Softmax>("log_softmax", "The logarithm of softmax.", {true})
            .Kernels(kFloats));
  r.Add(OpDef<Dropout>("dropout",
                       "In test mode: X, times 1 - dropout_prob unless it "
                       "upscales in training.")
            .Kernels(kFloatsAndHalf)
            .AlsoOnDevice(device::kFloat));
  r.Add(OpDef<PRelu>("prelu",
                     "x < 0 ? Alpha x : x, with one slope, or one for each "
                     "channel or element.")
            .Kernels(kFloats));
}

}  // namespace paddle_ops
