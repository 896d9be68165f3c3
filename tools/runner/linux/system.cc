#include "tools/runner/system.h"

#include <sys/xattr.h>

#include <algorithm>
#include <fstream>

namespace paddle_ops::runner {

namespace {

constexpr const char* kMark = "user.paddle_ops.output";

}  // namespace

std::filesystem::path OwnProgram() {
  return std::filesystem::read_symlink("/proc/self/exe");
}

// getrusage() would include the peak of the process that started this one.
double PeakResidentMegabytes() {
  std::ifstream status("/proc/self/status");
  double kilobytes = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") status >> kilobytes;
  }
  return kilobytes / 1024;
}

void WriteMark(const std::filesystem::path& file, const std::string& mark) {
  lsetxattr(file.c_str(), kMark, mark.data(), mark.size(), 0);
}

std::string ReadMark(const std::filesystem::path& file) {
  std::string mark(32, '\0');
  mark.resize(std::max<ssize_t>(
      0, lgetxattr(file.c_str(), kMark, mark.data(), mark.size())));
  return mark;
}

}  // namespace paddle_ops::runner
