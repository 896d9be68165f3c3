#ifndef PADDLE_OPS_TESTS_TRAINING_SMALL_CNN_H_
#define PADDLE_OPS_TESTS_TRAINING_SMALL_CNN_H_

#include <random>
#include <vector>

#include "paddle_ops/framework/training.h"
#include "tests/support/support.h"

namespace paddle_ops {

// From "x", [N, 2, 6, 6], to three probabilities. It has each operator that the
// layout pass moves in training.
inline Model SmallCnn() {
  std::mt19937 random(2);
  ParameterMap weights;
  for (const auto& [name, shape] :
       std::map<std::string, Shape>{{"stem", {4, 2, 3, 3}},
                                    {"bias", {4}},
                                    {"scale", {4}},
                                    {"shift", {4}},
                                    {"mean", {4}},
                                    {"depth", {4, 1, 3, 3}},
                                    {"gate", {4, 4, 1, 1}},
                                    {"offset", {1, 4, 1, 1}},
                                    {"up", {8, 2, 2, 2}},
                                    {"head", {2, 3}}})
    weights[name] = RandomFloats(shape, random);
  weights["variance"] = Floats({4}, {1, 2, 3, 4});
  const AttrMap mean = {{"pooling_type", "avg"}, {"global_pooling", true}};
  Model model = WithPorts(
      MainBlock(
          {Op("conv2d", "Input=x Filter=stem", "Output=a",
              {{"paddings", Ints{1}}}),
           Op("elementwise_add", "X=a Y=bias", "Out=b", {{"axis", 1}}),
           Op("tanh", "X=b", "Out=b"),
           Op("batch_norm",
              "X=b Scale=scale Bias=shift Mean=mean Variance=variance", "Y=c",
              {{"is_test", true}}),
           Op("hard_swish", "X=c", "Out=d"),
           Op("depthwise_conv2d", "Input=d Filter=depth", "Output=e",
              {{"groups", 4}, {"strides", Ints{2}}, {"paddings", Ints{1}}}),
           Op("pool2d", "X=e", "Out=f", mean),
           Op("conv2d", "Input=f Filter=gate", "Output=g"),
           Op("elementwise_add", "X=g Y=offset", "Out=h"),
           Op("sigmoid", "X=h", "Out=i"),
           Op("elementwise_mul", "X=e Y=i", "Out=j"),
           Op("bilinear_interp_v2", "X=j", "Out=k",
              {{"out_h", 6}, {"out_w", 6}}),
           Op("concat", "X=k,d", "Out=l", {{"axis", 1}}),
           Op("pool2d", "X=l", "Out=m",
              {{"pooling_type", "max"},
               {"ksize", Ints{2}},
               {"strides", Ints{2}}}),
           Op("conv2d_transpose", "Input=m Filter=up", "Output=n",
              {{"strides", Ints{2}}}),
           Op("pool2d", "X=n", "Out=o", mean),
           Op("flatten2", "X=o", "Out=p"),
           Op("dropout", "X=p", "Out=q",
              {{"is_test", true}, {"dropout_prob", 0.25F}}),
           Op("matmul_v2", "X=q Y=head", "Out=logits"),
           Op("softmax", "X=logits", "Out=y")}),
      "x", "y", weights);
  for (VarDesc& var : model.program.blocks[0].vars) {
    const Shape& shape = weights[var.name].Get<Tensor>().shape();
    var.dtype = DType::kFloat32;
    var.dims = Ints(shape.begin(), shape.end());
  }
  return model;
}

inline std::vector<Tensor> SmallBatch(int64_t size, int seed) {
  std::mt19937 random(seed);
  Ints labels(size);
  for (int64_t& label : labels) label = static_cast<int64_t>(random() % 3);
  return {RandomFloats({size, 2, 6, 6}, random), Longs({size}, labels)};
}

inline testing::AssertionResult SameWeights(const Model& got, const Model& want,
                                            double tolerance = 0) {
  for (const auto& [name, value] : want.parameters) {
    auto result = Matches(got.parameters.at(name).Get<Tensor>(),
                          value.Get<Tensor>(), tolerance);
    if (!result) return result << " in " << name;
  }
  return testing::AssertionSuccess();
}

}  // namespace paddle_ops

#endif  // PADDLE_OPS_TESTS_TRAINING_SMALL_CNN_H_
