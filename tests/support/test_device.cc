#include "tests/support/test_device.h"

#include <cstdlib>
#include <mutex>
#include <string>
#include <vector>

#include "paddle_ops/operators/cuda/device_kernels.h"

namespace paddle_ops {

Place TestPlace() {
  static std::once_flag installed;
  std::call_once(installed, [] {
    SetCustomBackEnd(stand_in::BackEndAs(PlaceKind::kCustom));
    cuda::RegisterDeviceKernels(OpRegistry::Global());
  });
  return {PlaceKind::kCustom};
}

std::vector<OtherBackEnd> OtherDevices() {
  return {{"test_device", {.threads = 1, .place = TestPlace()}},
          {"bare_test_device", {.threads = 1, .place = {TestPlace().kind, 1}}},
          {"cuda", {.threads = 1, .place = {PlaceKind::kCuda}}}};
}

std::vector<OtherBackEnd> OtherBackEnds() {
  std::vector<OtherBackEnd> all = OtherDevices();
  all.push_back({"onednn", {.threads = 2, .use_mkldnn = true}});
  return all;
}

std::string WhyAbsent(const OtherBackEnd& back_end) {
  try {
    const Executor probe(Program(), back_end.options);
    return "";
  } catch (const Error& error) {
    const char* required = std::getenv("PADDLE_OPS_REQUIRE_BACK_END");
    EXPECT_FALSE(required != nullptr && back_end.name == required)
        << error.what();
    // A module that was built may lack a GPU or a library, but never a symbol.
    EXPECT_EQ(std::string(error.what()).find("undefined symbol"),
              std::string::npos)
        << error.what();
    std::cout << "Skipped on " << back_end.name << ": " << error.what() << '\n';
    return error.what();
  }
}

}  // namespace paddle_ops
