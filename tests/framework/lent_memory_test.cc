// Memory that a host lends, for inputs and for outputs.

#include <memory>
#include <vector>

#include "paddle_ops/platform/back_end.h"
#include "tests/support/support.h"
#include "tests/support/test_device.h"

namespace paddle_ops {
namespace {

using testing::ElementsAre;

// y is x reversed, and z is x itself.
Predictor Reverser(const Options& options = {}) {
  return Predictor(
      WithPorts(MainBlock({Op("flip", "X=x", "Out=y", {{"axis", Ints{0}}}),
                           Op("assign", "X=x", "Out=z")}),
                "x", "y,z"),
      options);
}

TEST(LentMemory, ASharedInputLivesWhileItIsUsedAndIsNeverWritten) {
  auto owner = std::make_shared<std::vector<float>>(std::vector<float>{1, 2});
  const std::weak_ptr<std::vector<float>> watched = owner;
  Tensor x = Tensor::Sharing(DType::kFloat32, {2}, owner->data(), owner);
  owner.reset();
  Predictor predictor = Reverser();
  predictor.SetInput("x", x);
  x.mutable_data<float>()[0] = 7;
  predictor.Run();
  const Tensor z = predictor.Output("z");
  watched.lock()->at(0) = 9;
  EXPECT_THAT(z.ToVector<float>(), ElementsAre(1, 2));
  predictor.SetInput("x", x);
  predictor.Run();
  EXPECT_TRUE(watched.expired());
}

TEST(LentMemory, TakenOutputsAreTheCallersAloneAndClearedInputsAreMissing) {
  Predictor predictor = Reverser();
  predictor.SetInput("x", Floats({2}, {1, 2}));
  predictor.Run();
  const std::vector<Variable> taken = predictor.TakeOutputs();
  EXPECT_TRUE(taken[0].Get<Tensor>().IsExclusive());
  EXPECT_THROW(predictor.Output(0), Error);
  predictor.SetInput("x", Floats({2}, {3, 4}));
  predictor.Run();
  EXPECT_THAT(taken[0].Get<Tensor>().ToVector<float>(), ElementsAre(2, 1));
  EXPECT_THAT(predictor.Output(0).ToVector<float>(), ElementsAre(4, 3));
  predictor.ClearInputs();
  EXPECT_THROW(predictor.Run(), Error);
}

TEST(LentMemory, AnInputMayLieOnADevice) {
  const std::shared_ptr<StreamDevice> device = OpenStream(TestPlace(), false);
  const std::shared_ptr<void> memory(
      device->Allocate(8), [device](void* data) { device->Free(data); });
  device->Upload(memory.get(), Floats({2}, {1, 2}).raw_data(), 8);
  device->Synchronize();
  for (const Place place : {Place(), TestPlace()}) {
    Predictor predictor = Reverser({.place = place});
    predictor.SetInput("x", Tensor::Sharing(DType::kFloat32, {2}, memory.get(),
                                            memory, TestPlace()));
    predictor.Run();
    EXPECT_THAT(predictor.Output("y").ToVector<float>(), ElementsAre(2, 1));
  }
}

TEST(LentMemory, ABoundOutputIsWrittenUntilTheBindingEnds) {
  alignas(64) float memory[4] = {};
  Predictor predictor = Reverser();
  predictor.SetInput("x", Floats({2}, {1, 2}));
  predictor.BindOutput("y", memory, 8);
  EXPECT_TRUE(Throws([&] { predictor.BindOutput("z", memory + 1, 8); },
                     {"'y'", "same memory"}));
  predictor.BindOutput("z", memory + 2, 8);
  predictor.Run();
  EXPECT_THAT(memory, ElementsAre(2, 1, 1, 2));
  EXPECT_EQ(predictor.Output("y").raw_data(), memory);

  predictor.SetInput("x", Floats({3}, {3, 4, 5}));
  EXPECT_TRUE(Throws([&] { predictor.Run(); }, {"'y'", "12 bytes"}));
  for (const char* name : {"y", "z"}) predictor.BindOutput(name, nullptr, 0);
  predictor.SetInput("x", Floats({2}, {8, 9}));
  predictor.Run();
  EXPECT_THAT(predictor.Output("y").ToVector<float>(), ElementsAre(9, 8));
  EXPECT_THAT(memory, ElementsAre(2, 1, 1, 2));
}

TEST(LentMemory, AnOutputMayBeBoundOverAnInput) {
  alignas(64) float memory[3] = {1, 2, 3};
  Predictor predictor = Reverser();
  predictor.SetInput("x", Tensor::Borrowing(DType::kFloat32, {3}, memory));
  predictor.BindOutput("y", memory, sizeof(memory));
  predictor.Run();
  EXPECT_THAT(memory, ElementsAre(3, 2, 1));
  EXPECT_THAT(predictor.Output("z").ToVector<float>(), ElementsAre(1, 2, 3));
}

}  // namespace
}  // namespace paddle_ops
