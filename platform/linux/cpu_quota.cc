#include "paddle_ops/platform/linux/cpu_quota.h"

#include <algorithm>
#include <charconv>
#include <fstream>
#include <sstream>
#include <string>

namespace paddle_ops {
namespace {

using Path = std::filesystem::path;

bool NamesCpu(const std::string& list) {
  return ("," + list + ",").find(",cpu,") != std::string::npos;
}

// The kernel writes a space or a backslash in mountinfo as \040 or \134.
Path Unescape(const std::string& field) {
  std::string path;
  for (size_t i = 0; i < field.size(); ++i) {
    path += field[i];
    if (field[i] != '\\' || i + 3 >= field.size()) continue;
    std::from_chars(&field[i + 1], &field[i + 4], path.back(), 8);
    i += 3;
  }
  return path;
}

// Version 2 writes "max" and version 1 writes -1 where there is no quota.
int64_t QuotaOf(const Path& cgroup, bool is_version_2) {
  int64_t quota = 0;
  int64_t period = 0;
  if (is_version_2) {
    std::ifstream(cgroup / "cpu.max") >> quota >> period;
  } else {
    std::ifstream(cgroup / "cpu.cfs_quota_us") >> quota;
    std::ifstream(cgroup / "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? (quota - 1) / period + 1 : 0;
}

// A line of the file is ID:CONTROLLERS:PATH, and version 2 lists no controller.
Path OwnCgroup(const Path& process, bool is_version_2) {
  std::ifstream lines(process / "cgroup");
  for (std::string id, controllers, path;
       std::getline(lines, id, ':') && std::getline(lines, controllers, ':') &&
       std::getline(lines, path);) {
    if (is_version_2 ? controllers.empty() : NamesCpu(controllers)) return path;
  }
  return {};
}

}  // namespace

int64_t CpuQuota(const Path& process) {
  int64_t tightest = 0;
  std::ifstream mounts(process / "mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    const size_t separator = line.find(" - cgroup");
    if (separator == std::string::npos) continue;
    std::string skipped;
    std::string root;
    std::string mount_point;
    std::string type;
    std::string options;
    std::istringstream(line) >> skipped >> skipped >> skipped >> root >>
        mount_point;
    std::istringstream(line.substr(separator + 3)) >> type >> skipped >>
        options;
    const bool is_version_2 = type == "cgroup2";
    if (!is_version_2 && !NamesCpu(options)) continue;
    // A mount may show only a subtree. If the process lies outside it, the top
    // of the mount is the container's own cgroup.
    Path below =
        OwnCgroup(process, is_version_2).lexically_relative(Unescape(root));
    if (std::count(below.begin(), below.end(), "..") > 0) below.clear();
    for (;; below = below.parent_path()) {
      const int64_t quota =
          QuotaOf(Unescape(mount_point) / below, is_version_2);
      if (quota > 0 && (tightest == 0 || quota < tightest)) tightest = quota;
      if (below.empty()) break;
    }
  }
  return tightest;
}

}  // namespace paddle_ops
