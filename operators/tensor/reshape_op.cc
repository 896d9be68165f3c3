#include <algorithm>
#include <cstdint>
#include <numeric>
#include <optional>
#include <utility>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/tensor/reshaping.h"
#include "paddle_ops/operators/tensor/view_steps.h"

namespace paddle_ops {
namespace {

struct Reshape : Reshaping {
  Ints dims;

  void Describe(Schema& s) {
    Reshaping::Describe(s);
    s.Attr("shape", dims).From({"ShapeTensor", "Shape"});
  }
  std::optional<traits::Views> AsViews() const {
    return When(!x_shape, traits::Views{{{{ViewStep::Kind::kReshape, dims}}}});
  }
  void Infer(InferContext& c) const {
    Shape shape(dims);
    const bool is_empty = c[x].numel() == 0;
    int inferred = -1;
    for (int i = 0; i < shape.rank(); ++i) {
      if (shape[i] == -1) {
        Require(std::exchange(inferred, i) < 0, "shape ", dims,
                " has more than one -1");
        shape[i] = 1;
      } else if (shape[i] == 0) {
        Require(i < c[x].rank() || is_empty, "shape ", dims,
                " copies a dim that X lacks");
        if (i < c[x].rank()) shape[i] = c[x].dim(i);
      }
    }
    if (inferred >= 0) {
      const int64_t known = shape.NumElements();
      Require(known == 0 || c[x].numel() % known == 0, "cannot reshape ",
              c[x].shape(), " to ", dims);
      // Where both sides have a 0, the other dims decide.
      const auto others = [](const Shape& s) {
        return std::accumulate(
            s.begin(), s.end(), int64_t{1},
            [](int64_t a, int64_t b) { return a * std::max<int64_t>(b, 1); });
      };
      shape[inferred] = known > 0 ? c[x].numel() / known
                                  : others(c[x].shape()) / others(shape);
    }
    // With no elements, a 0 may be meant as it is written.
    SetShape(c, is_empty && inferred < 0 && shape.NumElements() != 0
                    ? Shape(dims)
                    : shape);
  }
};

}  // namespace

void RegisterReshape(OpRegistry& r) {
  for (const char* type : {"reshape", "reshape2"})
    AddReshaping<Reshape>(
        r, type,
        "X under another shape, in which 0 copies a dim and -1 is inferred.");

  r.Add(PirForm{
      .name = "reshape", .type = "reshape2", .operands = {"X", "shape"}});
}

}  // namespace paddle_ops
