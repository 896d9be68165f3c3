#include <gmock/gmock.h>

#include <algorithm>
#include <string>

#include "paddle_ops/framework/op.h"
#include "tests/support/command.h"
#include "tests/support/test_device.h"

namespace paddle_ops {

namespace {

TEST_F(SharedFilesTest, APluginAddsAnOperator) {
  const std::string plugin = StrCat("--plugin=", PADDLE_OPS_GAP_PLUGIN);
  Strings bench = {"bench", SharedPath("programs/custom_op_gap.pdmodel"),
                   "x=32x3x7x7", "--random_weights", "--runs=1"};
  EXPECT_TRUE(Refuses(bench, {"not supported", "gap"}));
  bench.push_back(plugin);
  EXPECT_EQ(Runner(bench).status, 0);
  EXPECT_TRUE(Refuses({"ops", "--plugin=absent.so"}, {"absent.so"}));

  const TempFolder folder;
  SaveModel(WithPorts(MainBlock({Op("gap", "X=x", "Out=y")}), "x", "y"),
            folder / "m.pdmodel");
  SaveNpy(Floats({1, 2, 1, 2}, {1, 2, 3, 5}), folder / "x.npy");
  EXPECT_EQ(
      Runner({"run", folder / "m", "x=" + (folder / "x.npy").string(), plugin})
          .out,
      "y: float32 [1, 2, 1, 1] [1.5, 4]\n");
}

TEST(Plugin, ItsDeviceKernelRunsOnTheStandIn) {
  if (OpRegistry::Global().Find("gap") == nullptr)
    LoadPlugin(PADDLE_OPS_GAP_PLUGIN);
  Predictor predictor(
      WithPorts(MainBlock({Op("gap", "X=x", "Out=y")}), "x", "y"),
      {.place = TestPlace()});
  const int64_t launches = stand_in::Count().launches;
  predictor.SetInput("x", Floats({1, 2, 1, 2}, {1, 2, 3, 5}));
  predictor.Run();
  EXPECT_TRUE(Matches(predictor.Output("y"), Floats({1, 2, 1, 1}, {1.5, 4})));
  EXPECT_EQ(stand_in::Count().launches, launches + 1);
}

TEST(Plugin, ItsOperatorRunsInNhwcAndFromPir) {
  const std::string plugin = StrCat("--plugin=", PADDLE_OPS_GAP_PLUGIN);
  const TempFolder folder;
  const std::string x = "x=" + (folder / "x.npy").string();
  SaveNpy(Floats({1, 2, 1, 2}, {1, 2, 3, 5}), folder / "x.npy");
  SaveModel(WithPorts(MainBlock({Op("conv2d", "Input=x Filter=w", "Output=c"),
                                 Op("gap", "X=c", "Out=y")}),
                      "x", "y", {{"w", Floats({2, 2, 1, 1}, {0, 1, 1, 0})}}),
            folder / "m.pdmodel");
  EXPECT_EQ(Runner({"run", folder / "m", x, plugin, "--dump_passes",
                    folder / "passes"})
                .out,
            "y: float32 [1, 2, 1, 1] [4, 1.5]\n");
  std::string last;
  for (const auto& entry :
       std::filesystem::directory_iterator(folder / "passes"))
    last = std::max(last, entry.path().string());
  EXPECT_THAT(ReadFile(last),
              testing::ContainsRegex("gap\\([^\n]*data_format=NHWC"));

  const auto op = [](const char* type, int id, const char* name) {
    return StrCat(
        R"({"#":"1.)", type, R"(","A":[{"N":"name","AT":{"#":"0.a_str","D":")",
        name, R"("}}],"I":[{"%":)", id - 1, R"(}],"O":[{"%":)", id,
        R"(,"TT":{"#":"0.t_dtensor","D":[{"#":"0.t_f32"},[1,2,-1,-1]]}}]})");
  };
  WriteFile(
      folder / "p.json",
      StrCat(R"({"base_code":{"magic":"pir","version":1},)",
             R"("program":{"regions":[{"blocks":[{"ops":[)", op("data", 1, "x"),
             ",", op("gap", 2, ""), ",", op("fetch", 3, "y"), "]}]}]}}"));
  EXPECT_EQ(Runner({"run", folder / "p.json", x, plugin}).out,
            "y: float32 [1, 2, 1, 1] [1.5, 4]\n");
}

}  // namespace

}  // namespace paddle_ops
