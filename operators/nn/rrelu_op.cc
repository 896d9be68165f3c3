#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/math/element_maps.h"

namespace paddle_ops {
namespace {

struct RandomRelu : ElementMap<RandomRelu> {
  double lower = 0.125;
  double upper = 1.0 / 3;

  void Describe(Schema& s) {
    ElementMap::Describe(s);
    s.Attr("lower", lower);
    s.Attr("upper", upper);
    s.Neutral("is_test", true);
  }
  double Value(double value) const {
    return value < 0 ? value * (lower + upper) / 2 : value;
  }
};

}  // namespace

void RegisterRrelu(OpRegistry& r) {
  r.Add(OpDef<RandomRelu>(
            "rrelu", "A leaky ReLU whose slope is the mean of lower and upper.")
            .Kernels(kFloats));

  r.Add(PirForm{.name = "rrelu", .results = {"Out", ""}});
}

}  // namespace paddle_ops
