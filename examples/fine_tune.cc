// Teaches the last layer of a downloaded image classifier to tell level stripes
// (class 0) from upright ones (class 1). Usage: fine_tune MODEL OUTPUT.pdmodel

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <exception>
#include <iostream>
#include <random>
#include <string>
#include <vector>

#include "paddle_ops/framework/training.h"

namespace {

using paddle_ops::Tensor;

constexpr int kSide = 32;

std::vector<Tensor> Draw(int count, std::mt19937& random) {
  std::uniform_real_distribution<float> uniform(-1, 1);
  std::vector<float> pixels;
  paddle_ops::Ints labels;
  for (int i = 0; i < count; ++i) {
    const int64_t label = labels.emplace_back(random() % 2);
    const float pace = 0.6F + uniform(random) / 5;
    const float phase = 3 * uniform(random);
    for (int at = 0; at < 3 * kSide * kSide; ++at) {
      const int along = (label == 0 ? at / kSide : at) % kSide;
      pixels.push_back(
          0.5F + 0.4F * std::sin(pace * static_cast<float>(along) + phase) +
          0.1F * uniform(random));
    }
  }
  return {Tensor::Of({count, 3, kSide, kSide}, pixels),
          Tensor::Of({count}, labels)};
}

// The parameters from the last product on.
paddle_ops::Strings Head(const paddle_ops::Model& model) {
  paddle_ops::Strings head;
  for (const paddle_ops::OpDesc& op : model.program.blocks[0].ops) {
    if (op.type == "mul" || op.type.starts_with("matmul")) head.clear();
    if (model.parameters.contains(op.Input("Y"))) head.push_back(op.Input("Y"));
  }
  return head;
}

int CountRight(const paddle_ops::Model& model,
               const std::vector<Tensor>& data) {
  paddle_ops::Predictor predictor(model);
  predictor.SetInput(predictor.inputs()[0].name, data[0]);
  predictor.Run();
  const int64_t classes = predictor.Output(0).dim(-1);
  const auto* scores = predictor.Output(0).data<float>();
  int right = 0;
  for (const int64_t label : data[1].ToVector<int64_t>()) {
    right +=
        std::max_element(scores, scores + classes) - scores == label ? 1 : 0;
    scores += classes;
  }
  return right;
}

}  // namespace

int main(int argc, char** argv) try {
  paddle_ops::Require(argc == 3, "usage: fine_tune MODEL OUTPUT.pdmodel");
  std::mt19937 random(1);
  const std::vector<Tensor> held_back = Draw(100, random);
  const paddle_ops::Model model = paddle_ops::LoadModel(argv[1]);
  paddle_ops::Trainer trainer(model, {.parameters = Head(model)});
  for (int left = 500; left > 0; --left) {
    trainer.SetLearningRate(0.0001 * left);
    trainer.Step(Draw(8, random));
  }
  paddle_ops::SaveModel(trainer.Export(), argv[2]);
  std::cout << "right on " << CountRight(model, held_back)
            << " of 100 pictures before, and on "
            << CountRight(trainer.Export(), held_back) << " after\n";
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
