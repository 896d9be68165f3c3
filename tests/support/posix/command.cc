#include "tests/support/command.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <string>
#include <vector>

extern "C" char** environ;

namespace paddle_ops {

Command::Command(const std::string& program, const Strings& arguments) {
  Strings words = arguments;
  words.insert(words.begin(), BuiltPath(program));
  std::vector<char*> argv;
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, 1, (folder_ / "out").c_str(),
                                   O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&actions, 2, (folder_ / "error").c_str(),
                                   O_WRONLY | O_CREAT, 0600);
  const int failure =
      posix_spawn(&pid_, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  Require(failure == 0, "cannot start ", words[0]);
}

CommandResult Command::Wait() {
  int status = 0;
  waitpid(pid_, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1,
          ReadFile(folder_ / "out"), ReadFile(folder_ / "error")};
}

}  // namespace paddle_ops
