#ifndef PADDLE_OPS_TESTS_FUZZ_TARGETS_H_
#define PADDLE_OPS_TESTS_FUZZ_TARGETS_H_

// What the fuzzers and the seeded mutation tests feed with bytes. Each target
// returns whether the library took its input, and lets only Error refuse it.
#include <string>
#include <string_view>
#include <vector>

namespace paddle_ops::fuzz {

struct Target {
  std::string_view name;
  bool (*run)(std::string_view bytes);
  // Good inputs to start from.
  std::vector<std::string> (*seeds)();
};

const std::vector<Target>& Targets();

}  // namespace paddle_ops::fuzz

#endif  // PADDLE_OPS_TESTS_FUZZ_TARGETS_H_
