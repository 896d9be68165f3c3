#include "tests/support/command.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <string>
#include <vector>

namespace paddle_ops {

CommandResult RunBuilt(const std::string& program, const Strings& arguments) {
  const TempFolder folder;
  Strings words = arguments;
  words.insert(words.begin(), std::filesystem::canonical("/proc/self/exe")
                                  .replace_filename(program)
                                  .string());
  std::vector<char*> argv;
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, 1, (folder / "out").c_str(),
                                   O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&actions, 2, (folder / "error").c_str(),
                                   O_WRONLY | O_CREAT, 0600);
  pid_t child = 0;
  const int failure =
      posix_spawn(&child, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  Require(failure == 0, "cannot start ", words[0]);
  int status = 0;
  waitpid(child, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1,
          ReadFile(folder / "out"), ReadFile(folder / "error")};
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
