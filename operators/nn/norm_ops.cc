#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <type_traits>
#include <utility>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/device/dispatch.h"
#include "paddle_ops/operators/math/axis_split.h"
#include "paddle_ops/operators/nn/window.h"

namespace paddle_ops {
namespace {

using compute::AxisSplit;

// The mean and the variance of `runs` runs of `length` values, `stride` apart.
template <class T>
std::pair<double, double> Moments(const T* data, int64_t runs, int64_t stride,
                                  int64_t length) {
  const auto mean_of = [&](const auto& map) {
    double sum = 0;
    for (int64_t run = 0; run < runs; ++run) {
      for (int64_t i = 0; i < length; ++i) sum += map(data[run * stride + i]);
    }
    return sum / static_cast<double>(runs * length);
  };
  const double mean = mean_of([](double value) { return value; });
  return {mean, mean_of([&](double value) {
            return (value - mean) * (value - mean);
          })};
}

// Normalisations that end in out = x * factor[channel] + shift[channel].
struct ChannelNorm {
  Input x;
  Input scale;
  Input bias;
  Output y;
  DataLayout layout;
  float epsilon = 1e-5F;

  void Describe(Schema& s, std::string_view output = "Y") {
    s.In("X", x);
    s.In("Scale", scale).Optional();
    s.In("Bias", bias).Optional();
    s.Out(output, y).MayReuse(x);
    layout.Describe(s, "data_layout");
  }
  AxisSplit InferWith(InferContext& c,
                      std::initializer_list<Input> others) const {
    Require(c[x].rank() >= 2, "X must have rank 2 or more");
    const AxisSplit split =
        SplitAtAxis(c[x].shape(), layout.channel_axis(c[x].rank()));
    for (const auto& inputs : {others, {scale, bias}}) {
      for (const Input input : inputs)
        Require(!input || c[input].numel() == split.extent,
                "each parameter must have one value for each of ", split.extent,
                " channels");
    }
    c.Set(y, c[x]);
    return split;
  }
  void ApplyOnDevice(KernelContext& c, const AxisSplit& split, Input mean,
                     Input variance) const {
    device::Of(c).Launch(c[x].numel(),
                         device::ChannelNormJob{
                             split, c.Read<float>(x), c.Read<float>(mean),
                             c.Read<float>(variance), c.Read<float>(scale),
                             c.Read<float>(bias), epsilon, c.Write<float>(y)});
  }

  // moments(channel) gives the mean and the variance for the outer indices
  // [first, last).
  template <class T>
  void Apply(KernelContext& c, const AxisSplit& split, int64_t first,
             int64_t last,
             FunctionRef<std::pair<double, double>(int64_t)> moments,
             double floor) const {
    T* factors = c.Scratch<T>(3 * split.extent);
    T* means = factors + split.extent;
    T* shifts = means + split.extent;
    for (int64_t k = 0; k < split.extent; ++k) {
      const auto [mean, variance] = moments(k);
      factors[k] = static_cast<T>((scale ? c.Read<T>(scale)[k] : 1) /
                                  std::sqrt(variance + floor));
      means[k] = static_cast<T>(mean);
      shifts[k] = bias ? c.Read<T>(bias)[k] : 0;
    }
    const T* in = c.Read<T>(x);
    T* out = c.Write<T>(y);
    for (int64_t outer = first, at = first * split.extent * split.inner;
         outer < last; ++outer) {
      for (int64_t k = 0; k < split.extent; ++k) {
        for (const int64_t end = at + split.inner; at < end; ++at)
          out[at] = (in[at] - means[k]) * factors[k] + shifts[k];
      }
    }
  }
};

struct BatchNorm : ChannelNorm {
  Input mean;
  Input variance;
  bool is_test = false;
  bool use_global_stats = false;
  bool trainable_statistics = false;

  void Describe(Schema& s) {
    ChannelNorm::Describe(s);
    s.In("Mean", mean);
    s.In("Variance", variance);
    s.Unused({"MomentumTensor"});
    s.Attr("epsilon", epsilon);
    s.Attr("is_test", is_test);
    s.Attr("use_global_stats", use_global_stats);
    s.Attr("trainable_statistics", trainable_statistics);
  }
  bool uses_stored() const {
    return use_global_stats || (is_test && !trainable_statistics);
  }
  AxisSplit Infer(InferContext& c) const {
    c.RequireHostUnless(uses_stored());
    return InferWith(c, {mean, variance});
  }
  template <class T>
  void Run(KernelContext& c, const AxisSplit& split) const {
    if (c.on_device()) return ApplyOnDevice(c, split, mean, variance);
    Apply<T>(
        c, split, 0, split.outer,
        [&](int64_t k) -> std::pair<double, double> {
          if (uses_stored())
            return {c.Read<T>(mean)[k], c.Read<T>(variance)[k]};
          return Moments(c.Read<T>(x) + k * split.inner, split.outer,
                         split.extent * split.inner, split.inner);
        },
        epsilon);
  }
};

struct AffineChannel : ChannelNorm {
  void Describe(Schema& s) { ChannelNorm::Describe(s, "Out"); }
  AxisSplit Infer(InferContext& c) const { return InferWith(c, {}); }
  template <class T>
  void Run(KernelContext& c, const AxisSplit& split) const {
    if (c.on_device()) return ApplyOnDevice(c, split, {}, {});
    Apply<T>(
        c, split, 0, split.outer,
        [](int64_t /*channel*/) { return std::pair(0.0, 1.0); }, 0);
  }
};

struct GroupNorm : ChannelNorm {
  bool per_channel = false;
  int64_t groups = 1;

  void Describe(Schema& s) {
    ChannelNorm::Describe(s);
    s.Attr("epsilon", epsilon);
    if (!per_channel) s.Attr("groups", groups).Required();
  }
  AxisSplit Infer(InferContext& c) const {
    const AxisSplit split = InferWith(c, {});
    Require(groups > 0 && split.extent % groups == 0, groups,
            " groups do not divide ", split.extent, " channels");
    return split;
  }
  template <class T>
  void Run(KernelContext& c, const AxisSplit& split) const {
    if (c[x].numel() == 0) return;
    const int64_t size = per_channel ? 1 : split.extent / groups;
    const int64_t runs = split.outer / c[x].dim(0);
    for (int64_t first = 0; first < split.outer; first += runs) {
      std::pair<double, double> current;
      Apply<T>(
          c, split, first, first + runs,
          [&](int64_t k) {
            if (k % size == 0)
              current = Moments(
                  c.Read<T>(x) + (first * split.extent + k) * split.inner, runs,
                  split.extent * split.inner, size * split.inner);
            return current;
          },
          epsilon);
    }
  }
};

struct LayerNorm {
  Input x;
  Input scale;
  Input bias;
  Output y;
  float epsilon = 1e-5F;
  int begin_norm_axis = 1;

  void Describe(Schema& s) {
    s.In("X", x);
    s.In("Scale", scale).Optional();
    s.In("Bias", bias).Optional();
    s.Out("Y", y).MayReuse(x);
    s.Attr("epsilon", epsilon);
    s.Attr("begin_norm_axis", begin_norm_axis);
  }
  AxisSplit Infer(InferContext& c) const {
    const Shape& shape = c[x].shape();
    const int axis = NormalizeAxis(begin_norm_axis, shape.rank());
    const AxisSplit split{shape.Product(0, axis),
                          shape.Product(axis, shape.rank())};
    for (const Input input : {scale, bias})
      Require(!input || c[input].numel() == split.extent,
              "Scale and Bias must have ", split.extent, " values");
    c.Set(y, c[x]);
    return split;
  }
  template <class T>
  void Run(KernelContext& c, const AxisSplit& split) const {
    const T* in = c.Read<T>(x);
    const T* factors = c.Read<T>(scale);
    const T* shifts = c.Read<T>(bias);
    T* out = c.Write<T>(y);
    if constexpr (std::is_same_v<T, float>) {
      if (c.on_device())
        return device::Of(c).Launch({device::LineJob::Kind::kLayerNorm, split,
                                     in, out, epsilon, factors, shifts});
      compute::LayerNorm(split.outer, split.extent, in, factors, shifts,
                         epsilon, out, c.pool());
    } else {
      for (int64_t row = 0; row < split.outer; ++row, in += split.extent) {
        const auto [mean, variance] = Moments(in, 1, 0, split.extent);
        for (int64_t i = 0; i < split.extent; ++i)
          *out++ = (in[i] - mean) / std::sqrt(variance + epsilon) *
                       (scale ? factors[i] : 1) +
                   (bias ? shifts[i] : 0);
      }
    }
  }
};

struct DataNorm : ChannelNorm {
  Input batch_size;
  Input batch_sum;
  Input batch_square_sum;
  int slot_dim = -1;
  bool enable_scale_and_shift = false;

  void Describe(Schema& s) {
    s.In("X", x);
    s.In("BatchSize", batch_size);
    s.In("BatchSum", batch_sum);
    s.In("BatchSquareSum", batch_square_sum);
    s.In("scale_w", scale).Optional();
    s.In("bias", bias).Optional();
    s.Out("Y", y);
    s.Attr("slot_dim", slot_dim);
    s.Attr("enable_scale_and_shift", enable_scale_and_shift);
  }
  void Bind(BindContext& /*c*/) {
    if (!enable_scale_and_shift) scale = bias = {};
  }
  AxisSplit Infer(InferContext& c) const {
    c.RequireRank(x, 2, "X");
    return InferWith(c, {batch_size, batch_sum, batch_square_sum});
  }
  template <class T>
  void Run(KernelContext& c, const AxisSplit& split) const {
    Apply<T>(
        c, split, 0, split.outer,
        [&](int64_t k) {
          const double count = c.Read<T>(batch_size)[k];
          return std::pair(c.Read<T>(batch_sum)[k] / count,
                           c.Read<T>(batch_square_sum)[k] / count);
        },
        0);
    // A slot whose first value, its count of shows, is 0 stays 0.
    for (int64_t at = 0; slot_dim > 0 && at < c[x].numel(); ++at) {
      if (std::abs(c.Read<T>(x)[at - at % split.extent % slot_dim]) < 1e-7)
        c.Write<T>(y)[at] = 0;
    }
  }
};

}  // namespace

void RegisterNorm(OpRegistry& r) {
  r.Add(OpDef<BatchNorm>(
            "batch_norm",
            "Normalises each channel, by the stored statistics in test mode "
            "and otherwise by the batch's. It never updates them.")
            .Kernels(kFloats)
            .AlsoOnDevice(device::kFloat));
  r.Add(OpDef<BatchNorm>("sync_batch_norm", "Runs as batch_norm.")
            .Kernels(kFloats)
            .AlsoOnDevice(device::kFloat)
            .RunsAs("batch_norm"));
  r.Add(OpDef<AffineChannel>("affine_channel", "X Scale + Bias, by channel.")
            .Kernels(kFloats)
            .AlsoOnDevice(device::kFloat));
  r.Add(OpDef<GroupNorm>("group_norm",
                         "Normalises each group of channels of each sample.")
            .Kernels(kFloats));
  r.Add(OpDef<GroupNorm>("instance_norm",
                         "Normalises each channel of each sample.", {{}, true})
            .Kernels(kFloats));
  r.Add(OpDef<LayerNorm>("layer_norm",
                         "Normalises over the dims from begin_norm_axis on.")
            .Kernels(kFloats)
            .AlsoOnDevice(device::kFloat));
  r.Add(OpDef<DataNorm>("data_norm", "Normalises each column by stored sums.")
            .Kernels(kFloats));
}

}  // namespace paddle_ops
