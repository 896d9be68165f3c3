#include <algorithm>
#include <cstdint>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/gradient/grad_of.h"
#include "paddle_ops/operators/tensor/concat_ops.h"
#include "paddle_ops/operators/tensor/cutting.h"
#include "paddle_ops/operators/tensor/view_steps.h"

namespace paddle_ops {
namespace {

struct UnstackGrad : Concat {
  void Describe(Schema& s) {
    s.In("Y@GRAD", x);
    s.Out("X@GRAD", out);
    s.Attr("axis", axis);
  }
};

// The gradient of cutting is joining.
std::vector<OpDesc> JoinGradients(const OpDesc& forward) {
  const bool stacks = forward.type != "split";
  OpDesc join{stacks ? "stack" : "concat",
              {},
              {{stacks ? "Y" : "Out", {GradName(forward.Input("X"))}}}};
  for (const std::string& part : forward.outputs.begin()->second)
    join.inputs["X"].push_back(GradName(part));
  if (const auto axis = forward.attrs.find("axis"); axis != forward.attrs.end())
    join.attrs.insert(*axis);
  return {join};
}

struct Split : Cutting {
  Ints sections;
  int64_t num = 0;

  void Describe(Schema& s) {
    s.In("X", x).Image().PerSample();
    s.Out("Out", out).Image();
    s.Attr("axis", axis).From({"AxisTensor"}).Axis();
    s.Attr("sections", sections).From({"SectionsTensorList"});
    s.Attr("num", num);
  }
  std::optional<traits::Views> AsViews() const {
    traits::Views views;
    for (int64_t i = 0; i < std::ssize(out); ++i) {
      ViewStep step{ViewStep::Kind::kPart, {axis, i, num}};
      if (!sections.empty()) step = {ViewStep::Kind::kSection, {axis, i}};
      step.arguments.insert(step.arguments.end(), sections.begin(),
                            sections.end());
      views.by_output.push_back({step});
    }
    return When(
        (sections.empty() ? num : std::ssize(sections)) == std::ssize(out) &&
            std::ranges::count(sections, -1) == 0,
        views);
  }
  Rows Infer(InferContext& c) const {
    Shape shape = c[x].shape();
    const int along = NormalizeAxis(axis, shape.rank());
    const int64_t whole = shape[along];
    Require((sections.empty() ? num : std::ssize(sections)) == std::ssize(out),
            "the number of parts must be that of the outputs, ", out.size());
    Ints extents = sections.empty() ? Ints(out.size(), whole / num) : sections;
    const auto sum = [&] {
      return std::accumulate(extents.begin(), extents.end(), int64_t{0},
                             CheckedAdd);
    };
    if (const auto rest = std::find(extents.begin(), extents.end(), -1);
        rest != extents.end())
      *rest = CheckedAdd(whole - 1, CheckedMul(sum(), -1));
    Require(sum() == whole, "parts of ", extents,
            " do not make up an extent of ", whole);
    for (size_t i = 0; i < out.size(); ++i) {
      shape[along] = extents[i];
      c.Set(out[i], c[x].dtype(), shape, x);
    }
    return {static_cast<size_t>(shape.Product(0, along))};
  }
};

struct Unstack : Cutting {
  const char* slot = "Y";

  void Describe(Schema& s) {
    s.In("X", x);
    s.Out(slot, out);
    s.Attr("axis", axis);
  }
  std::optional<traits::Views> AsViews() const {
    traits::Views views;
    for (int64_t i = 0; i < std::ssize(out); ++i)
      views.by_output.push_back(
          {{ViewStep::Kind::kPart, {axis, i, std::ssize(out)}},
           {ViewStep::Kind::kDrop, {axis}}});
    return views;
  }
  Rows Infer(InferContext& c) const {
    Shape shape = c[x].shape();
    const int along = NormalizeAxis(axis, shape.rank());
    Require(shape[along] == std::ssize(out), "an extent of ", shape[along],
            " does not give ", out.size(), " outputs");
    shape.Erase(along);
    for (const Output part : out) c.Set(part, c[x].dtype(), shape);
    return {static_cast<size_t>(shape.Product(0, along))};
  }
};

}  // namespace

void RegisterSplit(OpRegistry& r) {
  r.Add(OpDef<Split>("split",
                     "Cuts X into num equal parts, or into sections, of which "
                     "one may be -1.")
            .AnyDTypeAndPlace()
            .Trait(kKeepsRange)
            .Trait([](const Split& op) { return op.AsViews(); })
            .Gradient(JoinGradients));
  const auto unstacks = [](const Unstack& op) { return op.AsViews(); };
  r.Add(OpDef<Unstack>("unstack", "One output for each index of an axis.")
            .AnyDTypeAndPlace()
            .Trait(kKeepsRange)
            .Trait(unstacks)
            .Gradient(ByGradOperator));
  r.Add(GradDef<UnstackGrad>("unstack", {{.stacks = true}}).AnyDTypeAndPlace());
  r.Add(OpDef<Unstack>("unbind", "One output for each index of an axis.",
                       {.slot = "Out"})
            .AnyDTypeAndPlace()
            .Trait(kKeepsRange)
            .Trait(unstacks)
            .Gradient(JoinGradients));

  r.Add(PirForm{.name = "unbind"});
  r.Add(PirForm{
      .name = "split_with_num", .type = "split", .operands = {"X", "axis"}});
  r.Add(PirForm{.name = "unstack", .results = {"Y"}});
  r.Add(PirForm{.name = "split", .operands = {"X", "sections", "axis"}});
}

}  // namespace paddle_ops
