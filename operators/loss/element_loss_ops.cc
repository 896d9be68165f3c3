// Losses of one element and its target at a time.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string_view>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/gradient/grad_of.h"
#include "paddle_ops/operators/math/scalar_math.h"

namespace paddle_ops {

namespace {

// The bounds on logarithms and quotients are Paddle's.
struct Rule {
  enum class Kind { kBinary, kLogits, kLog, kDivergence };

  Kind kind;
  const char* type;
  const char* summary;
  const char* target;
  UnarySlots slots;
  UnarySlots grad_slots;
};

constexpr Rule kRules[] = {
    {Rule::Kind::kBinary,
     "bce_loss",
     "The binary cross entropy of the probabilities X.",
     "Label",
     {},
     kGradientSlots},
    {Rule::Kind::kLogits,
     "sigmoid_cross_entropy_with_logits",
     "The binary cross entropy of sigmoid(X). pos_weight scales its term "
     "softplus(-X), or softplus(-abs(X)) before Paddle 3.",
     "Label",
     {},
     kGradientSlots},
    {Rule::Kind::kLog,
     "log_loss",
     "The binary cross entropy, with epsilon added to each probability.",
     "Labels",
     {"Predicted", "Loss"},
     {"Loss@GRAD", "Predicted@GRAD"}},
    {Rule::Kind::kDivergence,
     "kldiv_loss",
     "Target (log(Target) - X), reduced. With log_target, Target is given as "
     "its logarithm.",
     "Target",
     {"X", "Loss"},
     {"Loss@GRAD", "X@GRAD"}}};

struct ElementLoss {
  using Kind = Rule::Kind;
  enum class Reduction { kMean, kBatchMean, kSum, kNone };

  const Rule* rule = nullptr;
  Input x;
  Input target;
  Input pos_weight;
  Output out;
  Reduction reduction = Reduction::kNone;
  double epsilon = 1e-4;
  int64_t ignore_index = -100;
  bool normalize = false;
  bool log_target = false;
  bool scalar = false;
  // Paddle 2 applies pos_weight to softplus(-|x|), and Paddle 3 to
  // softplus(-x).
  bool weighs_magnitude = false;

  void Describe(Schema& s) {
    s.In(rule->slots.from, x);
    s.In(rule->target, target);
    s.Out(rule->slots.to, out);
    if (rule->kind == Kind::kLog) s.Attr("epsilon", epsilon);
    if (rule->kind == Kind::kDivergence) {
      s.Choice("reduction", reduction, {"mean", "batchmean", "sum", "none"});
      s.Attr("log_target", log_target);
    }
    if (rule->kind != Kind::kLogits) return;
    s.In("pos_weight", pos_weight).Optional();
    s.Attr("ignore_index", ignore_index);
    s.Attr("normalize", normalize);
  }
  void Bind(BindContext& c) {
    scalar = c.DeclaresScalar(rule->slots.to);
    weighs_magnitude = c.IsOlderThan(3, 0);
  }
  void Infer(InferContext& c) const {
    Require(c[x].shape() == c[target].shape(), rule->target,
            " must have shape ", c[x].shape(), ", not ", c[target].shape());
    Require(!pos_weight || c[pos_weight].shape() == c[x].shape(),
            "pos_weight must have shape ", c[x].shape());
    c.Set(out, c[x].dtype(),
          reduction == Reduction::kNone ? c[x].shape()
          : scalar                      ? Shape()
                                        : Shape{1},
          x);
  }

  bool Counts(double t) const {
    return rule->kind != Kind::kLogits ||
           t != static_cast<double>(ignore_index);
  }
  double Loss(double v, double t) const {
    switch (rule->kind) {
      case Kind::kBinary:
        Require(!(v < 0 || v > 1), "a probability must be from 0 to 1, not ",
                v);
        return (t - 1) * std::max(std::log1p(-v), -100.0) -
               t * std::max(std::log(v), -100.0);
      case Kind::kLogits:
        return Softplus(v, 1, 40) - v * t;
      case Kind::kLog:
        return (t - 1) * std::log(1 - v + epsilon) - t * std::log(v + epsilon);
      default:
        if (log_target) return std::exp(t) * (t - v);
        return t <= 0 ? 0 : t * (std::log(t) - v);
    }
  }
  double Slope(double v, double t) const {
    switch (rule->kind) {
      case Kind::kBinary:
        return (v - t) / std::max(v * (1 - v), 1e-12);
      case Kind::kLogits:
        return Sigmoid(v) - t;
      case Kind::kLog:
        return (1 - t) / (1 - v + epsilon) - t / (v + epsilon);
      default:
        if (log_target) return -std::exp(t);
        return t <= 0 ? 0 : -t;
    }
  }
  // pos_weight adds (weight - 1) softplus(WeightedSign(v) v) to the loss.
  double WeightedSign(double v) const {
    return weighs_magnitude && v < 0 ? 1 : -1;
  }
  // Calls term(element of X, element of the loss, value, target, factor).
  template <class T, class Term>
  void ForEachTerm(KernelContext& c, const Term& term) const {
    const T* values = c.Read<T>(x);
    const T* targets = c.Read<T>(target);
    const int64_t count = c[x].numel();
    const int64_t divisor =
        normalize ? std::count_if(targets, targets + count,
                                  [&](T t) { return Counts(t); })
        : reduction == Reduction::kMean                         ? count
        : reduction == Reduction::kBatchMean && c[x].rank() > 0 ? c[x].dim(0)
                                                                : 1;
    for (int64_t i = 0; i < count; ++i) {
      if (Counts(targets[i]))
        term(i, reduction == Reduction::kNone ? i : 0, values[i], targets[i],
             1 / static_cast<double>(divisor));
    }
  }
  template <class T>
  void Run(KernelContext& c) const {
    T* loss = Zeroed<T>(c, out);
    double total = 0;
    ForEachTerm<T>(
        c, [&](int64_t from, int64_t to, double v, double t, double factor) {
          double term = Loss(v, t);
          if (pos_weight)
            term += (c.Read<T>(pos_weight)[from] - 1) *
                    Softplus(WeightedSign(v) * v, 1, 40);
          total = (reduction == Reduction::kNone ? 0 : total) + term * factor;
          loss[to] = static_cast<T>(total);
        });
  }
};

struct ElementLossGrad : GradOf<ElementLoss> {
  using GradOf::GradOf;

  template <class T>
  void Run(KernelContext& c) const {
    T* grad = Zeroed<T>(c, x_grad);
    ForEachTerm<T>(c, [&](int64_t from, int64_t to, double v, double t,
                          double factor) {
      double slope = Slope(v, t);
      if (pos_weight) {
        const double sign = WeightedSign(v);
        slope += (c.Read<T>(pos_weight)[from] - 1) * sign * Sigmoid(sign * v);
      }
      grad[from] = static_cast<T>(c.Read<T>(out_grad)[to] * slope * factor);
    });
  }
};

struct HuberLoss {
  Input x;
  Input y;
  Output out;
  Output residual;
  double delta = 1;

  void Describe(Schema& s) {
    s.In("X", x);
    s.In("Y", y);
    s.Out("Out", out);
    s.Out("Residual", residual);
    s.Attr("delta", delta);
  }
  void Infer(InferContext& c) const {
    Require(c[x].shape() == c[y].shape(), "X and Y must have the same shape");
    c.Set(out, c[x]);
    c.Set(residual, c[x]);
  }
  template <class T>
  void Run(KernelContext& c) const {
    for (int64_t i = 0; i < c[x].numel(); ++i) {
      const double size =
          std::abs(c.Write<T>(residual)[i] = c.Read<T>(y)[i] - c.Read<T>(x)[i]);
      c.Write<T>(out)[i] = static_cast<T>(
          size <= delta ? size * size / 2 : delta * (size - delta / 2));
    }
  }
};

struct HuberLossGrad {
  Input residual;
  Input out_grad;
  Output x_grad;
  Output y_grad;
  double delta = 1;

  void Describe(Schema& s) {
    s.In("Residual", residual);
    s.In("Out@GRAD", out_grad);
    s.Out("X@GRAD", x_grad).Optional();
    s.Out("Y@GRAD", y_grad).Optional();
    s.Attr("delta", delta);
  }
  void Infer(InferContext& c) const {
    RequireGradientOf(c[out_grad], c[residual]);
    c.Set(x_grad, c[residual]);
    c.Set(y_grad, c[residual]);
  }
  template <class T>
  void Run(KernelContext& c) const {
    for (int64_t i = 0; i < c[residual].numel(); ++i) {
      const auto grad = static_cast<T>(
          c.Read<T>(out_grad)[i] *
          std::min(std::max<double>(c.Read<T>(residual)[i], -delta), delta));
      if (x_grad) c.Write<T>(x_grad)[i] = -grad;
      if (y_grad) c.Write<T>(y_grad)[i] = grad;
    }
  }
};

}  // namespace

void RegisterElementLoss(OpRegistry& r) {
  for (const Rule& rule : kRules) {
    ElementLoss op{&rule};
    if (rule.kind == Rule::Kind::kDivergence)
      op.reduction = ElementLoss::Reduction::kMean;
    AddWithGradient(
        r, OpDef<ElementLoss>(rule.type, rule.summary, op).Kernels(kFloats),
        ElementLossGrad(op, rule.grad_slots));
  }
  AddWithGradient(
      r,
      OpDef<HuberLoss>(
          "huber_loss",
          "Half the square of Y - X up to delta, and a straight line beyond.")
          .Kernels(kFloats),
      HuberLossGrad());

  r.Add(PirForm{.name = "sigmoid_cross_entropy_with_logits",
                .operands = {"X", "Label", "pos_weight"}});
  r.Add(PirForm{.name = "bce_loss", .operands = {"X", "Label"}});
  r.Add(PirForm{.name = "log_loss",
                .operands = {"Predicted", "Labels"},
                .results = {"Loss"}});
  r.Add(PirForm{
      .name = "kldiv_loss", .operands = {"X", "Target"}, .results = {"Loss"}});
  r.Add(PirForm{.name = "huber_loss",
                .operands = {"X", "Y"},
                .results = {"Out", "Residual"}});
}

}  // namespace paddle_ops
