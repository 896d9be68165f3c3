// Sums of products of levels. Each is exact.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>

#include "paddle_ops/operators/compute/cpu_features.h"
#include "paddle_ops/operators/compute/gemm/gemm_kernel.h"
#include "paddle_ops/operators/compute/integer_math.h"
#include "paddle_ops/platform/cpus.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle_ops/operators/compute/gemm/int8_kernel.cc"
#include <hwy/foreach_target.h>  // Must precede highway.h.
#include <hwy/highway.h>

#include "paddle_ops/operators/compute/gemm/amx-inl.h"
#include "paddle_ops/operators/compute/gemm/panel_walker-inl.h"

HWY_BEFORE_NAMESPACE();
namespace paddle_ops::compute::HWY_NAMESPACE {
namespace {

// A word is two levels as int16.
struct PairSums {
  static constexpr bool kAreIntegers = true;
  using Level = int16_t;
  static constexpr int kOffset = 0;
  static constexpr bool kIsOneInstruction = false;

  template <bool kUnrolled>
  static HWY_INLINE void Add(Floats a, Floats b, Floats& sum) {
#if PADDLE_OPS_ASM_TARGET == HWY_AVX2
    // GCC would start several products at once, and spill the sums for them.
    Floats product;
    asm volatile("vpmaddwd %3, %2, %1\n\tvpaddd %1, %0, %0"
                 : "+x"(sum.raw), "=&x"(product.raw)
                 : "x"(a.raw), "xm"(b.raw));
#elif HWY_ARCH_X86 && HWY_TARGET <= HWY_SSSE3
    const hn::RebindToSigned<FloatTag> integers;
    const hn::Repartition<int16_t, FloatTag> levels;
    auto unused = hn::Zero(integers);
    sum = hn::BitCast(FloatTag(), hn::ReorderWidenMulAccumulate(
                                      integers, hn::BitCast(levels, a),
                                      hn::BitCast(levels, b),
                                      hn::BitCast(integers, sum), unused));
#else
    // Elsewhere that function needs a second sum for each column.
    const hn::RebindToSigned<FloatTag> integers;
    const auto x = hn::BitCast(integers, a);
    const auto y = hn::BitCast(integers, b);
    const auto low = hn::Mul(hn::ShiftRight<16>(hn::ShiftLeft<16>(x)),
                             hn::ShiftRight<16>(hn::ShiftLeft<16>(y)));
    const auto high = hn::Mul(hn::ShiftRight<16>(x), hn::ShiftRight<16>(y));
    sum = hn::BitCast(FloatTag(),
                      hn::Add(hn::BitCast(integers, sum), hn::Add(low, high)));
#endif
  }

#if PADDLE_OPS_ASM_TARGET == HWY_AVX2
  // With 12 sums and two vectors of weights, only `a` and one more register are
  // left for the products.
  static HWY_INLINE void AddTwo(Floats a, const Floats* b, Floats* sums) {
    Floats product;
    asm volatile(
        "vpmaddwd %4, %2, %3\n\t"
        "vpmaddwd %5, %2, %2\n\t"
        "vpaddd %3, %0, %0\n\t"
        "vpaddd %2, %1, %1"
        : "+x"(sums[0].raw), "+x"(sums[1].raw), "+&x"(a.raw), "=&x"(product.raw)
        : "x"(b[0].raw), "x"(b[1].raw));
  }
#endif
};

#if PADDLE_OPS_ASM_TARGET == HWY_AVX2 || PADDLE_OPS_ASM_TARGET == HWY_AVX3
// A word is four levels, and none on the left is negative. vpmaddubsw saturates
// at 32,767, which two products of 127 and 128 do not reach.
struct QuadSums {
  static constexpr bool kAreIntegers = true;
  using Level = uint8_t;
  static constexpr int kOffset = 0;
  static constexpr bool kIsOneInstruction = false;

  struct Ones {
    HWY_ALIGN std::array<int16_t, size_t{2} * kLanes> lanes;
  };
  static constexpr Ones kOnes = [] {
    Ones ones{};
    ones.lanes.fill(1);
    return ones;
  }();

  template <bool kUnrolled>
  static HWY_INLINE void Add(Floats a, Floats b, Floats& sum) {
    Floats product;
    asm volatile(
        "vpmaddubsw %3, %2, %1\n\t"
        "vpmaddwd %4, %1, %1\n\t"
        "vpaddd %1, %0, %0"
        : "+v"(sum.raw), "=&v"(product.raw)
        : "v"(a.raw), "vm"(b.raw), "m"(kOnes));
  }
  static HWY_INLINE void AddTwo(Floats a, const Floats* b, Floats* sums) {
    Floats product;
    asm volatile(
        "vpmaddubsw %4, %2, %3\n\t"
        "vpmaddubsw %5, %2, %2\n\t"
        "vpmaddwd %6, %3, %3\n\t"
        "vpmaddwd %6, %2, %2\n\t"
        "vpaddd %3, %0, %0\n\t"
        "vpaddd %2, %1, %1"
        : "+v"(sums[0].raw), "+v"(sums[1].raw), "+&v"(a.raw), "=&v"(product.raw)
        : "v"(b[0].raw), "v"(b[1].raw), "m"(kOnes));
  }
};
#endif

#if PADDLE_OPS_ASM_TARGET == HWY_AVX2 || PADDLE_OPS_ASM_TARGET == HWY_AVX3
// A word is four levels, which VNNI takes unsigned on the left.
struct VnniSums {
  static constexpr bool kAreIntegers = true;
  using Level = uint8_t;
  static constexpr int kOffset = 128;
  static constexpr bool kIsOneInstruction = true;

  template <bool kUnrolled>
  static HWY_INLINE void Add(Floats a, Floats b, Floats& sum) {
#if PADDLE_OPS_ASM_TARGET == HWY_AVX3
    asm("vpdpbusd %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));
#else
    asm volatile("%{vex%} vpdpbusd %2, %1, %0"
                 : "+x"(sum.raw)
                 : "x"(a.raw), "x"(b.raw));
#endif
  }
};
#endif

#if HWY_ARCH_ARM_A64 && PADDLE_OPS_ASM_TARGET == HWY_NEON
// A word is four signed levels.
struct NeonDotSums {
  static constexpr bool kAreIntegers = true;
  using Level = int8_t;
  static constexpr int kOffset = 0;
  static constexpr bool kIsOneInstruction = true;

  template <bool kUnrolled>
  static HWY_INLINE void Add(Floats a, Floats b, Floats& sum) {
    asm(".arch armv8.2-a+dotprod\n\tsdot %0.4s, %1.16b, %2.16b"
        : "+w"(sum.raw)
        : "w"(a.raw), "w"(b.raw));
  }
};
#endif

template <class Sums>
void ToWords(const int8_t* HWY_RESTRICT levels, int64_t rows, int64_t count,
             float* words) {
  using Level = typename Sums::Level;
  const int64_t padded = RoundUp(count, sizeof(float) / sizeof(Level));
  if (padded == count) {
    count *= rows;
    rows = 1;
  }
  std::byte* HWY_RESTRICT to = reinterpret_cast<std::byte*>(words);
  for (int64_t row = 0; row < rows; ++row, levels += count) {
    for (int64_t i = 0; i < count; ++i, to += sizeof(Level)) {
      const auto level = static_cast<Level>(levels[i] + Sums::kOffset);
      std::memcpy(to, &level, sizeof(Level));
    }
    for (int64_t i = count * sizeof(Level); i % sizeof(float) != 0; ++i)
      *to++ = std::byte{0};
  }
}

template <class Sums>
constexpr Int8Kernels KernelsOf(
    const char* name, const GemmKernels& words = PanelKernels<Sums>()) {
  using Level = typename Sums::Level;
  return {.name = name,
          .words = words,
          .values_per_word = sizeof(float) / sizeof(Level),
          .offset = Sums::kOffset,
          .takes_negatives = std::is_signed_v<Level> || Sums::kOffset > 0,
          .outruns_winograd = Sums::kIsOneInstruction,
          .to_words = ToWords<Sums>};
}

std::span<const Int8Kernels> TargetInt8Kernels() {
#if PADDLE_OPS_ASM_TARGET == HWY_AVX3
  static constexpr Int8Kernels kKernels[] = {
      KernelsOf<PairSums>("pairs"), KernelsOf<QuadSums>("quads"),
      KernelsOf<VnniSums>("AVX-512 VNNI"),
      KernelsOf<VnniSums>("AMX", AmxKernels<true>())};
  return {kKernels, !HasAvx512Vnni() ? 2U : MayUseAmx() ? 4U : 3U};
#elif PADDLE_OPS_ASM_TARGET == HWY_AVX2
  static constexpr Int8Kernels kKernels[] = {KernelsOf<PairSums>("pairs"),
                                             KernelsOf<QuadSums>("quads"),
                                             KernelsOf<VnniSums>("AVX-VNNI")};
  return {kKernels, HasAvxVnni() ? 3U : 2U};
#elif HWY_ARCH_ARM_A64 && PADDLE_OPS_ASM_TARGET == HWY_NEON
  static constexpr Int8Kernels kKernels[] = {
      KernelsOf<PairSums>("pairs"), KernelsOf<NeonDotSums>("NEON dot")};
  return {kKernels, HasNeonDot() ? 2U : 1U};
#else
  static constexpr Int8Kernels kKernels[] = {KernelsOf<PairSums>("pairs")};
  return kKernels;
#endif
}

}  // namespace
}  // namespace paddle_ops::compute::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle_ops::compute {

HWY_EXPORT(TargetInt8Kernels);

std::span<const Int8Kernels> SupportedInt8Kernels() {
  return HWY_DYNAMIC_DISPATCH(TargetInt8Kernels)();
}

const Int8Kernels& BestInt8Kernels(bool has_negatives) {
  const std::span<const Int8Kernels> all = SupportedInt8Kernels();
  return *std::find_if(all.rbegin(), all.rend(),
                       [&](const Int8Kernels& kernels) {
                         return kernels.takes_negatives || !has_negatives;
                       });
}

}  // namespace paddle_ops::compute
#endif  // HWY_ONCE
