#include <algorithm>
#include <cmath>
#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/loss/log_sum.h"
#include "paddle_ops/operators/tensor/indices.h"

namespace paddle_ops {
namespace {

struct CtcLoss {
  Input logits;
  Input label;
  Input logits_length;
  Input label_length;
  Output loss;
  int blank = 0;

  void Describe(Schema& s) {
    s.In("Logits", logits);
    s.In("Label", label);
    s.In("LogitsLength", logits_length);
    s.In("LabelLength", label_length);
    s.Out("Loss", loss);
    s.Attr("blank", blank);
  }
  void Infer(InferContext& c) const {
    c.RequireRank(logits, 3, "Logits");
    c.RequireRank(label, 2, "Label");
    const int64_t batch = c[logits].dim(1);
    Require(c[label].dim(0) == batch && c[logits_length].numel() == batch &&
                c[label_length].numel() == batch,
            "Logits is [steps, batch, classes], and the other inputs must have "
            "its batch");
    CheckId(blank, c[logits].dim(2));
    c.Set(loss, c[logits].dtype(), {batch, 1});
  }
  template <class T>
  void Run(KernelContext& c) const {
    const int64_t batch = c[logits].dim(1);
    const int64_t classes = c[logits].dim(2);
    const IndexList labels = ReadIndices(c, label);
    const IndexList steps = ReadIndices(c, logits_length);
    const IndexList lengths = ReadIndices(c, label_length);
    for (int64_t sample = 0; sample < batch; ++sample) {
      // The states are the label's characters, with a blank around each.
      IndexList states(2 * CheckId(lengths[sample], c[label].dim(1) + 1) + 1,
                       blank);
      for (int64_t i = 0; i < lengths[sample]; ++i)
        states[2 * i + 1] =
            CheckId(labels[sample * c[label].dim(1) + i], classes);
      CountedVector<double> paths(states.size(), kLogOfZero);
      paths[0] = 0;
      for (int64_t step = 0;
           step < CheckId(steps[sample], c[logits].dim(0) + 1); ++step) {
        ThrowIfStopping();
        const T* scores = c.Read<T>(logits) + (step * batch + sample) * classes;
        const double top = *std::max_element(scores, scores + classes);
        double sum = 0;
        for (int64_t i = 0; i < classes; ++i) sum += std::exp(scores[i] - top);
        const double norm = top + std::log(sum);
        for (int64_t i = std::ssize(states) - 1; i >= 0; --i) {
          if (i > 0) paths[i] = LogSum(paths[i], paths[i - 1]);
          if (i > 1 && states[i] != states[i - 2])
            paths[i] = LogSum(paths[i], paths[i - 2]);
          paths[i] += scores[states[i]] - norm;
        }
      }
      const double total = paths.size() > 1
                               ? LogSum(paths.back(), paths[paths.size() - 2])
                               : paths.back();
      c.Write<T>(loss)[sample] =
          static_cast<T>(total == kLogOfZero ? 0 : -total);
    }
  }
};

}  // namespace

void RegisterWarpctc(OpRegistry& r) {
  r.Add(OpDef<CtcLoss>("warpctc",
                       "The CTC loss of each padded sequence of logits. A "
                       "label that cannot fit gives 0.")
            .Kernels(kFloats));

  r.Add(PirForm{.name = "warpctc",
                .operands = {"Logits", "Label", "LogitsLength", "LabelLength"},
                .results = {"Loss", ""}});
}

}  // namespace paddle_ops
