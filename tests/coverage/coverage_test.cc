// Reads what the other tests say that they have run; see tests/test_main.cc.

#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <string>
#include <utility>

#include "paddle_ops/framework/op/op_info.h"
#include "tests/support/support.h"

namespace paddle_ops {
namespace {

TEST(Coverage, EachOperatorHasRunOnEachOfItsBackEnds) {
  std::map<std::string, bool> kernels;
  std::map<std::pair<std::string, std::string>, bool> operators;
  std::map<std::pair<std::string, std::string>, bool> device_floats;
  std::map<std::string, bool> back_ends;
  for (const auto& entry :
       std::filesystem::directory_iterator(PADDLE_OPS_COVERAGE_DIR)) {
    std::ifstream file(entry.path());
    std::string type;
    std::string back_end;
    std::string dtype;
    for (bool has_run = false; file >> type >> back_end >> dtype >> has_run;) {
      operators[{type, back_end}] |= has_run;
      back_ends[back_end] |= has_run;
      if (back_end == "custom" &&
          (dtype == "float32" || dtype.ends_with("float16")))
        device_floats[{type, dtype}] |= has_run;
      if (back_end == "cpu") kernels[StrCat(type, " ", dtype)] |= has_run;
    }
  }
  ASSERT_TRUE(back_ends["cpu"] && back_ends["custom"])
      << "ctest runs this after the other tests";
  for (const auto& [key, has_run] : operators) {
    // This machine may have no GPU.
    EXPECT_TRUE(has_run || !back_ends[key.second])
        << "no test runs " << key.first << " on the back end " << key.second;
  }
  for (const auto& [key, has_run] : device_floats) {
    // Training is in float32.
    const OpInfo& op = *OpRegistry::Global().Find(key.first);
    EXPECT_TRUE(has_run || op.cuda_module_dtypes.empty() || op.is_gradient)
        << "no test runs the device's " << key.first << " in " << key.second;
  }
  std::cout << std::ranges::count_if(
                   kernels, [](const auto& entry) { return entry.second; })
            << " of " << kernels.size() << " CPU kernels have run\n";
}

}  // namespace

}  // namespace paddle_ops
