#include <algorithm>
#include <bit>
#include <cstdint>
#include <numbers>
#include <numeric>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/loss/log_sum.h"
#include "paddle_ops/operators/tensor/indices.h"

namespace paddle_ops {
namespace {

struct HierarchicalSigmoid {
  Input x;
  Input label;
  Input weight;
  Input bias;
  Input paths;
  Input codes;
  Output out;
  int num_classes = 2;

  void Describe(Schema& s) {
    s.In("X", x);
    s.In("Label", label);
    s.In("W", weight);
    s.In("Bias", bias).Optional();
    s.In("PathTable", paths).Optional();
    s.In("PathCode", codes).Optional();
    s.Out("Out", out);
    s.Attr("num_classes", num_classes);
  }
  void Infer(InferContext& c) const {
    c.RequireRank(x, 2, "X");
    c.RequireRank(weight, 2, "W");
    Require(c[weight].dim(1) == c[x].dim(1) &&
                c[label].numel() == c[x].dim(0) &&
                (!bias || c[bias].numel() == c[weight].dim(0)),
            "W, Bias and Label do not fit X");
    Require(paths ? codes && c[paths].rank() == 2 &&
                        c[paths].dim(0) == c[x].dim(0) &&
                        c[codes].shape() == c[paths].shape()
                  : num_classes >= 2,
            "it needs two classes, or PathTable and PathCode with a row for "
            "each sample");
    c.Set(out, c[x].dtype(), {c[x].dim(0), 1}, x);
  }
  template <class T>
  void Run(KernelContext& c) const {
    const IndexList labels = ReadIndices(c, label);
    const IndexList nodes = paths ? ReadIndices(c, paths) : IndexList();
    const IndexList turns = paths ? ReadIndices(c, codes) : IndexList();
    const int64_t depth = c[x].dim(1);
    const int64_t longest =
        paths ? c[paths].dim(1)
              : std::bit_width(static_cast<unsigned>(num_classes - 1));
    for (int64_t sample = 0; sample < c[x].dim(0); ++sample) {
      ThrowIfStopping();
      const T* features = c.Read<T>(x) + sample * depth;
      // Without a table, the tree is complete and numbered as a heap.
      const int64_t leaf =
          paths ? 0 : num_classes + CheckId(labels[sample], num_classes);
      double loss = 0;
      int64_t step = 0;
      for (; step < longest; ++step) {
        const int64_t node =
            paths ? nodes[sample * longest + step] : (leaf >> (step + 1)) - 1;
        if (node < 0) break;
        const T* own =
            c.Read<T>(weight) + CheckId(node, c[weight].dim(0)) * depth;
        const double logit = std::clamp(
            std::inner_product(own, own + depth, features,
                               bias ? double{c.Read<T>(bias)[node]} : 0.0),
            -40.0, 40.0);
        const bool goes_right =
            (paths ? turns[sample * longest + step] : leaf >> step & 1) != 0;
        loss += LogSum(0, goes_right ? -logit : logit);
      }
      // Paddle counts a logit of 0 for each step that a short path lacks.
      c.Write<T>(out)[sample] = static_cast<T>(
          loss + static_cast<double>(longest - step) * std::numbers::ln2);
    }
  }
};

}  // namespace

void RegisterHierarchicalSigmoid(OpRegistry& r) {
  r.Add(OpDef<HierarchicalSigmoid>("hierarchical_sigmoid",
                                   "The sum of the sigmoid losses on the path "
                                   "to each label in a binary tree.")
            .Kernels(kFloats));

  r.Add(
      PirForm{.name = "hsigmoid_loss",
              .type = "hierarchical_sigmoid",
              .operands = {"X", "Label", "W", "Bias", "PathTable", "PathCode"},
              .results = {"Out", "", ""}});
}

}  // namespace paddle_ops
