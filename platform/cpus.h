// What only the system knows of the CPUs. All functions are thread-safe.

#ifndef PADDLE_OPS_PLATFORM_CPUS_H_
#define PADDLE_OPS_PLATFORM_CPUS_H_

#include <cstdint>

namespace paddle_ops {

// How many the process may keep busy, by its affinity and its quota.
int64_t AllowedCpus();

// The size of one level 2 cache, or at most 0 if the system does not say.
int64_t Level2CacheBytes();

// Asks to let the whole process use AMX's tile registers, which only Linux is
// asked for. Returns whether it may.
bool RequestAmxTiles();

// Whether the CPU is an ARM one with the instruction sdot.
bool HasNeonDot();

}  // namespace paddle_ops

#endif  // PADDLE_OPS_PLATFORM_CPUS_H_
