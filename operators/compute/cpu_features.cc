#include "paddle_ops/operators/compute/cpu_features.h"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include "paddle_ops/platform/cpus.h"

namespace paddle_ops::compute {

#if defined(__x86_64__)
namespace {

struct Registers {
  unsigned eax = 0;
  unsigned ebx = 0;
  unsigned ecx = 0;
  unsigned edx = 0;
};

// A virtual machine traps the instruction, so its answers are kept.
template <unsigned kSubleaf>
const Registers& ExtendedFeatures() {
  static const Registers kept = [] {
    Registers r;
    __get_cpuid_count(7, kSubleaf, &r.eax, &r.ebx, &r.ecx, &r.edx);
    return r;
  }();
  return kept;
}

bool HasBit(unsigned word, int bit) { return (word >> bit & 1U) != 0; }

}  // namespace

bool HasAvxVnni() { return HasBit(ExtendedFeatures<1>().eax, 4); }
bool HasAvx512Vnni() { return HasBit(ExtendedFeatures<0>().ecx, 11); }
bool HasAvx512Bfloat16() { return HasBit(ExtendedFeatures<1>().eax, 5); }

bool MayUseAmx() {
  const unsigned edx = ExtendedFeatures<0>().edx;
  // The bits are those of bfloat16, the tiles and int8.
  static const bool may = HasBit(edx, 22) && HasBit(edx, 24) &&
                          HasBit(edx, 25) && RequestAmxTiles();
  return may;
}
#endif

}  // namespace paddle_ops::compute
