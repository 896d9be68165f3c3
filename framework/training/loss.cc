#include "paddle_ops/framework/training/loss.h"

#include <algorithm>
#include <optional>
#include <string_view>
#include <vector>

#include "paddle_ops/framework/training/backward_writer.h"

namespace paddle_ops {

namespace {

bool IsCopy(const OpDesc& op) {
  return op.type == "assign" ||
         (op.type == "scale" && op.Input("ScaleTensor").empty() &&
          op.Attr("scale", 1.0) == 1 && op.Attr("bias", 0.0) == 0);
}

// Whether it only moves, picks or averages the elements of its first input.
bool KeepsProbabilities(const OpDesc& op) {
  static constexpr std::string_view kBeginnings[] = {
      "assign",  "cast",        "concat",    "elementwise_add",
      "flatten", "reduce_mean", "reshape",   "scale",
      "slice",   "squeeze",     "transpose", "unsqueeze"};
  return op.type.find("_interp") != std::string::npos ||
         std::any_of(std::begin(kBeginnings), std::end(kBeginnings),
                     [&](std::string_view start) {
                       return op.type.starts_with(start);
                     });
}

// The operator of this type that gives `name`, by way of those that `passes`.
const OpDesc* FindLast(const BlockDesc& main, std::string name,
                       const char* type, bool (*passes)(const OpDesc&)) {
  for (auto op = main.ops.rbegin(); op != main.ops.rend(); ++op) {
    if (!Writes({*op}, name)) continue;
    if (op->type == type && op->Input("X") != name) return &*op;
    if (!passes(*op)) break;
    name = op->Input(op->inputs.contains("X") ? "X" : "Input");
  }
  return nullptr;
}

// The softmax or sigmoid that gives `output`, or null if that is logits.
const OpDesc* FindSquashing(const BlockDesc& main, const std::string& output,
                            const char* type) {
  const OpDesc* found = FindLast(main, output, type, KeepsProbabilities);
  if (found != FindLast(main, output, type, IsCopy))
    Fail(ErrorCode::kInvalidArgument, "the loss takes logits, but '", output,
         "' is made from a ", type, "; name its input, '", found->Input("X"),
         "', as the output to train");
  return found;
}

}  // namespace

VarDesc AppendLoss(BlockDesc& main, const std::string& kind,
                   const std::string& output) {
  DType dtype = Declaration(main, output).dtype;
  if (dtype == DType::kUndefined) dtype = DType::kFloat32;
  VarDesc label{.name = "@labels",
                .dtype = kind == "cross_entropy" || kind == "ctc"
                             ? DType::kInt64
                             : dtype};
  std::vector<OpDesc> ops;
  if (kind == "cross_entropy" || kind == "soft_cross_entropy") {
    const OpDesc* softmax = FindSquashing(main, output, "softmax");
    ops.push_back(
        {"softmax_with_cross_entropy",
         {{"Logits", {softmax != nullptr ? softmax->Input("X") : output}},
          {"Label", {label.name}}},
         {{"Loss", {"@losses"}}, {"Softmax", {"@chances"}}},
         {{"soft_label", kind != "cross_entropy"},
          {"axis", softmax != nullptr ? softmax->Attr("axis", -1) : -1}}});
  } else if (kind == "ctc") {
    const OpDesc* softmax = FindSquashing(main, output, "softmax");
    const int axis = softmax != nullptr ? softmax->Attr("axis", -1) : -1;
    const std::optional<Ints> dims = Declaration(main, output).dims;
    Require((axis == -1 || axis == 2) && (!dims || dims->size() == 3),
            "the loss ctc takes [batch, steps, classes], which '", output,
            "' is not");
    ops.push_back(
        {"ctc_loss",
         {{"Logits", {softmax != nullptr ? softmax->Input("X") : output}},
          {"Label", {label.name}}},
         {{"Loss", {"@losses"}}, {"WarpCTCGrad", {"@slopes"}}}});
  } else {
    // Labels of shape [N] must not broadcast against an output of [N, 1].
    ops.push_back({"shape", {{"Input", {output}}}, {{"Out", {"@shape"}}}});
    ops.push_back({"reshape2",
                   {{"X", {label.name}}, {"Shape", {"@shape"}}},
                   {{"Out", {"@targets"}}}});
    if (kind == "binary_cross_entropy") {
      const OpDesc* sigmoid = FindSquashing(main, output, "sigmoid");
      ops.push_back(
          {"sigmoid_cross_entropy_with_logits",
           {{"X", {sigmoid != nullptr ? sigmoid->Input("X") : output}},
            {"Label", {"@targets"}}},
           {{"Out", {"@losses"}}}});
    } else {
      Require(kind == "mse" || kind == "l1", "the loss '", kind,
              "' is not one of cross_entropy, soft_cross_entropy, "
              "binary_cross_entropy, mse, l1 and ctc");
      ops.push_back({"elementwise_sub",
                     {{"X", {output}}, {"Y", {"@targets"}}},
                     {{"Out", {"@errors"}}}});
      ops.push_back(
          UnaryOp(kind == "mse" ? "square" : "abs", "@errors", "@losses"));
    }
  }
  ops.push_back(UnaryOp("mean", "@losses", "@loss"));
  main.ops.insert(main.ops.end(), ops.begin(), ops.end());
  main.vars.push_back(label);
  main.vars.push_back(
      {.name = "@loss",
       .dtype = dtype,
       .stop_gradient = Declaration(main, output).stop_gradient});
  return label;
}

bool IsSum(const BlockDesc& main, const std::string& loss) {
  return FindLast(main, loss, "reduce_sum", IsCopy) != nullptr;
}

}  // namespace paddle_ops
