#ifndef PADDLE_OPS_PLATFORM_LINUX_CPU_QUOTA_H_
#define PADDLE_OPS_PLATFORM_LINUX_CPU_QUOTA_H_

#include <cstdint>
#include <filesystem>

namespace paddle_ops {

// The tightest CPU quota of a process's cgroup and of those above it, in CPUs
// rounded up, or 0 if there is none. `process` is its folder in /proc. Both
// versions of cgroups are read. Thread-safe.
int64_t CpuQuota(const std::filesystem::path& process = "/proc/self");

}  // namespace paddle_ops

#endif  // PADDLE_OPS_PLATFORM_LINUX_CPU_QUOTA_H_
