// The convolutions and elementwise operators that Paddle saves after its oneDNN
// passes.

#include <string>
#include <utility>
#include <vector>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/framework/op/onednn_extras.h"
#include "paddle_ops/operators/saved/onednn_fusion.h"
#include "paddle_ops/operators/saved/plain_steps.h"

namespace paddle_ops {
namespace {

std::vector<OpDesc> ExpandConv(const OpDesc& fused, const char* type) {
  PlainSteps steps(fused, type, "Output");
  const auto format = fused.Attr<std::string>("data_format", "NCHW");
  // PIR keeps the shape that the bias was added in.
  if (!fused.Input("Bias").empty())
    steps.Prepare("Bias", {"reshape2", {}, {}, {{"shape", Ints{-1}}}});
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
  RejectQuantizationScales(fused);
  PlainSteps steps(fused, fused.type.substr(fused.type.find('_') + 1), "Out");
  steps.Activate();
  steps.Scale("fused_output_scale");
  steps.Rearrange("fused_unsqueeze2_axes", "unsqueeze2", "axes");
  return steps.Finish();
}

std::vector<OpDesc> ExpandSoftplus(const OpDesc& fused) {
  PlainSteps steps(fused, "softplus", "Out");
  steps.Activate();
  return steps.Finish();
}

std::vector<OpDesc> ExpandTranspose(const OpDesc& fused) {
  RequireNeutral(fused, "scale", 1.0);
  RequireNeutral(fused, "shift", 0.0);
  if (fused.Attr<std::string>("output_data_type", "") != "fp32")
    RequireNeutral(fused, "output_data_type", "");
  PlainSteps steps(fused, "transpose2", "Out");
  steps.RearrangeInput("X", "fused_squeeze2_axes", "squeeze2", "axes");
  steps.Rearrange("fused_unsqueeze2_axes", "unsqueeze2", "axes");
  steps.Rearrange("fused_reshape2_shape", "reshape2", "shape");
  return steps.Finish();
}

// PIR gives the size as an operand, which only a described attribute can take.
struct FusedConvolution {
  Ints output_size;

  void Describe(Schema& s) { s.Attr("output_size", output_size); }
};

}  // namespace

std::vector<OpDesc> ExpandTransposedConv(const OpDesc& op) {
  if (!UsesOneDnn(op)) return {};
  return ExpandConv(op, "conv2d_transpose");
}

std::vector<OpDesc> ExpandBatchNorm(const OpDesc& op) {
  if (!UsesOneDnn(op)) return {};
  PlainSteps steps(op, op.type, "Y");
  if (steps.Take("fuse_with_relu", false)) steps.Apply("relu");
  return steps.Finish();
}

void RegisterOnednnFused(OpRegistry& r) {
  for (const auto& [type, plain] :
       {std::pair("fused_conv2d", "conv2d"),
        {"fused_conv3d", "conv3d"},
        {"conv2d_transpose_bias", "conv2d_transpose"}})
    r.Add(OpDef<FusedConvolution>(
              type, StrCat("Runs as ", plain,
                           ", then adds Bias and ResidualData, and "
                           "applies fuse_activation."))
              .Expands(ExpandFusedConv));
  for (const char* name : {"add", "sub", "mul", "div"})
    r.Add(OpDef<Fused>(StrCat("fused_elementwise_", name),
                       StrCat("Runs as elementwise_", name,
                              ", then applies fuse_activation and "
                              "fused_output_scale."))
              .Expands(ExpandElementwise));
  r.Add(OpDef<Fused>("fused_softplus",
                     "Runs as softplus, then applies fuse_activation.")
            .Expands(ExpandSoftplus));
  r.Add(OpDef<Fused>("fused_transpose",
                     "Runs as transpose2, after a squeeze or before an "
                     "unsqueeze or a reshape.")
            .Expands(ExpandTranspose));

  r.Add(PirForm{.name = "fused_conv2d",
                .operands = {"Input", "Filter", "Bias", "ResidualData"},
                .results = {"Output"}});
  r.Add(PirForm{.name = "fused_conv3d",
                .operands = {"Input", "Filter", "Bias", "ResidualData"},
                .results = {"Output"}});
  r.Add(PirForm{.name = "conv2d_transpose_bias",
                .operands = {"Input", "Filter", "Bias", "output_size"},
                .results = {"Output"}});
  for (const char* name : {"fused_elementwise_add", "fused_elementwise_sub",
                           "fused_elementwise_mul", "fused_elementwise_div"})
    r.Add(PirForm{.name = name, .operands = {"X", "Y"}});
  for (const char* name : {"fused_softplus", "fused_transpose"})
    r.Add(PirForm{.name = name});
}

}  // namespace paddle_ops
