// A host that has a stream of its own, and tensors on the device.

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "tests/support/test_device.h"

namespace paddle_ops {
namespace {

using testing::ElementsAre;

class HostOnDevice : public testing::Test {
 protected:
  // The device doubles x for y, and the host adds it up for z.
  static Predictor Load(const std::string& fetches, Place place = TestPlace()) {
    return Predictor(
        WithPorts(MainBlock({Op("scale", "X=x", "Out=y", {{"scale", 2.0}}),
                             Op("cumsum", "X=x", "Out=z")}),
                  "x", fetches),
        {.place = place});
  }
  // The values arrive only once something waits for the host's stream.
  Tensor Queued(const std::vector<float>& values) {
    const size_t bytes = values.size() * sizeof(float);
    const std::shared_ptr<void> memory(
        stream_->Allocate(bytes),
        [stream = stream_](void* data) { stream->Free(data); });
    stream_->Upload(memory.get(), values.data(), bytes);
    return Tensor::Sharing(DType::kFloat32, {std::ssize(values)}, memory.get(),
                           memory, TestPlace());
  }
  static std::vector<float> Values(const Tensor& tensor) {
    return tensor.ToHost().ToVector<float>();
  }

  const std::shared_ptr<StreamDevice> stream_ =
      BackEndFor(TestPlace().kind).Open(0, false);
};

TEST_F(HostOnDevice, ARunFollowsTheStreamAndNothingVisitsTheHost) {
  Predictor predictor = Load("y");
  predictor.SetInput("x", Queued({1, 2}));
  const stand_in::Counts before = stand_in::Count();
  predictor.Run({.stream = stream_.get(), .outputs_on_device = true});
  EXPECT_EQ(stand_in::Count().downloads, before.downloads);
  EXPECT_EQ(stand_in::Count().uploaded_bytes, before.uploaded_bytes);
  const Tensor kept = predictor.Output(0);
  EXPECT_EQ(kept.place(), TestPlace());

  predictor.SetInput("x", kept);
  predictor.Run({.outputs_on_device = true});
  EXPECT_THAT(Values(predictor.Output(0)), ElementsAre(4, 8));
  EXPECT_THAT(Values(kept), ElementsAre(2, 4));
  predictor.Run();
  EXPECT_TRUE(Matches(predictor.Output(0), Floats({2}, {4, 8})));
  EXPECT_TRUE(predictor.Output(0).place().is_cpu());
}

TEST_F(HostOnDevice, AStepOnTheHostWaitsTooAndItsResultGoesToTheDevice) {
  Predictor predictor = Load("y,z");
  predictor.SetInput("x", Queued({1, 2}));
  predictor.Run({.stream = stream_.get(), .outputs_on_device = true});
  EXPECT_EQ(predictor.Output("z").place(), TestPlace());
  EXPECT_THAT(Values(predictor.Output("y")), ElementsAre(2, 4));
  EXPECT_THAT(Values(predictor.Output("z")), ElementsAre(1, 3));
}

TEST_F(HostOnDevice, OutputsMayBeBoundToItsMemory) {
  Predictor predictor = Load("y,z");
  const Tensor y = Queued({0, 0});
  const Tensor z = Queued({0, 0});
  predictor.BindOutput("y", const_cast<void*>(y.raw_data()), y.bytes(),
                       TestPlace());
  predictor.BindOutput("z", const_cast<void*>(z.raw_data()), z.bytes(),
                       TestPlace());
  predictor.SetInput("x", Floats({2}, {1, 2}));
  const int64_t downloads = stand_in::Count().downloads;
  predictor.Run({.stream = stream_.get()});
  EXPECT_EQ(stand_in::Count().downloads, downloads);
  EXPECT_THAT(Values(y), ElementsAre(2, 4));
  EXPECT_THAT(Values(z), ElementsAre(1, 3));
  predictor.SetInput("x", Floats({3}, {1, 2, 3}));
  EXPECT_TRUE(Throws([&] { predictor.Run(); }, {"'y'", "12 bytes"}));
}

TEST_F(HostOnDevice, APredictorOnTheCpuRefusesToGiveOutputsThere) {
  Predictor predictor = Load("y", {});
  predictor.SetInput("x", Floats({1}, {1}));
  float element = 0;
  EXPECT_TRUE(
      Throws([&] { predictor.BindOutput("y", &element, 4, TestPlace()); },
             {"custom:0", "on cpu"}));
  EXPECT_TRUE(Throws([&] { predictor.Run({.outputs_on_device = true}); },
                     {"outputs on a device"}));
}

}  // namespace
}  // namespace paddle_ops
