#ifndef PADDLE_OPS_TESTS_SUPPORT_COMMAND_H_
#define PADDLE_OPS_TESTS_SUPPORT_COMMAND_H_

#include <string>

#include "tests/support/support.h"

namespace paddle_ops {

struct CommandResult {
  int status = 0;
  std::string out;
  std::string error;
};

// Runs a program from the build's bin folder, and waits for it.
CommandResult RunBuilt(const std::string& program, const Strings& arguments);
inline CommandResult Runner(const Strings& arguments) {
  return RunBuilt("paddle-ops", arguments);
}
// Status 1, and one line on standard error that has all of `parts`.
testing::AssertionResult Refuses(const Strings& arguments,
                                 const Strings& parts);

}  // namespace paddle_ops

#endif  // PADDLE_OPS_TESTS_SUPPORT_COMMAND_H_
