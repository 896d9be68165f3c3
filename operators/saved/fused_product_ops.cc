// The products that Paddle saves after its passes.

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <string>
#include <vector>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/saved/plain_steps.h"

namespace paddle_ops {
namespace {

std::vector<OpDesc> ExpandFullyConnected(const OpDesc& fused) {
  OpDesc product = fused;
  product.attrs["x_num_col_dims"] = fused.Attr("in_num_col_dims", 1);
  PlainSteps steps(product, "mul", "Out");
  steps.MoveInput("Input", "X");
  steps.MoveInput("W", "Y");
  // Paddle adds four rows and four columns, to keep them out of one cache set.
  if (steps.Take("padding_weights", false))
    steps.Prepare("Y",
                  {"slice",
                   {},
                   {},
                   {{"axes", Ints{0, 1}},
                    {"starts", Ints{0, 0}},
                    {"ends", Ints{-4, -4}}}},
                  "Input");
  steps.Add("Bias", -1);
  const auto activation = steps.Take<std::string>("activation_type", "");
  Require(activation.empty() || activation == "relu", "activation_type '",
          activation, "' is not supported");
  if (!activation.empty()) steps.Apply("relu");
  steps.Activate();
  steps.Scale("fused_output_scale");
  steps.Rearrange("fused_reshape2_shape", "reshape2", "shape");
  return steps.Finish();
}

std::vector<OpDesc> ExpandMatMul(const OpDesc& fused) {
  RejectQuantizationScales(fused);
  PlainSteps steps(fused, "matmul_v2", "Out");
  steps.RearrangeInput("X", "fused_reshape_X", "reshape2", "shape");
  steps.RearrangeInput("X", "fused_transpose_X", "transpose2", "axis");
  steps.RearrangeInput("Y", "fused_reshape_Y", "reshape2", "shape");
  steps.RearrangeInput("Y", "fused_transpose_Y", "transpose2", "axis");
  steps.Scale("matmul_alpha");
  steps.Add("ResidualData", -1);
  steps.Activate();
  steps.Scale("fused_output_scale");
  steps.Rearrange("fused_transpose_Out", "transpose2", "axis");
  steps.Rearrange("fused_reshape_Out", "reshape2", "shape");
  return steps.Finish();
}

std::vector<OpDesc> ExpandRepeatedLayers(const OpDesc& fused) {
  OpDesc lists = fused;
  const Strings& weights = lists.inputs["W"];
  const Strings& biases = lists.inputs["Bias"];
  Require(!weights.empty() && biases.size() == weights.size(),
          "it needs a W and a Bias for each layer");
  std::vector<OpDesc> ops;
  std::string from = fused.Input("X");
  for (size_t i = 0; i < weights.size(); ++i) {
    const std::string to = i + 1 < weights.size()
                               ? StrCat(fused.Output("Out"), "@LAYER", i)
                               : fused.Output("Out");
    const OpDesc layer{
        "fc",
        {{"Input", {from}}, {"W", {weights[i]}}, {"Bias", {biases[i]}}},
        {{"Out", {to}}},
        {{"activation_type", "relu"}}};
    std::ranges::move(ExpandFullyConnected(layer), std::back_inserter(ops));
    from = to;
  }
  return ops;
}

std::vector<OpDesc> ExpandSquaredDifference(const OpDesc& fused) {
  PlainSteps steps({"",
                    {{"X", {fused.Input("X")}}, {"Y", {fused.Input("X")}}},
                    {{"Out", {fused.Output("Out")}}},
                    fused.attrs},
                   "elementwise_sub", "Out");
  const std::string squares = StrCat(fused.Output("Out"), "@SQUARES");
  steps.Prepare("X", {"matmul_v2", {{"Y", {fused.Input("Y")}}}});
  steps.Prepare("X", {"square"});
  steps.Prepare("Y", {"square"});
  steps.Prepare("Y", {"matmul_v2", {{"Y", {squares}}}});
  steps.Scale("scalar");
  std::vector<OpDesc> ops = steps.Finish();
  ops.insert(ops.begin(),
             {"square", {{"X", {fused.Input("Y")}}}, {{"Out", {squares}}}});
  return ops;
}

}  // namespace

void RegisterFusedProduct(OpRegistry& r) {
  r.Add(OpDef<Fused>("fc",
                     "Runs as mul of Input and W, then adds Bias and applies "
                     "the activation.")
            .Expands(ExpandFullyConnected));
  r.Add(OpDef<Fused>("fused_matmul",
                     "Runs as matmul_v2 between its reshapes and transposes, "
                     "with a factor, ResidualData and fuse_activation.")
            .Expands(ExpandMatMul));
  r.Add(OpDef<Fused>("fusion_repeated_fc_relu",
                     "Runs as an fc with relu for each W and Bias.")
            .Expands(ExpandRepeatedLayers));
  r.Add(
      OpDef<Fused>(
          "fusion_squared_mat_sub",
          "The square of X Y, less the product of their squares, times scalar.")
          .Expands(ExpandSquaredDifference));

  r.Add(PirForm{.name = "fc", .operands = {"Input", "W", "Bias"}});
  r.Add(PirForm{.name = "fused_matmul",
                .operands = {"X", "Y", "ResidualData"},
                .renamed = {{"fused_reshape_x", "fused_reshape_X"},
                            {"fused_reshape_y", "fused_reshape_Y"},
                            {"fused_reshape_out", "fused_reshape_Out"},
                            {"fused_transpose_x", "fused_transpose_X"},
                            {"fused_transpose_y", "fused_transpose_Y"},
                            {"fused_transpose_out", "fused_transpose_Out"}}});
}

}  // namespace paddle_ops
