#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/loss/log_sum.h"
#include "paddle_ops/operators/tensor/indices.h"

namespace paddle_ops {
namespace {

struct TransducerLoss {
  Input scores;
  Input label;
  Input step_counts;
  Input label_lengths;
  Output loss;
  int blank = 0;

  void Describe(Schema& s) {
    s.In("input", scores);
    s.In("label", label);
    s.In("input_lengths", step_counts);
    s.In("label_lengths", label_lengths);
    s.Out("loss", loss);
    s.Attr("blank", blank);
  }
  void Infer(InferContext& c) const {
    c.RequireRank(scores, 4, "input");
    const int64_t batch = c[scores].dim(0);
    Require(c[label].shape() == Shape{batch, c[scores].dim(2) - 1} &&
                c[step_counts].numel() == batch &&
                c[label_lengths].numel() == batch,
            "input is [batch, steps, label length + 1, classes], and the other "
            "inputs must fit it");
    CheckId(blank, c[scores].dim(3));
    c.Set(loss, c[scores].dtype(), {batch});
  }
  template <class T>
  void Run(KernelContext& c) const {
    const Shape& shape = c[scores].shape();
    const IndexList labels = ReadIndices(c, label);
    const IndexList steps = ReadIndices(c, step_counts);
    const IndexList lengths = ReadIndices(c, label_lengths);
    for (int64_t sample = 0; sample < shape[0]; ++sample) {
      // By how many characters have been given, the paths that reach this step.
      CountedVector<double> paths(CheckId(lengths[sample], shape[2]) + 1,
                                  kLogOfZero);
      paths[0] = 0;
      for (int64_t step = 0; step < CheckId(steps[sample], shape[1] + 1);
           ++step) {
        ThrowIfStopping();
        const T* table = c.Read<T>(scores) +
                         (sample * shape[1] + step) * shape[2] * shape[3];
        for (int64_t i = 0; i < lengths[sample]; ++i)
          paths[i + 1] = LogSum(
              paths[i + 1],
              paths[i] + table[i * shape[3] +
                               CheckId(labels[sample * (shape[2] - 1) + i],
                                       shape[3])]);
        for (int64_t i = 0; i <= lengths[sample]; ++i)
          paths[i] += table[i * shape[3] + blank];
      }
      c.Write<T>(loss)[sample] = static_cast<T>(-paths.back());
    }
  }
};

}  // namespace

void RegisterWarprnnt(OpRegistry& r) {
  r.Add(OpDef<TransducerLoss>("warprnnt",
                              "The RNN transducer's loss of each sample. As on "
                              "Paddle's CPU, input holds log probabilities.")
            .Kernels(kFloats));

  r.Add(
      PirForm{.name = "warprnnt",
              .operands = {"input", "label", "input_lengths", "label_lengths"},
              .results = {"loss", ""}});
}

}  // namespace paddle_ops
