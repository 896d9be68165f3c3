#include <cmath>
#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/detection/boxes.h"

namespace paddle_ops {
namespace {

struct BoxCoder {
  Input priors;
  Input prior_variances;
  Input targets;
  Output out;
  bool decodes = false;
  bool box_normalized = true;
  int axis = 0;
  Reals variance;

  void Describe(Schema& s) {
    s.In("PriorBox", priors);
    s.In("PriorBoxVar", prior_variances).Optional();
    s.In("TargetBox", targets);
    s.Out("OutputBox", out);
    s.Choice("code_type", decodes,
             {"encode_center_size", "decode_center_size"});
    s.Attr("box_normalized", box_normalized);
    s.Attr("axis", axis);
    s.Attr("variance", variance);
  }
  void Infer(InferContext& c) const {
    const int64_t count = c[priors].dim(0);
    Require(c[priors].shape() == Shape{count, 4} &&
                (!prior_variances ||
                 c[prior_variances].shape() == c[priors].shape()),
            "PriorBox and PriorBoxVar must be [boxes, 4]");
    Require((variance.empty() || variance.size() == 4) &&
                (!decodes || axis == 0 || axis == 1),
            "variance must have 4 values, and axis must be 0 or 1");
    c.RequireRank(targets, decodes ? 3 : 2, "TargetBox");
    Require(c[targets].dim(-1) == 4 &&
                (!decodes || c[targets].dim(1 - axis) == count),
            "TargetBox does not fit ", count, " prior boxes");
    c.Set(out, c[priors].dtype(),
          decodes ? c[targets].shape() : Shape{c[targets].dim(0), count, 4},
          decodes && axis == 1 ? priors : targets);
  }
  template <class T>
  void Run(KernelContext& c) const {
    const T extra = box_normalized ? 0 : 1;
    const int64_t columns = c[out].dim(1);
    auto* to = c.Write<T>(out);
    for (int64_t i = 0; i < c[out].numel() / 4; ++i) {
      const int64_t which = decodes && axis == 1 ? i / columns : i % columns;
      const BoxOf<T> prior = BoxOf<T>::At(c.Read<T>(priors) + 4 * which);
      const auto spread = [&](int k) {
        return prior_variances    ? c.Read<T>(prior_variances)[4 * which + k]
               : variance.empty() ? 1
                                  : static_cast<T>(variance[k]);
      };
      const T* t = c.Read<T>(targets) + 4 * (decodes ? i : i / columns);
      if (decodes) {
        to = prior
                 .Decoded({t[0] * spread(0), t[1] * spread(1), t[2] * spread(2),
                           t[3] * spread(3)},
                          extra)
                 .Store(to);
        continue;
      }
      const T w = prior.width(extra);
      const T h = prior.height(extra);
      *to++ = ((t[0] + t[2]) / 2 - (prior.left + w / 2)) / w / spread(0);
      *to++ = ((t[1] + t[3]) / 2 - (prior.top + h / 2)) / h / spread(1);
      *to++ = std::log(std::abs(BoxOf<T>::At(t).width(extra) / w)) / spread(2);
      *to++ = std::log(std::abs(BoxOf<T>::At(t).height(extra) / h)) / spread(3);
    }
  }
};

}  // namespace

void RegisterBoxCoder(OpRegistry& r) {
  r.Add(OpDef<BoxCoder>("box_coder",
                        "Boxes to offsets from prior boxes, or back.")
            .Kernels(kFloats));

  r.Add(PirForm{.name = "box_coder",
                .operands = {"PriorBox", "PriorBoxVar", "TargetBox"},
                .results = {"OutputBox"}});
}

}  // namespace paddle_ops
