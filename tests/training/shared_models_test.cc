// The gradients of whole downloaded models, against finite differences.

#include <cmath>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "tests/support/gradients.h"

namespace paddle_ops {

namespace {

// Compares the derivative of the sum of the output's sines along one random
// direction through all the trained parameters, in float64.
void ExpectSlopeOfDifferences(const std::string& name, const Tensor& input) {
  const Model model = LoadModel(SharedPath("models/" + name));
  ParameterMap values = {{model.program.Feeds()[0].name, input}};
  Program program = model.program;
  BlockDesc& main = program.blocks[0];
  for (VarDesc& var : main.vars) {
    if (IsFloat(var.dtype)) var.dtype = DType::kFloat64;
    var.persistable = false;
  }
  Strings wrt;
  std::string logits;
  for (OpDesc& op : main.ops) {
    if (op.type == "softmax") logits = op.Input("X");
    if (op.type == "fill_constant_batch_size_like")
      op.attrs["dtype"] = DType::kFloat64;
    for (const auto& [slot, names] : op.inputs) {
      for (const std::string& read : names) {
        if (!model.parameters.contains(read)) continue;
        values[read] =
            model.parameters.at(read).Get<Tensor>().Cast(DType::kFloat64);
        if (slot != "Mean" && slot != "Variance") wrt.push_back(read);
      }
    }
  }
  std::erase_if(main.ops, [](const OpDesc& op) {
    return op.type == "feed" || op.type == "fetch";
  });
  std::erase_if(main.vars, [](const VarDesc& var) {
    return var.name == "feed" || var.name == "fetch";
  });
  main.ops.push_back(Op("sin", "X=" + logits, "Out=sines"));
  main.ops.push_back(Op("mean", "X=sines", "Out=loss"));

  constexpr double kStep = 1e-9;
  const std::vector<Tensor> gradients =
      GradientsOf(program, values, "loss", wrt);
  double slope = 0;
  double difference = 0;
  for (const double sign : {1, -1}) {
    std::mt19937 random(7);
    Scope scope;
    for (const auto& [key, value] : values) scope.Var(key) = value;
    for (size_t k = 0; k < wrt.size(); ++k) {
      auto* moved = scope.Var(wrt[k]).Mutable<Tensor>().mutable_data<double>();
      for (int64_t i = 0; i < gradients[k].numel(); ++i) {
        const double way = random() % 2 == 0 ? 1 : -1;
        moved[i] += sign * kStep * way;
        slope += gradients[k].data<double>()[i] * way / 2;
      }
    }
    Executor(program, {.threads = 1, .optimize = false}).Run(scope);
    difference += sign * ValuesOf(scope, "loss")[0] / (2 * kStep);
  }
  EXPECT_GT(std::abs(slope), 1e-2) << name;
  EXPECT_NEAR(slope, difference, 1e-4 * std::abs(slope)) << name;
}

TEST_F(SharedFilesTest, ARecogniserHasTheSlopeOfFiniteDifferences) {
  std::mt19937 random(1);
  ExpectSlopeOfDifferences(
      "ppocr_v2.0_rec_en",
      RandomFloats({1, 3, 32, 12}, random).Cast(DType::kFloat64));
}

TEST_F(SharedFilesTest, AModelOfSequencesHasTheSlopeOfFiniteDifferences) {
  ExpectSlopeOfDifferences(
      "rumor_lstm",
      WithLod(Longs({6, 1}, {5, 80, 9, 1200, 33, 7}), {{0, 2, 6}}));
}

}  // namespace

}  // namespace paddle_ops
