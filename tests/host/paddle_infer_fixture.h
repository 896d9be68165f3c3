#ifndef PADDLE_OPS_TESTS_HOST_PADDLE_INFER_FIXTURE_H_
#define PADDLE_OPS_TESTS_HOST_PADDLE_INFER_FIXTURE_H_

#include <string>
#include <vector>

#include "paddle_inference_api.h"
#include "tests/support/support.h"

namespace paddle_ops {

// For tests of the Paddle Inference layer, whose models are files.
class PaddleInferTest : public testing::Test {
 protected:
  // Points `config_` at it.
  void Save(Model model) {
    for (const auto& [name, value] : model.parameters)
      model.program.blocks[0].vars.push_back(
          {.name = name, .persistable = true});
    SaveModel(model, folder_ / "m.pdmodel");
    config_.SetModel(folder_ / "m.pdmodel",
                     model.parameters.empty() ? "" : folder_ / "m.pdiparams");
  }
  static void Feed(paddle_infer::Predictor& predictor,
                   const std::vector<float>& x) {
    predictor.GetInputHandle("x")->Reshape({static_cast<int>(x.size())});
    predictor.GetInputHandle("x")->CopyFromCpu(x.data());
  }
  static std::vector<float> Read(const paddle_infer::Tensor& handle) {
    int size = 0;
    const float* data = handle.data<float>(nullptr, &size);
    return {data, data + size};
  }
  static std::vector<float> RunOn(paddle_infer::Predictor& predictor,
                                  const std::vector<float>& x) {
    Feed(predictor, x);
    predictor.Run();
    std::vector<float> y(predictor.GetOutputHandle("y")->shape().at(0));
    predictor.GetOutputHandle("y")->CopyToCpu(y.data());
    return y;
  }

  TempFolder folder_;
  paddle_infer::Config config_;
};

}  // namespace paddle_ops

#endif  // PADDLE_OPS_TESTS_HOST_PADDLE_INFER_FIXTURE_H_
