#include "tools/runner/system.h"

#include <mach-o/dyld.h>
#include <sys/resource.h>
#include <sys/xattr.h>

#include <algorithm>

namespace paddle_ops::runner {

namespace {

constexpr const char* kMark = "user.paddle_ops.output";

}  // namespace

std::filesystem::path OwnProgram() {
  uint32_t size = 0;
  _NSGetExecutablePath(nullptr, &size);
  std::string path(size, '\0');
  _NSGetExecutablePath(path.data(), &size);
  return std::filesystem::canonical(path.c_str());
}

double PeakResidentMegabytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) / (1 << 20);
}

void WriteMark(const std::filesystem::path& file, const std::string& mark) {
  setxattr(file.c_str(), kMark, mark.data(), mark.size(), 0, XATTR_NOFOLLOW);
}

std::string ReadMark(const std::filesystem::path& file) {
  std::string mark(32, '\0');
  mark.resize(std::max<ssize_t>(0, getxattr(file.c_str(), kMark, mark.data(),
                                            mark.size(), 0, XATTR_NOFOLLOW)));
  return mark;
}

}  // namespace paddle_ops::runner
