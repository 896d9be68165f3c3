#include <cstring>
#include <string>
#include <vector>

#include "tests/host/paddle_infer_fixture.h"

namespace paddle_ops {
namespace {

using paddle::PaddleBuf;
using paddle::PaddleTensor;
using testing::ElementsAre;

class PaddleFluidApi : public PaddleInferTest {
 protected:
  void SetUp() override {
    Save(WithPorts(MainBlock({Op("elementwise_sub", "X=a Y=b", "Out=y")}),
                   "a,b", "y"));
  }
  static PaddleTensor Of(const std::string& name, const Ints& values) {
    PaddleTensor tensor{name,
                        {static_cast<int>(values.size())},
                        PaddleBuf(values.size() * sizeof(int64_t)),
                        paddle::PaddleDType::INT64};
    std::memcpy(tensor.data.data(), values.data(), tensor.data.length());
    return tensor;
  }
  static Ints ValuesOf(const PaddleTensor& tensor) {
    const auto* data = static_cast<const int64_t*>(tensor.data.data());
    return {data, data + tensor.shape.at(0)};
  }

  std::vector<PaddleTensor> outputs_;
};

TEST_F(PaddleFluidApi, RunsOnCopiesByPositionOrByName) {
  std::vector<PaddleTensor> inputs = {Of("b", {5, 7}), Of("a", {1, 2})};
  inputs[0].lod = {{0, 1, 2}};
  EXPECT_TRUE(paddle::CreatePaddlePredictor(config_)->Run(inputs, &outputs_));
  ASSERT_EQ(outputs_.size(), 1);
  EXPECT_EQ(outputs_[0].name, "y");
  EXPECT_EQ(outputs_[0].dtype, paddle::PaddleDType::INT64);
  EXPECT_EQ(outputs_[0].lod, inputs[0].lod);
  EXPECT_THAT(ValuesOf(outputs_[0]), ElementsAre(4, 5));

  config_.SwitchSpecifyInputNames();
  const auto named =
      paddle::CreatePaddlePredictor<paddle::NativeConfig,
                                    paddle::PaddleEngineKind::kNative>(
          config_.ToNativeConfig())
          ->Clone();
  named->Run(inputs, &outputs_);
  EXPECT_THAT(ValuesOf(outputs_[0]), ElementsAre(-4, -5));
  inputs[1].name = "b";
  EXPECT_TRUE(
      Throws([&] { named->Run(inputs, &outputs_); }, {"'a' is missing"}));
}

TEST_F(PaddleFluidApi, NeverGoesPastABuffer) {
  const auto predictor = paddle::CreatePaddlePredictor(config_);
  std::vector<PaddleTensor> inputs = {Of("", {5}), Of("", {1})};
  int64_t y = 0;
  outputs_.resize(1);
  outputs_[0].data.Reset(&y, sizeof(y));
  predictor->Run(inputs, &outputs_);
  EXPECT_EQ(y, 4);
  inputs[0] = Of("", {5, 6});
  EXPECT_TRUE(
      Throws([&] { predictor->Run(inputs, &outputs_); }, {"cannot grow"}));
  inputs[0].shape = {3};
  EXPECT_TRUE(
      Throws([&] { predictor->Run(inputs, &outputs_); }, {"has 16 bytes"}));
  inputs.pop_back();
  EXPECT_TRUE(Throws([&] { predictor->Run(inputs, &outputs_); }, {"2 inputs"}));
}

TEST_F(PaddleFluidApi, ACopyOfABufferSharesOnlyWhatWasLent) {
  char lent[4];
  const PaddleBuf owner(4), borrower(lent, 4);
  EXPECT_NE(PaddleBuf(owner).data(), owner.data());
  EXPECT_EQ(PaddleBuf(borrower).data(), lent);
}

TEST_F(PaddleFluidApi, RunsOnHandles) {
  const auto predictor = paddle::CreatePaddlePredictor(config_);
  float value = 8;
  for (const std::string& name : predictor->GetInputNames()) {
    predictor->GetInputTensor(name)->Reshape({1});
    predictor->GetInputTensor(name)->copy_from_cpu(&value);
    value = 3;
  }
  EXPECT_TRUE(predictor->ZeroCopyRun());
  predictor->GetOutputTensor("y")->copy_to_cpu(&value);
  EXPECT_EQ(value, 5);
}

}  // namespace
}  // namespace paddle_ops
