#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>

#include "tests/support/support.h"

namespace paddle_ops {
namespace {

constexpr std::array kLayers = {
    "platform/",          "framework/core/",        "framework/ir/",
    "framework/op",       "framework/io/",          "framework/graph/",
    "framework/runtime/", "framework/transform/",   "framework/training/",
    "framework/api/",     "framework/paddle_ops.h", "framework/training.h",
    "operators/"};

int64_t LayerOf(const std::string& path) {
  return std::find_if(
             kLayers.begin(), kLayers.end(),
             [&](const char* layer) { return path.starts_with(layer); }) -
         kLayers.begin();
}

bool MayInclude(const std::string& file, const std::string& header) {
  const auto mentions = [&](const char* text) {
    return header.find(text) != std::string::npos;
  };
  if (mentions("glog/") || mentions("gflags/") || header.starts_with("tools/"))
    return false;
  // The vision library is a host of the core.
  if (file.starts_with("vision/"))
    return !header.starts_with("paddle_ops/") ||
           header.starts_with("paddle_ops/vision/") ||
           header.starts_with("paddle_ops/platform/") ||
           header.starts_with("paddle_ops/framework/api/") ||
           header == "paddle_ops/framework/io/model_io.h" ||
           header == "paddle_ops/framework/core/tensor.h";
  if (mentions(".pb.h") || mentions("protobuf/") || mentions("nlohmann/"))
    return file.starts_with("framework/io/");
  if (!header.starts_with("paddle_ops/")) return true;
  const std::string path = header.substr(header.find('/') + 1);
  if (file.starts_with("operators/compute/"))
    return path.starts_with("platform/") ||
           path.starts_with("operators/compute/");
  // Only passes and schedules see the runtime; operators reach it through op.h.
  if (file.starts_with("operators/") &&
      !file.starts_with("operators/passes/") &&
      !file.starts_with("operators/schedule/") &&
      LayerOf(path) > LayerOf("framework/io/"))
    return path.starts_with("operators/");
  return LayerOf(path) <= LayerOf(file);
}

TEST(Layering, TheRuleRefusesWhatPointsTheWrongWay) {
  EXPECT_FALSE(
      MayInclude("platform/a.h", "paddle_ops/framework/core/tensor.h"));
  EXPECT_FALSE(
      MayInclude("framework/api/a.cc", "paddle_ops/operators/nn/window.h"));
  EXPECT_FALSE(
      MayInclude("operators/compute/a.cc", "paddle_ops/framework/op.h"));
  EXPECT_FALSE(
      MayInclude("operators/nn/a.cc", "paddle_ops/framework/runtime/frame.h"));
  EXPECT_FALSE(MayInclude("framework/ir/a.cc", "nlohmann/json.hpp"));
  EXPECT_FALSE(MayInclude("operators/a.cc", "paddle_ops/vision/picture.h"));
  EXPECT_FALSE(
      MayInclude("vision/a.cc", "paddle_ops/framework/runtime/frame.h"));
}

// The files of the folder in which the expression occurs.
Strings FilesWith(const char* folder, const char* expression) {
  Strings files;
  const testing::Matcher<std::string> occurs =
      testing::ContainsRegex(expression);
  for (const auto& entry :
       std::filesystem::directory_iterator(SourcePath(folder))) {
    if (occurs.Matches(ReadFile(entry.path())))
      files.push_back(entry.path().filename());
  }
  return files;
}

TEST(Layering, TheRuntimeKnowsNoScheduleAndPassesNoSpelling) {
  constexpr const char* kParticulars =
      "[Ff]loat|[Bb]and|[Ss]ample|[Ii]nvariant";
  EXPECT_THAT(FilesWith("operators/schedule", kParticulars),
              testing::Contains("bands_op.cc"));
  EXPECT_EQ(FilesWith("framework/runtime", kParticulars), Strings());
  for (const char* folder : {"operators/passes", "framework/transform"})
    EXPECT_EQ(FilesWith(folder, "starts_with|ends_with"), Strings());
}

TEST(Layering, IncludesPointOneWay) {
  int includes = 0;
  for (const char* folder : {"platform", "framework", "operators", "vision"}) {
    for (const auto& entry :
         std::filesystem::recursive_directory_iterator(SourcePath(folder))) {
      if (!entry.is_regular_file()) continue;
      const std::string file = entry.path().lexically_relative(SourcePath(""));
      std::ifstream source(entry.path());
      for (std::string line; std::getline(source, line);) {
        if (!line.starts_with("#include ")) continue;
        const std::string header =
            line.substr(10, line.find_first_of("\">", 10) - 10);
        EXPECT_TRUE(MayInclude(file, header)) << file << " includes " << header;
        ++includes;
      }
    }
  }
  EXPECT_GT(includes, 500);
}

}  // namespace
}  // namespace paddle_ops
