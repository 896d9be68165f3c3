// Trains a small CNN to tell rings, boxes and crosses apart, on pictures that
// it draws itself. Usage: train_classifier OUTPUT.pdmodel [STEPS]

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

using paddle_ops::Attribute;
using paddle_ops::AttrMap;
using paddle_ops::DType;
using paddle_ops::Ints;
using paddle_ops::Shape;
using paddle_ops::SlotMap;
using paddle_ops::Tensor;
using paddle_ops::VarKind;

constexpr int kSide = 24;
constexpr int kClasses = 3;

// Pictures and their labels.
std::vector<Tensor> Draw(int count, std::mt19937& random) {
  std::uniform_real_distribution<float> uniform(-1, 1);
  std::vector<float> pixels;
  Ints labels;
  for (int i = 0; i < count; ++i) {
    const int64_t label = labels.emplace_back(random() % kClasses);
    const float radius = 6 + 2 * uniform(random);
    const float left = 12 + 3 * uniform(random);
    const float top = 12 + 3 * uniform(random);
    for (int at = 0; at < kSide * kSide; ++at) {
      const int row = at / kSide;
      const float x = std::abs(static_cast<float>(at % kSide) - left);
      const float y = std::abs(static_cast<float>(row) - top);
      const float away =
          label == 0   ? std::hypot(x, y) - radius
          : label == 1 ? std::max(x, y) - radius
                       : std::max(std::min(x, y), std::max(x, y) - radius);
      pixels.push_back(std::exp(-away * away) + 0.3F * uniform(random));
    }
  }
  return {Tensor::Of({count, 1, kSide, kSide}, pixels),
          Tensor::Of({count}, labels)};
}

// Paddle wants most lists as 32-bit integers.
Attribute Pair(int value) {
  Attribute list(Ints{value, value});
  list.type = paddle_ops::AttrType::kInts;
  return list;
}

class Network {
 public:
  explicit Network(std::mt19937& random) : random_(random) {
    block().vars = {
        {.name = "feed", .kind = VarKind::kFeedList, .persistable = true},
        {.name = "fetch", .kind = VarKind::kFetchList, .persistable = true}};
    last_ = "feed";
    Add("feed", {}, {{"col", 0}});
    block().vars.back().dims = {-1, 1, kSide, kSide};
    int64_t channels = 1;
    for (const int64_t wider : {16, 32, 32}) {
      Add("conv2d",
          {{"Filter", {Weights({wider, channels, 3, 3}, channels * 9)}}},
          {{"paddings", Pair(1)}}, "Input", "Output");
      Add("relu", {}, {});
      Add("pool2d", {},
          {{"pooling_type", "max"}, {"ksize", Pair(2)}, {"strides", Pair(2)}});
      channels = wider;
    }
    Add("flatten_contiguous_range", {}, {{"start_axis", 1}, {"stop_axis", 3}});
    Add("matmul_v2", {{"Y", {Weights({channels * 9, kClasses}, channels * 9)}}},
        {});
    Add("softmax", {}, {});
    block().ops.push_back(
        {"fetch", {{"X", {last_}}}, {{"Out", {"fetch"}}}, {{"col", 0}}});
  }

  paddle_ops::Model model;

 private:
  paddle_ops::BlockDesc& block() { return model.program.blocks[0]; }

  std::string Weights(const Shape& shape, int64_t fan_in) {
    std::normal_distribution<float> normal(
        0, std::sqrt(2 / static_cast<float>(fan_in)));
    std::vector<float> values(shape.NumElements());
    for (float& value : values) value = normal(random_);
    std::string name = "weights_" + std::to_string(model.parameters.size());
    model.parameters[name] = Tensor::Of(shape, values);
    block().vars.push_back({name, VarKind::kTensor, DType::kFloat32,
                            Ints(shape.begin(), shape.end()), true});
    return name;
  }
  void Add(const std::string& type, SlotMap inputs, const AttrMap& attrs,
           const char* from = "X", const char* to = "Out") {
    inputs[from] = {last_};
    last_ = type == "feed" ? "image"
                           : type + "_" + std::to_string(block().ops.size());
    block().vars.push_back({.name = last_, .dtype = DType::kFloat32});
    block().ops.push_back({type, inputs, {{to, {last_}}}, attrs});
  }

  std::mt19937& random_;
  std::string last_;
};

}  // namespace

int main(int argc, char** argv) try {
  paddle_ops::Require(argc == 2 || argc == 3,
                      "usage: train_classifier OUTPUT.pdmodel [STEPS]");
  std::mt19937 random(1);
  const std::vector<Tensor> held_back = Draw(1000, random);
  paddle_ops::Trainer trainer(Network(random).model, {.learning_rate = 3e-3});
  for (const int steps = argc > 2 ? std::stoi(argv[2]) : 300;
       trainer.steps() < steps;) {
    const double loss = trainer.Step(Draw(32, random));
    if (trainer.steps() % 50 == 0)
      std::cout << "step " << trainer.steps() << ", loss " << loss << '\n';
  }
  paddle_ops::SaveModel(trainer.Export(), argv[1]);

  auto predictor = paddle_ops::Predictor::Load(argv[1]);
  predictor.SetInput("image", held_back[0]);
  predictor.Run();
  const auto* scores = predictor.Output(0).data<float>();
  int right = 0;
  for (const int64_t label : held_back[1].ToVector<int64_t>()) {
    right +=
        std::max_element(scores, scores + kClasses) - scores == label ? 1 : 0;
    scores += kClasses;
  }
  std::cout << "right on " << right << " of 1000 pictures held back\n";
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
