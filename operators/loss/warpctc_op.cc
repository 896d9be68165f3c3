#include <algorithm>
#include <cmath>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/compute/elementwise/activation.h"
#include "paddle_ops/operators/compute/reduce.h"
#include "paddle_ops/operators/gradient/grad_of.h"
#include "paddle_ops/operators/loss/log_sum.h"
#include "paddle_ops/operators/tensor/indices.h"

namespace paddle_ops {
namespace {

// Writes the softmax of one step's scores, and returns the logarithm of its
// divisor.
template <class T>
double Normalize(const T* scores, int64_t count, int64_t blank, T* chances,
                 ThreadPool& pool) {
  if constexpr (std::is_same_v<T, float>) {
    compute::Softmax({1, count, 1}, scores, chances, pool);
    // Any chance that has not underflowed tells the divisor.
    const int64_t known =
        chances[blank] > 1e-12F
            ? blank
            : std::max_element(scores, scores + count) - scores;
    return scores[known] - std::log(double{chances[known]});
  } else {
    const double top = *std::max_element(scores, scores + count);
    double sum = 0;
    for (int64_t i = 0; i < count; ++i)
      sum += chances[i] = std::exp(scores[i] - top);
    for (int64_t i = 0; i < count; ++i) chances[i] /= sum;
    return top + std::log(sum);
  }
}

// The paths through one label's states, which are its characters with a blank
// around each. Chances are kept as logarithms, since those of the paths that
// matter in the end may be any amount smaller than others on the way.
class Alignments {
 public:
  Alignments(const int64_t* label, int64_t length, int64_t blank)
      : states_(2 * length + 1, blank), paths_(states_.size(), kLogOfZero) {
    for (int64_t i = 0; i < length; ++i) states_[2 * i + 1] = label[i];
    paths_[0] = 0;
  }

  const IndexList& states() const { return states_; }

  // Takes each state's chance at the next step.
  void Advance(const double* chances) {
    for (int64_t i = std::ssize(states_) - 1; i >= 0; --i) {
      if (i > 0) paths_[i] = LogSum(paths_[i], paths_[i - 1]);
      if (i > 1 && states_[i] != states_[i - 2])
        paths_[i] = LogSum(paths_[i], paths_[i - 2]);
      paths_[i] += chances[i];
    }
  }
  // Of the paths that are now in each state.
  const CountedVector<double>& paths() const { return paths_; }
  // Of those that have spelled the whole label.
  double total() const {
    return paths_.size() > 1 ? LogSum(paths_.back(), paths_[paths_.size() - 2])
                             : paths_.back();
  }
  // Starts again from the label's end, with the states in reverse.
  void Turn() {
    std::ranges::reverse(states_);
    std::ranges::fill(paths_, kLogOfZero);
    paths_[0] = 0;
  }

 private:
  IndexList states_;
  CountedVector<double> paths_;
};

// `warpctc` has [steps, batch, classes] and is given the lengths. `ctc_loss`
// has [batch, steps, classes], and its labels end where their padding begins.
struct CtcLayout {
  bool batch_first = false;
  Input logits;
  Input logits_length;
  // It divides only the gradient by the steps.
  bool norm_by_times = false;

  int64_t batch(const TensorMeta& scores) const {
    return scores.dim(batch_first ? 0 : 1);
  }
  int64_t steps(const TensorMeta& scores) const {
    return scores.dim(batch_first ? 1 : 0);
  }
  int64_t Offset(const TensorMeta& scores, int64_t sample, int64_t step) const {
    return scores.dim(2) * (batch_first ? sample * scores.dim(1) + step
                                        : step * scores.dim(1) + sample);
  }
};

struct CtcLoss : CtcLayout {
  Input label;
  Input label_length;
  Output loss;
  Output slopes;
  int blank = 0;

  void Describe(Schema& s) {
    s.In("Logits", logits);
    s.In("Label", label);
    if (!batch_first) {
      s.In("LogitsLength", logits_length);
      s.In("LabelLength", label_length);
      s.Attr("norm_by_times", norm_by_times);
    }
    s.Out("Loss", loss);
    s.Out("WarpCTCGrad", slopes).Optional();
    s.Attr("blank", blank);
  }
  void Infer(InferContext& c) const {
    c.RequireRank(logits, 3, "Logits");
    c.RequireRank(label, 2, "Label");
    const int64_t count = batch(c[logits]);
    Require(c[label].dim(0) == count &&
                (batch_first || (c[logits_length].numel() == count &&
                                 c[label_length].numel() == count)),
            "Logits is ",
            batch_first ? "[batch, steps, classes]" : "[steps, batch, classes]",
            ", and the other inputs must have its batch");
    CheckId(blank, c[logits].dim(2));
    c.Set(loss, c[logits].dtype(), {count, 1});
    c.Set(slopes, c[logits].dtype(), c[logits].shape());
  }

  // The length of a padded label, which must fit the steps.
  int64_t Measure(const int64_t* own, int64_t width, int64_t sample,
                  int64_t step_count) const {
    const auto pads = [&](int64_t id) { return id == -1 || id == blank; };
    const int64_t length = std::find_if(own, own + width, pads) - own;
    Require(std::all_of(own + length, own + width, pads), "label ", sample,
            " has a character after a blank or -1, which are its padding");
    int64_t needed = length;
    for (int64_t i = 1; i < length; ++i) needed += own[i] == own[i - 1] ? 1 : 0;
    Require(needed <= step_count, "label ", sample, " needs ", needed,
            " steps, but the logits have ", step_count);
    return length;
  }

  template <class T>
  void RunSample(KernelContext& c, int64_t sample, int64_t step_count,
                 Alignments alignments) const {
    const TensorMeta& meta = c[logits];
    const int64_t classes = meta.dim(2);
    const IndexList& states = alignments.states();
    const int64_t width = std::ssize(states);
    AlignedArray<T> unused(slopes ? 0 : classes);
    const auto row = [&](int64_t step) {
      return slopes ? c.Write<T>(slopes) + Offset(meta, sample, step)
                    : unused.data();
    };
    // For each step: the states' own chances, and then those of their paths.
    AlignedArray<double> history(CheckedMul(step_count, 2 * width));
    for (int64_t step = 0; step < step_count; ++step) {
      ThrowIfStopping();
      const T* scores = c.Read<T>(logits) + Offset(meta, sample, step);
      const double norm =
          Normalize(scores, classes, blank, row(step), c.pool());
      double* own = history.data() + step * 2 * width;
      for (int64_t i = 0; i < width; ++i) own[i] = scores[states[i]] - norm;
      alignments.Advance(own);
      std::ranges::copy(alignments.paths(), own + width);
    }
    const double total = alignments.total();
    const bool is_possible = total != kLogOfZero;
    c.Write<T>(loss)[sample] =
        static_cast<T>(is_possible || batch_first ? -total : 0);
    if (!slopes) return;
    if (!is_possible) step_count = 0;
    for (int64_t step = step_count; step < steps(meta); ++step)
      std::fill_n(row(step), classes, T{0});
    // A logit's slope is its chance, less the share of the paths through it.
    alignments.Turn();
    for (int64_t step = step_count - 1; step >= 0; --step) {
      ThrowIfStopping();
      double* own = history.data() + step * 2 * width;
      std::reverse(own, own + width);
      alignments.Advance(own);
      T* slope = row(step);
      for (int64_t i = 0; i < width; ++i) {
        if (own[i] != kLogOfZero)
          slope[states[i]] -= static_cast<T>(std::exp(
              own[2 * width - 1 - i] - own[i] + alignments.paths()[i] - total));
      }
    }
  }
  template <class T>
  void Run(KernelContext& c) const {
    const int64_t width = c[label].dim(1);
    const IndexList labels = ReadIndices(c, label);
    IndexList step_counts(batch(c[logits]), steps(c[logits]));
    IndexList lengths(step_counts.size());
    if (!batch_first) {
      step_counts = ReadIndices(c, logits_length);
      lengths = ReadIndices(c, label_length);
    }
    for (int64_t sample = 0; sample < std::ssize(lengths); ++sample) {
      const int64_t* own = labels.data() + sample * width;
      if (batch_first)
        lengths[sample] = Measure(own, width, sample, step_counts[sample]);
      CheckId(step_counts[sample], steps(c[logits]) + 1);
      for (int64_t i = 0; i < CheckId(lengths[sample], width + 1); ++i)
        CheckId(own[i], c[logits].dim(2));
    }
    c.pool().ParallelFor(std::ssize(lengths), [&](int64_t sample, int) {
      RunSample<T>(c, sample, step_counts[sample],
                   {labels.data() + sample * width, lengths[sample], blank});
    });
  }
};

struct CtcLossGrad : CtcLayout {
  Input slopes;
  Input loss_grad;
  Output logits_grad;

  void Describe(Schema& s) {
    s.In("WarpCTCGrad", slopes);
    s.In("Loss@GRAD", loss_grad);
    s.Out("Logits@GRAD", logits_grad).MayReuse(slopes);
    if (batch_first) return;
    s.In("LogitsLength", logits_length);
    s.Unused({"Logits"});
    s.Attr("norm_by_times", norm_by_times);
  }
  void Infer(InferContext& c) const {
    c.RequireRank(slopes, 3, "WarpCTCGrad");
    const int64_t count = batch(c[slopes]);
    Require(c[loss_grad].numel() == count &&
                (!logits_length || c[logits_length].numel() == count),
            "Loss@GRAD and LogitsLength must have a value for each sample");
    c.Set(logits_grad, c[slopes]);
  }
  template <class T>
  void Run(KernelContext& c) const {
    const TensorMeta& meta = c[slopes];
    const IndexList lengths =
        norm_by_times ? ReadIndices(c, logits_length) : IndexList();
    c.pool().ParallelFor(batch(meta), [&](int64_t sample, int) {
      T factor = c.Read<T>(loss_grad)[sample];
      if (norm_by_times && lengths[sample] > 0)
        factor /= static_cast<T>(lengths[sample]);
      for (int64_t step = 0; step < steps(meta); ++step) {
        const T* from = c.Read<T>(slopes) + Offset(meta, sample, step);
        T* to = c.Write<T>(logits_grad) + Offset(meta, sample, step);
        if constexpr (std::is_same_v<T, float>) {
          compute::Activate({.post_scale = factor}, from, to, meta.dim(2));
        } else {
          std::transform(from, from + meta.dim(2), to,
                         [&](T slope) { return slope * factor; });
        }
      }
    });
  }
};

// A loss that does not keep its slopes is computed again for them.
std::vector<OpDesc> CtcGradient(const OpDesc& forward) {
  if (!forward.Output("WarpCTCGrad").empty()) return ByGradOperator(forward);
  OpDesc again = forward;
  again.outputs["WarpCTCGrad"] = {"slopes"};
  const OpDesc gradient = ByGradOperator(again)[0];
  again.outputs["Loss"] = {"loss"};
  return {again, gradient};
}

}  // namespace

void RegisterWarpctc(OpRegistry& r) {
  const auto add = [&](const char* type, const char* summary,
                       CtcLayout layout) {
    r.Add(OpDef<CtcLoss>(type, summary, {layout})
              .Kernels(kFloats)
              .Gradient(CtcGradient));
    r.Add(GradDef<CtcLossGrad>(type, {layout}).Kernels(kFloats));
  };
  add("warpctc",
      "The CTC loss of each padded sequence of logits. A label that cannot fit "
      "gives 0.",
      {});
  add("ctc_loss",
      "The CTC loss of logits that are [batch, steps, classes]. Labels are "
      "padded with -1 or the blank, and one that cannot fit is an error.",
      {.batch_first = true});

  r.Add(PirForm{.name = "warpctc",
                .operands = {"Logits", "Label", "LogitsLength", "LabelLength"},
                .results = {"Loss", ""}});
}

}  // namespace paddle_ops
