#include "tools/runner/system.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "paddle_ops/platform/error.h"

namespace paddle_ops::runner {

std::vector<std::string> StartProgram(int argc, char** argv) {
  return {argv, argv + argc};
}

void HandToVisionProgram(char** argv) {
  const std::filesystem::path program =
      OwnProgram().replace_filename("paddle-ops-vision");
  execv(program.c_str(), argv);
  Fail(ErrorCode::kUnavailable, "the commands for pictures need '",
       program.string(),
       "'; install the package paddle-ops-vision, or run `tools/setup.sh "
       "vision` and build again");
}

bool HasTerminal() { return isatty(STDERR_FILENO) != 0; }

void CatchStopSignals(void (*handler)(int)) {
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  for (const int number : {SIGINT, SIGTERM})
    sigaction(number, &action, nullptr);
  // Ctrl-C also ends the `tee` that reads the progress lines.
  std::signal(SIGPIPE, SIG_IGN);
}

FolderLock::FolderLock(const std::filesystem::path& folder, bool waits) {
  const int file = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  handle_ = file;
  is_held_ = flock(file, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK ||
             (waits && flock(file, LOCK_EX) == 0);
}

FolderLock::~FolderLock() {
  if (handle_ >= 0) close(static_cast<int>(handle_));
}

}  // namespace paddle_ops::runner
