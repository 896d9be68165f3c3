#include "paddle_ops/platform/cpus.h"

#include <windows.h>

#include <algorithm>
#include <bit>
#include <vector>

namespace paddle_ops {

namespace {

// The cap of the process's job, as containers set it, in CPUs rounded up, or 0.
int64_t JobQuota() {
  // Older headers lack the struct, and its second member's alternatives.
  struct {
    DWORD flags;
    DWORD rate;
  } control{};
  constexpr DWORD kEnabledHardCap = 0x1 | 0x4;
  constexpr int64_t kWholeMachine = 10'000;
  if (!QueryInformationJobObject(nullptr, JobObjectCpuRateControlInformation,
                                 &control, sizeof(control), nullptr) ||
      (control.flags & kEnabledHardCap) != kEnabledHardCap)
    return 0;
  const int64_t cpus = GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
  return (control.rate * cpus + kWholeMachine - 1) / kWholeMachine;
}

}  // namespace

int64_t AllowedCpus() {
  DWORD_PTR mask = 0;
  DWORD_PTR system_mask = 0;
  GetProcessAffinityMask(GetCurrentProcess(), &mask, &system_mask);
  // The mask is empty for a process that spans several groups of 64.
  const int64_t cpus = mask != 0
                           ? std::popcount(mask)
                           : GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
  const int64_t quota = JobQuota();
  return quota > 0 ? std::min(cpus, quota) : cpus;
}

int64_t Level2CacheBytes() {
  using Part = SYSTEM_LOGICAL_PROCESSOR_INFORMATION;
  DWORD bytes = 0;
  GetLogicalProcessorInformation(nullptr, &bytes);
  std::vector<Part> parts(bytes / sizeof(Part));
  if (!GetLogicalProcessorInformation(parts.data(), &bytes)) return 0;
  for (const Part& part : parts) {
    if (part.Relationship == RelationCache && part.Cache.Level == 2)
      return part.Cache.Size;
  }
  return 0;
}

bool RequestAmxTiles() { return false; }

bool HasNeonDot() {
  constexpr DWORD kDotProduct = 43;  // PF_ARM_V82_DP_INSTRUCTIONS_AVAILABLE
  return IsProcessorFeaturePresent(kDotProduct);
}

}  // namespace paddle_ops
