// What the runner needs of the system, and the library does not.

#ifndef PADDLE_OPS_TOOLS_RUNNER_SYSTEM_H_
#define PADDLE_OPS_TOOLS_RUNNER_SYSTEM_H_

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace paddle_ops::runner {

// Makes standard output take UTF-8 and bare line feeds, and returns the
// program's name and arguments as UTF-8. It must be called first, and once.
std::vector<std::string> StartProgram(int argc, char** argv);

// The file that this process runs.
std::filesystem::path OwnProgram();
// Becomes paddle-ops-vision. It returns only by throwing.
void HandToVisionProgram(char** argv);

// Whether standard error is a terminal that takes escape sequences.
bool HasTerminal();
double PeakResidentMegabytes();

// Calls `handler` for SIGINT and SIGTERM, and lets the process outlive a pipe.
void CatchStopSignals(void (*handler)(int));

// A short text that is kept with a file, apart from its contents. It reads as
// empty where the file system keeps none. Neither changes the file's time.
void WriteMark(const std::filesystem::path& file, const std::string& mark);
std::string ReadMark(const std::filesystem::path& file);

// Keeps other processes from locking a folder while it lives. A folder that
// cannot be locked at all, as on some network file systems, counts as held.
class FolderLock {
 public:
  FolderLock(const std::filesystem::path& folder, bool waits);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

  // False if another process has the lock.
  bool is_held() const { return is_held_; }

 private:
  intptr_t handle_ = -1;
  bool is_held_ = false;
};

}  // namespace paddle_ops::runner

#endif  // PADDLE_OPS_TOOLS_RUNNER_SYSTEM_H_
