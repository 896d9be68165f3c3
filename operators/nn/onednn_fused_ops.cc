// The fused operators that Paddle saves after its oneDNN passes. Each expands
// to plain operators, which our own passes see.

#include <string>
#include <utility>
#include <vector>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/framework/op/onednn_extras.h"
#include "paddle_ops/operators/nn/onednn_fusion.h"

namespace paddle_ops {
namespace {

// An operator and then steps that work in place on its result. New variables
// would need declarations in the operator's block.
class InPlaceSteps {
 public:
  InPlaceSteps(OpDesc fused, std::string type, const char* result_slot)
      : result_(fused.Output(result_slot)) {
    fused.type = std::move(type);
    ops_.push_back(std::move(fused));
  }

  template <class T>
  T Take(const char* name, T fallback) {
    fallback = ops_[0].Attr(name, fallback);
    ops_[0].attrs.erase(name);
    return fallback;
  }
  void Apply(const std::string& type, AttrMap attrs = {}) {
    ops_.push_back(
        {type, {{"X", {result_}}}, {{"Out", {result_}}}, std::move(attrs)});
  }
  // Adds what the slot holds, if it is connected.
  void Add(const char* slot, int axis) {
    const std::string term = ops_[0].Input(slot);
    ops_[0].inputs.erase(slot);
    if (term.empty()) return;
    if (term == result_)
      Fail(ErrorCode::kUnsupported, "input slot '", slot,
           "' cannot also be the output");
    Apply("elementwise_add", {{"axis", axis}});
    ops_.back().inputs["Y"] = {term};
  }
  // An activation that is not known stays, and is refused by name.
  void Activate() {
    const auto name = ops_[0].Attr<std::string>("fuse_activation", "");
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
    ops_[0].attrs.erase("fuse_activation");
  }

  std::vector<OpDesc> Finish() {
    // The mark makes binding refuse whichever extra is left.
    ops_[0].attrs["use_mkldnn"] = true;
    return std::move(ops_);
  }

 private:
  std::string result_;
  std::vector<OpDesc> ops_;
};

std::vector<OpDesc> ExpandConv(const OpDesc& fused, const char* type) {
  InPlaceSteps steps(fused, type, "Output");
  const auto format = fused.Attr<std::string>("data_format", "NCHW");
  steps.Add("Bias", format.ends_with('C') ? -1 : 1);
  // Without the attribute, binding refuses the slot.
  if (!fused.Input("ResidualData").empty() &&
      steps.Take("fuse_residual_connection", false))
    steps.Add("ResidualData", -1);
  steps.Activate();
  return steps.Finish();
}

std::vector<OpDesc> ExpandFusedConv(const OpDesc& fused) {
  return ExpandConv(fused, fused.type == "fused_conv2d"   ? "conv2d"
                           : fused.type == "fused_conv3d" ? "conv3d"
                                                          : "conv2d_transpose");
}

std::vector<OpDesc> ExpandElementwise(const OpDesc& fused) {
  for (const char* name :
       {"Scale_x", "Scale_y", "Scale_out", "scale_x", "scale_y", "scale_out"})
    RequireNeutral(fused, name, 1.0);
  InPlaceSteps steps(fused, fused.type.substr(fused.type.find('_') + 1), "Out");
  steps.Activate();
  if (const float scale = steps.Take("fused_output_scale", 1.0F); scale != 1)
    steps.Apply("scale", {{"scale", scale}});
  return steps.Finish();
}

std::vector<OpDesc> ExpandFullyConnected(const OpDesc& fused) {
  RequireNeutral(fused, "padding_weights", false);
  OpDesc product = fused;
  product.inputs["X"] = {fused.Input("Input")};
  product.inputs["Y"] = {fused.Input("W")};
  product.inputs.erase("Input");
  product.inputs.erase("W");
  product.attrs["x_num_col_dims"] = fused.Attr("in_num_col_dims", 1);
  InPlaceSteps steps(product, "mul", "Out");
  steps.Add("Bias", -1);
  const auto activation = steps.Take<std::string>("activation_type", "");
  Require(activation.empty() || activation == "relu", "activation_type '",
          activation, "' is not supported");
  if (!activation.empty()) steps.Apply("relu");
  steps.Activate();
  if (const float scale = steps.Take("fused_output_scale", 1.0F); scale != 1)
    steps.Apply("scale", {{"scale", scale}});
  return steps.Finish();
}

// The plain operator states the slots and attributes.
struct Fused {
  void Describe(Schema& /*s*/) {}
};

}  // namespace

std::vector<OpDesc> ExpandTransposedConv(const OpDesc& op) {
  if (!UsesOneDnn(op)) return {};
  return ExpandConv(op, "conv2d_transpose");
}

std::vector<OpDesc> ExpandBatchNorm(const OpDesc& op) {
  if (!UsesOneDnn(op)) return {};
  InPlaceSteps steps(op, op.type, "Y");
  if (steps.Take("fuse_with_relu", false)) steps.Apply("relu");
  return steps.Finish();
}

void RegisterOnednnFused(OpRegistry& r) {
  for (const auto& [type, plain] :
       {std::pair("fused_conv2d", "conv2d"),
        {"fused_conv3d", "conv3d"},
        {"conv2d_transpose_bias", "conv2d_transpose"}})
    r.Add(OpDef<Fused>(type, StrCat("Runs as ", plain,
                                    ", then adds Bias and ResidualData, and "
                                    "applies fuse_activation."))
              .Expands(ExpandFusedConv));
  r.Add(OpDef<Fused>("fc",
                     "Runs as mul of Input and W, then adds Bias and applies "
                     "the activation.")
            .Expands(ExpandFullyConnected));
  for (const char* name : {"add", "sub", "mul", "div"})
    r.Add(OpDef<Fused>(StrCat("fused_elementwise_", name),
                       StrCat("Runs as elementwise_", name,
                              ", then applies fuse_activation and "
                              "fused_output_scale."))
              .Expands(ExpandElementwise));
}

}  // namespace paddle_ops
