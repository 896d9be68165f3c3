#include "paddle_ops/operators/nn/batch_norm_op.h"

#include <cmath>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/channel_norm.h"
#include "paddle_ops/operators/compute/reduce.h"
#include "paddle_ops/operators/gradient/grad_of.h"
#include "paddle_ops/operators/nn/channel_norm.h"
#include "paddle_ops/operators/saved/onednn_fusion.h"
#include "paddle_ops/operators/traits.h"

namespace paddle_ops {
namespace {

bool UsesBatchStatistics(const OpDesc& op) {
  return !op.Attr("use_global_stats", false) &&
         (!op.Attr("is_test", false) || op.Attr("trainable_statistics", false));
}

}  // namespace

void BatchNorm::Describe(Schema& s) {
  ChannelNorm::Describe(s);
  s.input("X").Image().PerSample();
  s.output("Y").Image();
  s.In("Mean", mean);
  s.In("Variance", variance);
  s.Unused({"MomentumTensor"});
  DescribeMode(s);
}

void BatchNorm::DescribeMode(Schema& s) {
  s.Attr("epsilon", epsilon);
  s.Attr("is_test", is_test);
  s.Attr("use_global_stats", use_global_stats);
  s.Attr("trainable_statistics", trainable_statistics);
}

compute::AxisSplit BatchNorm::Infer(InferContext& c) const {
  return InferWith(c, {mean, variance});
}

template <class T>
void BatchNorm::Run(KernelContext& c, const compute::AxisSplit& split) const {
  Apply<T>(
      c, split, 0, split.outer,
      [&](int64_t k) -> std::pair<double, double> {
        return {c.Read<T>(mean)[k], c.Read<T>(variance)[k]};
      },
      epsilon);
}

namespace {

struct BatchNormTrain : BatchNorm {
  Output mean_out;
  Output variance_out;
  float momentum = 0.9F;

  void Describe(Schema& s) {
    BatchNorm::Describe(s);
    s.input("X").PerSample(false);
    s.Out("MeanOut", mean_out).Optional().MayReuse(mean);
    s.Out("VarianceOut", variance_out).Optional().MayReuse(variance);
    s.Attr("momentum", momentum).From({"MomentumTensor"});
  }
  compute::AxisSplit Infer(InferContext& c) const {
    c.Set(mean_out, c[mean]);
    c.Set(variance_out, c[variance]);
    return BatchNorm::Infer(c);
  }
  template <class T>
  void Run(KernelContext& c, const compute::AxisSplit& split) const {
    const auto moments =
        compute::MeasureChannels<T>(split, c.Read<T>(x), nullptr, c.pool());
    Apply<T>(
        c, split, 0, split.outer,
        [&](int64_t k) {
          return std::pair(moments[k].mean, moments[k].variance);
        },
        epsilon);
    const double kept = c[y].numel() > 0 ? momentum : 1;
    const auto blend = [&](Input old, int64_t k, double now, Output updated) {
      if (updated)
        c.Write<T>(updated)[k] =
            static_cast<T>(c.Read<T>(old)[k] * kept + now * (1 - kept));
    };
    for (int64_t k = 0; k < split.extent; ++k) {
      blend(mean, k, moments[k].mean, mean_out);
      blend(variance, k, moments[k].variance, variance_out);
    }
  }
};

std::vector<OpDesc> BatchNormGradient(const OpDesc& forward) {
  OpDesc plain = forward;
  plain.type = "batch_norm";
  if (UsesBatchStatistics(forward)) {
    plain.inputs.erase("Mean");
    plain.inputs.erase("Variance");
    plain.attrs.erase("momentum");
  }
  return ByGradOperator(plain);
}

// The pass that sums the gradient also finds the batch's statistics again.
struct BatchNormGrad : BatchNorm {
  Input y_grad;
  Output scale_grad;
  Output bias_grad;
  bool by_batch = false;

  void Describe(Schema& s) {
    s.In("X", x).Image();
    s.In("Y@GRAD", y_grad).Image();
    s.In("Scale", scale).Optional();
    s.In("Bias", bias).Optional().MetaOnly();
    s.In("Mean", mean).Optional();
    s.In("Variance", variance).Optional();
    s.Unused({"MeanOut", "VarianceOut", "SavedMean", "SavedVariance",
              "ReserveSpace"});
    s.Out("X@GRAD", y).Optional().Image().MayReuse(y_grad);
    s.Out("Scale@GRAD", scale_grad).Optional();
    s.Out("Bias@GRAD", bias_grad).Optional();
    layout.Describe(s, "data_layout");
    DescribeMode(s);
  }
  void Bind(BindContext& c) {
    by_batch = UsesBatchStatistics(c.desc());
    Require(by_batch || (mean && variance), "Mean and Variance are missing");
  }
  compute::AxisSplit Infer(InferContext& c) const {
    RequireGradientOf(c[y_grad], c[x]);
    const compute::AxisSplit split = BatchNorm::Infer(c);
    c.Set(scale_grad, c[x].dtype(),
          scale ? c[scale].shape() : Shape{split.extent});
    c.Set(bias_grad, c[x].dtype(),
          bias ? c[bias].shape() : Shape{split.extent});
    return split;
  }
  template <class T>
  void Run(KernelContext& c, const compute::AxisSplit& split) const {
    const auto moments = compute::MeasureChannels(split, c.Read<T>(x),
                                                  c.Read<T>(y_grad), c.pool());
    const auto count = static_cast<double>(split.outer * split.inner);
    const int64_t channels = split.extent;
    T* table = c.Scratch<T>(4 * channels);
    for (int64_t k = 0; k < channels; ++k) {
      const compute::ChannelMoments& m = moments[k];
      const double centre = by_batch ? m.mean : c.Read<T>(mean)[k];
      const double inverse =
          1 /
          std::sqrt((by_batch ? m.variance : c.Read<T>(variance)[k]) + epsilon);
      const double dot =
          (m.grad_dot + (m.mean - centre) * m.grad_sum) * inverse;
      const double gain = (scale ? c.Read<T>(scale)[k] : 1) * inverse;
      if (scale_grad) c.Write<T>(scale_grad)[k] = static_cast<T>(dot);
      if (bias_grad) c.Write<T>(bias_grad)[k] = static_cast<T>(m.grad_sum);
      table[k] = static_cast<T>(centre);
      table[channels + k] =
          static_cast<T>(by_batch ? -gain * inverse * dot / count : 0);
      table[2 * channels + k] =
          static_cast<T>(by_batch ? -gain * m.grad_sum / count : 0);
      table[3 * channels + k] = static_cast<T>(gain);
    }
    if (y)
      compute::ApplyByChannel<T>(
          split,
          {table, table + channels, table + 2 * channels, table + 3 * channels},
          c.Read<T>(x), c.Read<T>(y_grad), c.Write<T>(y), c.pool());
  }
};

}  // namespace

void RegisterBatchNorm(OpRegistry& r) {
  r.Add(OpDef<BatchNorm>("batch_norm",
                         "Normalises each channel by the stored statistics. In "
                         "training mode it runs as batch_norm_train.")
            .Kernels(kFloats)
            .InCudaModule(kDeviceFloats)
            .Trait(kKeepsRange)
            .RunsAs("batch_norm_train", UsesBatchStatistics)
            .Expands(ExpandBatchNorm)
            .Trait([](const BatchNorm& op) {
              return std::optional(traits::ChannelAffine{
                  op.layout.channels_last(), op.scale, op.bias, op.mean,
                  op.variance, op.epsilon});
            })
            .Gradient(BatchNormGradient));
  r.Add(OpDef<BatchNorm>(
            "sync_batch_norm",
            "Runs as batch_norm, with the statistics of its own process.")
            .Kernels(kFloats)
            .RunsAs("batch_norm"));
  r.Add(OpDef<BatchNormTrain>(
            "batch_norm_train",
            "Normalises each channel by the batch's statistics, and moves the "
            "stored ones towards them.")
            .Kernels(kFloats)
            .Gradient(BatchNormGradient));
  r.Add(GradDef<BatchNormGrad>("batch_norm").Kernels(kFloats));

  r.Add(PirForm{.name = "batch_norm",
                .operands = {"X", "Mean", "Variance", "Scale", "Bias"},
                .results = {"Y"},
                .renamed = {{"data_format", "data_layout"}}});
}

}  // namespace paddle_ops
