#include <dlfcn.h>

#include <functional>
#include <vector>

#include "tests/host/paddle_infer_fixture.h"

namespace paddle_ops {
namespace {

using paddle_infer::experimental::InternalUtils;
using testing::ElementsAre;

class PaddleStreams : public PaddleInferTest {
 protected:
  void SetUp() override {
    if (dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD) != nullptr)
      GTEST_SKIP() << "the real driver is loaded, and would get our streams";
    driver_ = dlopen(PADDLE_OPS_FAKE_DRIVER, RTLD_NOW);
    ASSERT_NE(driver_, nullptr) << dlerror();
    Save(WithPorts(MainBlock({Op("square", "X=x", "Out=y")}), "x", "y"));
  }
  void TearDown() override {
    if (driver_ != nullptr) dlclose(driver_);
  }
  CUstream_st* stream() { return reinterpret_cast<CUstream_st*>(&queued_); }

  void* driver_ = nullptr;
  std::vector<float> x_ = {0};
  int status_ = 0;
  // The host has queued a copy into its buffer.
  std::function<int()> queued_ = [this] {
    x_[0] = 3;
    return status_;
  };
};

TEST_F(PaddleStreams, ACopyWaitsForThePredictorsStream) {
  config_.SetExecStream(stream());
  paddle_infer::Predictor predictor(config_);
  EXPECT_EQ(predictor.GetExecStream(), stream());
  EXPECT_THAT(RunOn(predictor, x_), ElementsAre(9));
  status_ = 700;
  EXPECT_TRUE(Throws([&] { predictor.Run(); }, {"CUDA error 700"}));
}

TEST_F(PaddleStreams, ARunWaitsBeforeItReadsSharedMemory) {
  paddle_infer::Predictor predictor(config_);
  predictor.GetInputHandle("x")->ShareExternalData(
      x_.data(), {1}, paddle_infer::PlaceType::kCPU);
  EXPECT_TRUE(InternalUtils::RunWithExternalStream(&predictor, stream()));
  EXPECT_THAT(Read(*predictor.GetOutputHandle("y")), ElementsAre(9));
}

TEST_F(PaddleStreams, ACopyWaitsForItsOwnStream) {
  paddle_infer::Predictor predictor(config_);
  const auto input = predictor.GetInputHandle("x");
  input->Reshape({1});
  InternalUtils::CopyFromCpuWithIoStream(input.get(), x_.data(), stream());
  predictor.Run();
  InternalUtils::CopyToCpuWithIoStream(predictor.GetOutputHandle("y").get(),
                                       x_.data(), stream());
  EXPECT_THAT(x_, ElementsAre(9));
}

TEST_F(PaddleStreams, ACloneTakesOneOnlyIfItsConfigHadOne) {
  paddle_infer::Predictor plain(config_);
  EXPECT_EQ(plain.GetExecStream(), nullptr);
  EXPECT_TRUE(Throws([&] { plain.Clone(stream()); }, {"SetExecStream"}));
  EXPECT_TRUE(Throws([&] { config_.SetExecStream(nullptr); }, {"null"}));
  std::function<int()> other = [] { return 0; };
  config_.SetExecStream(&other);
  EXPECT_THAT(RunOn(*paddle_infer::Predictor(config_).Clone(stream()), x_),
              ElementsAre(9));
}

}  // namespace
}  // namespace paddle_ops
