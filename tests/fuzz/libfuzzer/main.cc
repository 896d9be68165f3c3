// PADDLE_OPS_FUZZ names the target. Its seeds are written to the folder that
// PADDLE_OPS_FUZZ_SEEDS names, if that is set. See tools/fuzz.sh.
#include <cstdint>
#include <cstdlib>
#include <iostream>

#include "tests/fuzz/targets.h"
#include "tests/support/support.h"

namespace {

const paddle_ops::fuzz::Target* chosen = nullptr;

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  const char* name = std::getenv("PADDLE_OPS_FUZZ");
  for (const auto& target : paddle_ops::fuzz::Targets()) {
    if (name != nullptr && target.name == name) chosen = &target;
  }
  if (chosen == nullptr) {
    std::cerr << "PADDLE_OPS_FUZZ must name a target\n";
    std::exit(1);
  }
  // It also loads what the target needs, which must not count as an input's
  // time.
  const std::vector<std::string> seeds = chosen->seeds();
  if (const char* folder = std::getenv("PADDLE_OPS_FUZZ_SEEDS")) {
    int count = 0;
    for (const std::string& seed : seeds)
      paddle_ops::WriteFile(paddle_ops::StrCat(folder, "/seed-", count++),
                            seed);
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  chosen->run({reinterpret_cast<const char*>(data), size});
  return 0;
}
