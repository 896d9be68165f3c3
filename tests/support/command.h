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

// A program from the build's bin folder, or at an absolute path, that runs
// until Wait().
class Command {
 public:
  Command(const std::string& program, const Strings& arguments);

  int pid() const { return pid_; }
  // Returns once it has printed `text`, or after a minute.
  void AwaitOutput(const std::string& text) const;
  CommandResult Wait();

 private:
  TempFolder folder_;
  int pid_ = 0;
#ifdef _WIN32
  void* process_ = nullptr;  // Wait() closes this handle.
#endif
};

std::string BuiltPath(const std::string& program);
inline CommandResult RunBuilt(const std::string& program,
                              const Strings& arguments) {
  return Command(program, arguments).Wait();
}
inline CommandResult Runner(const Strings& arguments) {
  return RunBuilt("paddle-ops", arguments);
}
// Status 1, and one line on standard error that has all of `parts`.
testing::AssertionResult Refuses(const Strings& arguments,
                                 const Strings& parts);

}  // namespace paddle_ops

#endif  // PADDLE_OPS_TESTS_SUPPORT_COMMAND_H_
