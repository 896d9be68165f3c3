#include "paddle_ops/platform/cpus.h"

#include <sys/sysctl.h>

namespace paddle_ops {

namespace {

// Gives 0 for an unknown name. A value of 32 bits fills the low half.
int64_t Setting(const char* name) {
  int64_t value = 0;
  size_t size = sizeof(value);
  return sysctlbyname(name, &value, &size, nullptr, 0) == 0 ? value : 0;
}

}  // namespace

int64_t AllowedCpus() { return Setting("hw.activecpu"); }
int64_t Level2CacheBytes() { return Setting("hw.l2cachesize"); }
bool RequestAmxTiles() { return false; }
bool HasNeonDot() { return Setting("hw.optional.arm.FEAT_DotProd") != 0; }

}  // namespace paddle_ops
