#include "tests/support/command.h"

#include <algorithm>
#include <chrono>
#include <string>
#include <thread>

#include "tools/runner/system.h"

namespace paddle_ops {

std::string BuiltPath(const std::string& program) {
  return StrCat(runner::OwnProgram().parent_path() / program);
}

void Command::AwaitOutput(const std::string& text) const {
  for (int i = 0;
       i < 6000 && ReadFile(folder_ / "out").find(text) == std::string::npos;
       ++i)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
}

testing::AssertionResult Refuses(const Strings& arguments,
                                 const Strings& parts) {
  const CommandResult result = Runner(arguments);
  if (result.status == 1 &&
      result.error.find('\n') + 1 == result.error.size() &&
      std::all_of(parts.begin(), parts.end(), [&](const std::string& part) {
        return result.error.find(part) != std::string::npos;
      })) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure()
         << "status " << result.status << ": " << result.error;
}

}  // namespace paddle_ops
