#include "paddle_ops/platform/cpus.h"

#include <sched.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "paddle_ops/platform/linux/cpu_quota.h"

namespace paddle_ops {

int64_t AllowedCpus() {
  cpu_set_t mask;
  const int64_t cpus =
      sched_getaffinity(0, sizeof(mask), &mask) == 0
          ? CPU_COUNT(&mask)
          : static_cast<int>(std::thread::hardware_concurrency());
  const int64_t quota = CpuQuota();
  return quota > 0 ? std::min(cpus, quota) : cpus;
}

int64_t Level2CacheBytes() { return sysconf(_SC_LEVEL2_CACHE_SIZE); }

bool RequestAmxTiles() {
#ifdef __x86_64__
  constexpr int kRequestPermission = 0x1023;  // ARCH_REQ_XCOMP_PERM
  constexpr int kTileData = 18;               // XFEATURE_XTILEDATA
  return syscall(SYS_arch_prctl, kRequestPermission, kTileData) == 0;
#else
  return false;
#endif
}

bool HasNeonDot() {
#ifdef __aarch64__
  return (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0;
#else
  return false;
#endif
}

}  // namespace paddle_ops
