// Paddle's predictor can save a model after its own passes. Each fused operator
// of such a file expands to plain ones, which our passes then see.

#ifndef PADDLE_OPS_OPERATORS_SAVED_PLAIN_STEPS_H_
#define PADDLE_OPS_OPERATORS_SAVED_PLAIN_STEPS_H_

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/framework/op/onednn_extras.h"

namespace paddle_ops {

// A plain operator that takes over a fused one's slots and attributes, and the
// steps around it. Those that keep the result's shape work in place, since only
// that variable is declared. Not thread-safe.
class PlainSteps {
 public:
  PlainSteps(OpDesc fused, std::string type, const char* result_slot)
      : op_(std::move(fused)), result_(op_.Output(result_slot)) {
    op_.type = std::move(type);
  }

  template <class T>
  T Take(const char* name, T fallback) {
    fallback = op_.Attr(name, fallback);
    op_.attrs.erase(name);
    return fallback;
  }
  void Apply(const std::string& type, AttrMap attrs = {}) {
    after_.push_back(
        {type, {{"X", {result_}}}, {{"Out", {result_}}}, std::move(attrs)});
  }
  void Scale(const char* factor_attr) {
    if (const float factor = Take(factor_attr, 1.0F); factor != 1)
      Apply("scale", {{"scale", factor}});
  }
  // These two reshape or transpose, if the list `fused_attr` has the values for
  // the attribute `attr` of that type.
  void Rearrange(const char* fused_attr, const char* type, const char* attr) {
    const Ints values = Take(fused_attr, Ints());
    if (values.empty()) return;
    const std::string earlier = RenameResult();
    after_.push_back(
        {type, {{"X", {earlier}}}, {{"Out", {result_}}}, {{attr, values}}});
  }
  void RearrangeInput(const char* slot, const char* fused_attr,
                      const char* type, const char* attr) {
    if (const Ints values = Take(fused_attr, Ints()); !values.empty())
      Prepare(slot, {type, {}, {}, {{attr, values}}});
  }
  // Passes what `slot` holds through `step`, which takes it in `step_slot`.
  void Prepare(const char* slot, OpDesc step, const char* step_slot = "X") {
    step.inputs[step_slot] = op_.inputs[slot];
    step.outputs["Out"] = op_.inputs[slot] = {NewName()};
    before_.push_back(std::move(step));
  }
  // Returns what the slot held.
  Strings TakeInput(const char* slot) {
    Strings names = std::move(op_.inputs[slot]);
    op_.inputs.erase(slot);
    return names;
  }
  void MoveInput(const char* from, const char* to) {
    Strings names = TakeInput(from);
    op_.inputs[to] = std::move(names);
  }
  // Adds what the slot holds, if it is connected.
  void Add(const char* slot, int axis) {
    const std::string term = op_.Input(slot);
    op_.inputs.erase(slot);
    if (term.empty()) return;
    // The steps so far must not overwrite the term.
    if (term == result_) {
      Require(!std::exchange(adds_result_, true),
              "only one term can also be the output");
      const std::string earlier = RenameResult();
      after_.push_back({"elementwise_add",
                        {{"X", {earlier}}, {"Y", {term}}},
                        {{"Out", {result_}}},
                        {{"axis", axis}}});
      return;
    }
    Apply("elementwise_add", {{"axis", axis}});
    after_.back().inputs["Y"] = {term};
  }
  // An activation that is not known stays, and is refused by name.
  void Activate() {
    const auto name = op_.Attr<std::string>("fuse_activation", "");
    const float alpha = Take("fuse_alpha", 0.0F);
    const float beta = Take("fuse_beta", 0.0F);
    if (name == "relu" || name == "leaky_relu") {
      Apply(alpha == 0 ? "relu" : "leaky_relu", {{"alpha", alpha}});
    } else if (name == "relu6") {
      // Early releases keep the upper bound in alpha.
      Apply("relu6", {{"threshold", beta != 0 ? beta : alpha}});
    } else if (name == "clip") {
      Apply(name, {{"min", alpha}, {"max", beta}});
    } else if (name == "hard_sigmoid") {
      Apply(name, {{"slope", alpha}, {"offset", beta}});
    } else if (name == "swish") {
      Apply(name, {{"beta", alpha}});
    } else if (name == "gelu" || name == "gelu_erf" || name == "gelu_tanh") {
      Apply("gelu", {{"approximate", name == "gelu_tanh"}});
    } else if (name == "abs" || name == "mish" || name == "sigmoid" ||
               name == "sqrt" || name == "tanh" ||
               (name == "hard_swish" && alpha == 1.0F / 6 && beta == 0.5F)) {
      Apply(name);
    } else {
      return;
    }
    op_.attrs.erase("fuse_activation");
  }

  std::vector<OpDesc> Finish() {
    // The mark makes binding refuse whichever extra is left.
    op_.attrs["use_mkldnn"] = true;
    before_.push_back(std::move(op_));
    before_.insert(before_.end(), after_.begin(), after_.end());
    return std::move(before_);
  }

 private:
  std::string NewName() { return StrCat(result_, "@PLAIN", name_count_++); }
  // Makes the steps so far write a new variable, and returns its name.
  std::string RenameResult() {
    std::string earlier = NewName();
    const auto rename = [&](SlotMap& slots) {
      for (auto& [slot, names] : slots)
        std::ranges::replace(names, result_, earlier);
    };
    rename(op_.outputs);
    for (OpDesc& step : after_) {
      std::ranges::replace(step.inputs["X"], result_, earlier);
      rename(step.outputs);
    }
    return earlier;
  }

  OpDesc op_;
  std::string result_;
  std::vector<OpDesc> before_;
  std::vector<OpDesc> after_;
  int name_count_ = 0;
  bool adds_result_ = false;
};

// Protobuf and PIR spell these scales differently.
inline void RejectQuantizationScales(const OpDesc& fused) {
  for (const char* name :
       {"Scale_x", "Scale_y", "Scale_out", "scale_x", "scale_y", "scale_out"})
    RequireNeutral(fused, name, 1.0);
}

// The plain operators state the slots and attributes.
struct Fused {
  void Describe(Schema& /*s*/) {}
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_OPERATORS_SAVED_PLAIN_STEPS_H_
